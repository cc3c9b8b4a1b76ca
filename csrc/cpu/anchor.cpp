#include "cpu/anchor.h"

namespace anchorkit::anchor {
namespace {

[[maybe_unused]] constexpr int kRowsWorthThreads = 512;

struct OneLane {
  static constexpr int kLanes = 1;
  int lane() const { return 0; }
  void sync() const {}
};

Hash hash(const std::string& bytes) {
  Hash result;
  for (const char byte : bytes) result.append(static_cast<uint8_t>(byte));
  return result;
}

}  // namespace

std::vector<Piece> make_pieces(const std::vector<std::string>& spellings,
                               const std::vector<bool>& starts_word) {
  std::vector<Piece> pieces;
  for (size_t n = 0; n < spellings.size(); ++n) {
    const auto first = static_cast<uint8_t>(spellings[n][0]);
    pieces.push_back({hash(spellings[n]), starts_word.at(n), first >= 0xE4 && first <= 0xE9});
  }
  return pieces;
}

std::vector<Slot> make_slots(const std::vector<std::string>& keys, const std::vector<int>& sizes,
                             const std::vector<std::string>& prefixes) {
  size_t count = 1;
  while (count <= 2 * (keys.size() + prefixes.size())) count *= 2;
  std::vector<Slot> slots(count);
  const auto claim = [&](const std::string& text) -> Slot& {
    const uint64_t key = hash(text).value;
    Slot& slot = slots[probe(slots.data(), count, key)];
    slot.key = key;
    return slot;
  };
  int32_t begin = 0;
  for (size_t n = 0; n < keys.size(); begin += sizes[n++]) {
    Slot& slot = claim(keys[n]);
    slot.begin = begin;
    slot.size = sizes.at(n);
  }
  for (const std::string& prefix : prefixes) claim(prefix).extends = 1;
  return slots;
}

void run_on_cpu(const Job& job) {
#pragma omp parallel if (job.rows.count >= kRowsWorthThreads)
  {
    std::vector<int32_t> scratch(kScratchArrays * job.scratch_stride());
#pragma omp for schedule(static)
    for (int64_t row = 0; row < job.rows.count; ++row)
      make_row(OneLane{}, job, row, scratch.data());
  }
}

}  // namespace anchorkit::anchor
