// The phrases that could translate each part of one sentence.
#pragma once

#include <vector>

#include "statistical/translation/phrase_table.h"

namespace anchorkit::statistical {

constexpr int kWindow = 16;  // No phrase ends further than this from the first untranslated word.

struct Source {
  Span<int32_t> words;
  const int32_t* keys;  // For each word, its id in the second table.
  const bool* walls;    // No phrase may move across these words.
};

struct Phrase {
  int start, stop;
  Span<Option> options;
  const Turns* turns;
  int64_t first_entry;  // The second table's entries are numbered after the first's.
};

class Chart {
 public:
  // `extra` has options for single words. Throws if a word has none in either table.
  void fill(const Source& source, const PhraseTable& table, const PhraseTable& extra);

  Span<Phrase> starting_at(int start) const {
    return {phrases_.data() + firsts_[start], firsts_[start + 1] - firsts_[start]};
  }

  // A guess at the score of what is left: all from `gap` on, but word gap + n if bit n is set.
  double outlook(int gap, uint32_t covered) const;

 private:
  std::vector<Phrase> phrases_;
  std::vector<size_t> firsts_;
  std::vector<std::array<float, kWindow + 1>> inside_;  // By start and length.
  std::vector<double> tails_;
};

}  // namespace anchorkit::statistical
