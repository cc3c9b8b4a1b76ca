// The expectation step of decipherment: how often each way to read a word is the right one.
//
// A sentence is taken for an encoding of a plain one, in the other language. The plain sentence
// comes from a bigram model. Its words are substituted or lost, others are added, and neighbours
// may swap.
#pragma once

#include <vector>

#include "statistical/lm/ngrams.h"
#include "statistical/lm/table.h"
#include "statistical/translation/classes.h"

namespace anchorkit::statistical {

// P(b | a) = seen(a, b) + backoff[a] * transitions[class of a, class of b] * share[b].
// Word 0 stands at both ends of a sentence. Common words have low ids.
class Bigrams {
 public:
  struct Word {
    int32_t word_class;
    float backoff, share;
  };

  Bigrams(std::vector<Word> words, std::vector<float> transitions, size_t classes,
          NgramTable<float> seen);

  size_t size() const { return words_.size(); }

  float operator()(int32_t a, int32_t b) const {
    return a < common_ && b < common_ ? cache_[b * common_ + a] : compute(a, b);
  }

 private:
  float compute(int32_t a, int32_t b) const {
    const float transition = transitions_[words_[a].word_class * classes_ + words_[b].word_class];
    const float* const seen = seen_.find(a, b);
    return (seen ? *seen : 0) + words_[a].backoff * transition * words_[b].share;
  }

  std::vector<Word> words_;
  std::vector<float> transitions_;
  size_t classes_;
  NgramTable<float> seen_;
  int32_t common_;
  std::vector<float> cache_;
};

// The readings of cipher word f are starts[f] to starts[f + 1]. Those of word 0, which no sentence
// holds, are the plain words that may have been lost.
struct Channel {
  const int64_t* starts;
  const int64_t *first, *last;  // The ends of a reading's plain phrase. 0 if it has no words.
  const float* weights;         // P(f | phrase), times the bigrams inside the phrase.
  size_t readings;
  const float* swaps;  // By cipher word. A swap's weight is the product of its two words'.
};

// Fills `counts`, one for each reading, and returns the log likelihood. Neither depends on threads.
double expect_readings(const Bigrams& bigrams, const Channel& channel, const Sentences& sentences,
                       int threads, double* counts);

}  // namespace anchorkit::statistical
