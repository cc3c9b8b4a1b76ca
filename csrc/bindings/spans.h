// Arrays on their way to and from the statistical tools.
#pragma once

#include <algorithm>
#include <vector>

#include "bindings/buffers.h"
#include "statistical/span.h"

namespace anchorkit::statistical {

template <class T>
Span<T> span(const pybind11::array& array, size_t size, const std::string& name) {
  return {checked<const T>(array, size, name), size};
}

// An array that takes over the vector's memory.
template <class T, class Allocator>
pybind11::array owning(std::vector<T, Allocator>&& values) {
  auto* const kept = new std::vector<T, Allocator>(std::move(values));
  const pybind11::capsule owner(kept,
                                [](void* p) { delete static_cast<std::vector<T, Allocator>*>(p); });
  return pybind11::array_t<T>(kept->size(), kept->data(), owner);
}

inline Sentences to_sentences(const pybind11::array& ids, const pybind11::array& offsets) {
  const Sentences sentences{span<int32_t>(ids, ids.size(), "ids"),
                            span<int64_t>(offsets, offsets.size(), "offsets")};
  const Span<int64_t>& cuts = sentences.offsets;
  require(cuts.size() > 0 && cuts[0] == 0 && cuts[cuts.size() - 1] == ids.size() &&
              std::is_sorted(cuts.begin(), cuts.end()),
          "offsets must rise from 0 to the number of ids");
  return sentences;
}

template <class Work>
auto without_gil(const Work& work) {
  const pybind11::gil_scoped_release released;
  return work();
}

// Each id must be at least 0 and below `end`.
inline void require_ids(Span<int32_t> ids, int64_t end) {
  require(std::all_of(ids.begin(), ids.end(), [&](int32_t id) { return id >= 0 && id < end; }),
          "ids must be 0 to " + std::to_string(end - 1));
}

}  // namespace anchorkit::statistical
