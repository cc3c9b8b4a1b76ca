// A hash table from a context and a word to a value. Its size is fixed when it is made.
#pragma once

#include <cstdint>

#include "statistical/lm/ngrams.h"

namespace anchorkit::statistical {

template <class Value>
class NgramTable {
 public:
  explicit NgramTable(size_t capacity = 0) : slots_(capacity + capacity / 2 + 1) {}

  // False if the n-gram is there already.
  bool insert(int32_t context, int32_t word, const Value& value) {
    Slot& slot = slots_[locate(context, word)];
    if (slot.context != kNoContext) return false;
    slot = {context, word, value};
    return true;
  }

  const Value* find(int32_t context, int32_t word) const {
    const Slot& slot = slots_[locate(context, word)];
    return slot.context == kNoContext ? nullptr : &slot.value;
  }

  void prefetch(int32_t context, int32_t word) const {
    __builtin_prefetch(&slots_[home(context, word)]);
  }

 private:
  struct Slot {
    int32_t context = kNoContext, word = 0;
    Value value{};
  };

  size_t home(uint32_t context, uint32_t word) const {
    const uint64_t hash = context * 0x9E3779B97F4A7C15 + word * 0xC2B2AE3D27D4EB4F;
    return (hash >> 32) * slots_.size() >> 32;
  }

  // The n-gram's slot, or the empty one where it would go.
  size_t locate(int32_t context, int32_t word) const {
    for (size_t i = home(context, word);; i = i + 1 == slots_.size() ? 0 : i + 1) {
      const Slot& slot = slots_[i];
      if (slot.context == kNoContext || (slot.context == context && slot.word == word)) return i;
    }
  }

  LargeVector<Slot> slots_;
};

}  // namespace anchorkit::statistical
