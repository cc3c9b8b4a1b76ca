// Views of arrays that the caller owns.
#pragma once

#include <cstddef>
#include <cstdint>

namespace anchorkit::statistical {

template <class T>
struct Span {
  const T* data;
  size_t length;

  size_t size() const { return length; }
  const T& operator[](size_t i) const { return data[i]; }
  const T* begin() const { return data; }
  const T* end() const { return data + length; }
};

// Sentence s is words[offsets[s]] up to words[offsets[s + 1]].
struct Sentences {
  Span<int32_t> words;
  Span<int64_t> offsets;

  size_t size() const { return offsets.size() - 1; }
  Span<int32_t> operator[](size_t s) const {
    return {words.data + offsets[s], size_t(offsets[s + 1] - offsets[s])};
  }
};

}  // namespace anchorkit::statistical
