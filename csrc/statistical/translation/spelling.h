// Finds words that are spelt alike.
#pragma once

#include "statistical/lm/ngrams.h"

namespace anchorkit::statistical {

// Twice the longest common subsequence over the two lengths. Only 63 letters of `a` are matched.
float likeness(Span<int32_t> a, Span<int32_t> b);

// For each query, the `keep` likest words and their likeness, best first. Places that no word of
// at least `lowest` fills stay as they were. Words with few letter pairs in common are passed over.
void likest_words(const Sentences& queries, const Sentences& words, float lowest, int keep,
                  int threads, int64_t* found, float* likenesses);

}  // namespace anchorkit::statistical
