#include "statistical/lm/model.h"

#include <stdexcept>

namespace anchorkit::statistical {

LanguageModel::LanguageModel(const NgramsView& ngrams) {
  const std::vector<size_t> starts = checked_order_starts(ngrams);
  const size_t unigrams = starts[1], longest = starts[starts.size() - 2];
  vocabulary_size_ = unigrams - kMarkers;
  steps_ = NgramTable<Step>(ngrams.size() - unigrams);

  // The longest n-grams are no contexts, unless a file gives them back-off weights.
  size_t contexts = ngrams.size();
  while (contexts > longest && ngrams.backoffs[contexts - 1] == 0) --contexts;
  contexts_.resize(contexts);
  for (size_t i = unigrams; i < ngrams.size(); ++i) {
    contexts_[ngrams.contexts[i]].followers |= bit(ngrams.words[i]);
  }

  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < ngrams.size(); ++i) {
    const int32_t context = ngrams.contexts[i], word = ngrams.words[i];
    State shorter = kNoHistory;
    if (i >= unigrams) {
      if (const size_t later = i + kAhead; later < ngrams.size()) {
        steps_.prefetch(ngrams.contexts[later], ngrams.words[later]);
        steps_.prefetch(contexts_[ngrams.contexts[later]].shorter, ngrams.words[later]);
      }
      shorter = contexts_[context].shorter;
      follow(shorter, word);  // This meets only shorter n-grams, which are all in place.
    }
    Step step{ngrams.probabilities[i], shorter};
    if (i < contexts && (contexts_[i].followers || ngrams.backoffs[i] != 0)) {
      contexts_[i].backoff = ngrams.backoffs[i];
      contexts_[i].shorter = shorter;
      step.next = i;
    }
    if (i < unigrams) {
      unigrams_.push_back(step);
    } else if (!steps_.insert(context, word, step)) {
      throw std::invalid_argument("an n-gram occurs twice");
    }
  }
}

}  // namespace anchorkit::statistical
