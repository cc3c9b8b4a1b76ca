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
  float advance(State& state, int32_t word) const {
    const bool is_known = uint32_t(word) < uint32_t(vocabulary_size_);
    return follow(state, is_known ? word : vocabulary_size_ + kUnknown);
  }

  // The score of ending the sentence here.
  float finish(State state) const { return follow(state, vocabulary_size_ + kEnd); }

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

  float follow(State& state, int32_t word) const {
    float backoff = 0;
    for (; state != kNoHistory; state = contexts_[state].shorter) {
      const Context& context = contexts_[state];
      if (const Step* step = context.followers & bit(word) ? steps_.find(state, word) : nullptr) {
        state = step->next;
        return backoff + step->probability;
      }
      backoff += context.backoff;
    }
    state = unigrams_[word].next;
    return backoff + unigrams_[word].probability;
  }

  int32_t vocabulary_size_;
  std::vector<Step> unigrams_;
  LargeVector<Context> contexts_;  // A state is the index of an n-gram.
  NgramTable<Step> steps_;
};

}  // namespace anchorkit::statistical
