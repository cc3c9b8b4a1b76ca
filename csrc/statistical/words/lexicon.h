// Smoothed word translation probabilities, both ways, from one set of link counts.
//
// With capitals for stems, c for link counts and n for frequencies:
//   P(f | e) = (c(e, f) + word_smoothing * P(F | E) * n(f) / n(F)) / (c(e) + word_smoothing)
//   P(F | E) = (c(E, F) + stem_smoothing * n(F) / n) / (c(E) + stem_smoothing)
// P(f | no word) follows the occurrences of f that the counts leave unlinked.
#pragma once

#include "statistical/words/bitext.h"
#include "statistical/words/pair_counts.h"

namespace anchorkit::statistical::words {

// Both by word id. Stems are ids too, and there are no more of them than words.
struct Vocabulary {
  std::vector<int64_t> frequencies;
  std::vector<int32_t> stems;
};

struct Smoothing {
  double word, stem;
};

class Lexicon {
 public:
  // `prior` counts like `counts`, but doesn't make a word any less likely to stay unlinked.
  Lexicon(const Vocabulary& source, const Vocabulary& target, const std::vector<PairCount>& counts,
          const std::vector<PairCount>& prior, Smoothing smoothing);

  // Forward explains the target by the source, and reverse the source by the target.
  void look_up(Sentence source, Sentence target, Direction& forward, Direction& reverse) const;

  size_t source_words() const { return source_.size(); }
  size_t target_words() const { return target_.size(); }

 private:
  struct Word {
    int32_t stem;
    float pair_weight, stem_weight, base_weight;   // The three terms, when this word is given.
    float share_of_stem, share_of_text, unlinked;  // When it is the word to explain.

    float gives(const Word& other, float pair_count, float stem_count) const {
      return pair_weight * pair_count + stem_weight * stem_count * other.share_of_stem +
             base_weight * other.share_of_text;
    }
  };

  static std::vector<Word> describe(const Vocabulary& vocabulary, int32_t PairCount::* side,
                                    const std::vector<PairCount>& counts,
                                    const std::vector<PairCount>& prior, Smoothing smoothing);

  std::vector<Word> source_, target_;
  PairCounts pairs_, stem_pairs_;
};

}  // namespace anchorkit::statistical::words
