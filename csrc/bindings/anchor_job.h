// Reads an anchor job from the tuples of anchorkit/kernels/anchor_native.py, which checks them.
// Buffers cross as addresses, since device memory has no other form that needs no torch headers.
#pragma once

#include <tuple>

#include "common/anchor.h"

namespace anchorkit::anchor {

using TableArguments = std::tuple<uintptr_t, int64_t, uintptr_t, int64_t, uintptr_t>;
using RowsArguments =
    std::tuple<uintptr_t, uintptr_t, uintptr_t, int64_t, int64_t, int64_t, int64_t>;
using NoiseArguments = std::tuple<int32_t, int32_t, int32_t, bool, uint64_t>;
using OutputArguments = std::tuple<uintptr_t, uintptr_t, int64_t>;

struct Address {
  uintptr_t value;
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(value);
  }
};

inline Job make_job(TableArguments table, RowsArguments rows, NoiseArguments noise,
                    OutputArguments output) {
  const auto [pieces, piece_count, slots, slot_count, replacements] = table;
  const auto [tokens, offsets, sentences, corpus_size, corpus_tokens, count, longest] = rows;
  const auto [shuffle, drop, blank, whole_words, seed] = noise;
  const auto [written, lengths, width] = output;
  return {{Address{pieces}, piece_count, Address{slots}, slot_count, Address{replacements}},
          {Address{tokens}, Address{offsets}, Address{sentences}, corpus_size, corpus_tokens, count,
           longest},
          {shuffle, drop, blank, whole_words, seed},
          {Address{written}, Address{lengths}, width}};
}

}  // namespace anchorkit::anchor
