// A back-off language model as flat arrays: what is estimated, stored, read and written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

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

template <class T>
struct Span {
  const T* data;
  size_t length;

  size_t size() const { return length; }
  const T& operator[](size_t i) const { return data[i]; }
  const T* begin() const { return data; }
  const T* end() const { return data + length; }
};

template <class T>
using Vector = std::vector<T>;
using Ngrams = BasicNgrams<Vector>;
using NgramsView = BasicNgrams<Span>;

// Where each order begins, and then the size. Throws unless the arrays are laid out as above.
std::vector<size_t> checked_order_starts(const NgramsView& ngrams);

// Sentence s is words[offsets[s]] up to words[offsets[s + 1]], without <s> and </s>.
struct Sentences {
  Span<int32_t> words;
  Span<int64_t> offsets;

  size_t size() const { return offsets.size() - 1; }
  Span<int32_t> operator[](size_t s) const {
    return {words.data + offsets[s], size_t(offsets[s + 1] - offsets[s])};
  }
};

}  // namespace anchorkit::statistical
