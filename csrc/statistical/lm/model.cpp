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

// Sentences take turns at one look-up each, so that their waits for memory overlap.
void LanguageModel::score(const Sentences& sentences, size_t begin, size_t end,
                          float* scores) const {
  struct Reader {
    const int32_t *next, *last;
    float* score;
    State state;
    int32_t word;
  };
  const int32_t end_marker = vocabulary_size_ + kEnd;
  const auto take_word = [&](Reader& reader) {
    reader.word = reader.next == reader.last ? end_marker : known(*reader.next++);
    *reader.score = 0;
  };

  constexpr size_t kReaders = 16;
  Reader readers[kReaders];
  for (size_t busy = 0, s = begin; busy > 0 || s < end;) {
    for (; busy < kReaders && s < end; ++busy, ++s) {
      float* const first = scores + sentences.offsets[s] + s;
      readers[busy] = {sentences[s].begin(), sentences[s].end(), first, start(), 0};
      take_word(readers[busy]);
    }
    for (size_t i = busy; i-- > 0;) {
      Reader& reader = readers[i];
      if (try_follow(reader.state, reader.word, *reader.score)) {
        if (reader.word == end_marker) {
          reader = readers[--busy];
          continue;
        }
        ++reader.score;
        take_word(reader);
      }
      if (reader.state == kNoHistory) continue;
      __builtin_prefetch(&contexts_[reader.state]);
      steps_.prefetch(reader.state, reader.word);
    }
  }
}

}  // namespace anchorkit::statistical
