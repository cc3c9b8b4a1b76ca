// A vector on huge pages: quicker to fill for the first time, and to read at random.
#pragma once

#include <vector>

#include "cpu/memory.h"

namespace anchorkit::statistical {

template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  HugePageAllocator(const HugePageAllocator<Other>&) {}

  T* allocate(size_t count) {
    cpu::Buffer<T> buffer;
    buffer.reserve(count);
    return buffer.release();
  }
  void deallocate(T* data, size_t) { std::free(data); }

  bool operator==(const HugePageAllocator&) const { return true; }
  bool operator!=(const HugePageAllocator&) const { return false; }
};

template <class T>
using LargeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace anchorkit::statistical
