// A back-off language model as flat arrays: what is estimated, stored, read and written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "statistical/large_vector.h"
#include "statistical/span.h"

namespace anchorkit::statistical {

// Of V words, word w has id w. Three markers follow: <unk> is V, <s> is V + 1 and </s> is V + 2.
constexpr int32_t kUnknown = 0, kStart = 1, kEnd = 2, kMarkers = 3;
constexpr const char* kMarkerNames[] = {"<unk>", "<s>", "</s>"};
constexpr int32_t kNoContext = -1;
constexpr float kNever = -99;  // ARPA's log10 of zero.

// N-gram i is n-gram contexts[i] followed by words[i]. Shorter n-grams come before longer ones, and
// the unigram of word w is n-gram w. Probabilities and back-off weights are log10.
template <template <class> class Array>
struct BasicNgrams {
  Array<int32_t> contexts, words;
  Array<float> probabilities, backoffs;

  size_t size() const { return words.size(); }
};

using Ngrams = BasicNgrams<LargeVector>;
using NgramsView = BasicNgrams<Span>;

// Where each order begins, and then the size. Throws unless the arrays are laid out as above.
std::vector<size_t> checked_order_starts(const NgramsView& ngrams);

}  // namespace anchorkit::statistical
