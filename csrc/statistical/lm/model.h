// Scores words one at a time. Any number of threads may share a model.
//
//   LanguageModel::State state = model.start();
//   for (int32_t word : sentence) total += model.advance(state, word);
//   total += model.finish(state);
//
// Scores are log10 probabilities.
#pragma once

#include <cstdint>
#include <vector>

#include "statistical/lm/ngrams.h"
#include "statistical/lm/table.h"
#include "statistical/span.h"

namespace anchorkit::statistical {

class LanguageModel {
 public:
  // The longest end of the history that still matters. Histories with equal states score every
  // continuation alike, so a search may keep only the best. Only the model makes states.
  using State = int32_t;
  static constexpr State kNoHistory = kNoContext;  // For scoring a phrase out of context.

  explicit LanguageModel(const NgramsView& ngrams);

  int32_t vocabulary_size() const { return vocabulary_size_; }  // Without the markers.
  State start() const { return unigrams_[vocabulary_size_ + kStart].next; }

  // Scores `word` and moves `state` past it. Any id outside the vocabulary counts as <unk>.
  float advance(State& state, int32_t word) const { return follow(state, known(word)); }

  // The score of ending the sentence here.
  float finish(State state) const { return follow(state, vocabulary_size_ + kEnd); }

  // Writes the scores of each sentence's words, and then of its end, for sentences `begin` to
  // `end`. `scores` is for all of `sentences`.
  void score(const Sentences& sentences, size_t begin, size_t end, float* scores) const;

 private:
  struct Step {
    float probability;
    State next;
  };
  struct Context {
    float backoff;
    State shorter;
    uint64_t followers;  // The bit() of each word that follows. It spares most vain look-ups.
  };

  static uint64_t bit(int32_t word) { return uint64_t{1} << (word & 63); }

  int32_t known(int32_t word) const {
    return uint32_t(word) < uint32_t(vocabulary_size_) ? word : vocabulary_size_ + kUnknown;
  }

  // One look-up, which adds to `score`. It moves past the word, or else backs off and is false.
  bool try_follow(State& state, int32_t word, float& score) const {
    const Step* step = &unigrams_[word];
    if (state != kNoHistory) {
      const Context& context = contexts_[state];
      step = context.followers & bit(word) ? steps_.find(state, word) : nullptr;
      if (!step) {
        score += context.backoff;
        state = context.shorter;
        return false;
      }
    }
    score += step->probability;
    state = step->next;
    return true;
  }

  float follow(State& state, int32_t word) const {
    float score = 0;
    while (!try_follow(state, word, score)) continue;
    return score;
  }

  int32_t vocabulary_size_;
  std::vector<Step> unigrams_;
  LargeVector<Context> contexts_;  // A state is the index of an n-gram.
  NgramTable<Step> steps_;
};

}  // namespace anchorkit::statistical
