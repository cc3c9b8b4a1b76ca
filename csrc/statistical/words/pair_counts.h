// A count for each pair of ids, in an open-addressed hash table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace anchorkit::statistical::words {

// Multiples of 2^-20 add exactly, so their sum doesn't depend on how threads shared the work.
inline double rounded(double count) { return double(int64_t(count * 0x1p20 + 0.5)) * 0x1p-20; }

struct PairCount {
  int32_t source = -1, target = -1;  // Negative in an empty slot.
  double count = 0;
};

class PairCounts {
 public:
  explicit PairCounts(size_t expected = 0) : slots_(expected * 3 / 2 + 16) {}

  void prefetch(int32_t source, int32_t target) const {
    __builtin_prefetch(&slots_[home(source, target)]);
  }

  double get(int32_t source, int32_t target) const { return slots_[find(source, target)].count; }

  void add(int32_t source, int32_t target, double count) {
    PairCount& slot = slots_[find(source, target)];
    size_ += slot.source < 0;
    slot = {source, target, slot.count + count};
    if (3 * size_ > 2 * slots_.size()) {
      PairCounts larger(slots_.size());
      larger.add(*this);
      *this = std::move(larger);
    }
  }

  void add(const PairCounts& other) {
    for (const PairCount& slot : other.slots_) {
      if (slot.source >= 0) add(slot.source, slot.target, slot.count);
    }
  }

  // In no fixed order.
  std::vector<PairCount> entries() const {
    std::vector<PairCount> entries;
    entries.reserve(size_);
    for (const PairCount& slot : slots_) {
      if (slot.source >= 0) entries.push_back(slot);
    }
    return entries;
  }

 private:
  // The hash differs with the table's size. Otherwise, copying a table in its own order into a
  // smaller one would pile the entries up at one end.
  size_t home(int32_t source, int32_t target) const {
    const uint64_t factor = (2 * slots_.size() + 1) * 0x9e3779b97f4a7c15;
    const uint64_t key = uint64_t(source) << 32 | uint32_t(target);
    const uint64_t mixed = key * 0xc2b2ae3d27d4eb4f;
    return (__uint128_t((mixed ^ mixed >> 32) * factor) * slots_.size()) >> 64;
  }

  size_t find(int32_t source, int32_t target) const {
    for (size_t at = home(source, target);; at = at + 1 < slots_.size() ? at + 1 : 0) {
      const PairCount& slot = slots_[at];
      if ((slot.source < 0) | ((slot.source == source) & (slot.target == target))) return at;
    }
  }

  size_t size_ = 0;
  std::vector<PairCount> slots_;
};

}  // namespace anchorkit::statistical::words
