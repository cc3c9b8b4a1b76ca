// Groups the words that have the same kinds of neighbour, by the exchange algorithm.
#pragma once

#include <cstddef>
#include <cstdint>

namespace anchorkit::statistical {

// How often each word follows another.
struct WordPairs {
  const int64_t *left, *right, *counts;
  size_t size;
};

// Moves words among the classes `fixed` to `class_count - 1` while that makes a bigram model of
// the classes likelier. A word that starts in a lower class stays there.
void exchange_words(const WordPairs& pairs, int64_t* classes, size_t words, int fixed,
                    int class_count, int passes);

}  // namespace anchorkit::statistical
