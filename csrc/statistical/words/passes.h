// The threaded passes over a bitext. Pairs with an empty side are passed over.
#pragma once

#include <optional>

#include "statistical/words/lexicon.h"
#include "statistical/words/posteriors.h"
#include "statistical/words/symmetrise.h"

namespace anchorkit::statistical::words {

struct Model {
  Lexicon lexicon;
  std::optional<std::array<Jumps, 2>> jumps;  // Forward and reverse. Without them it is Model 1.
  float unlinked_rate;
};

struct Expectations {
  std::vector<PairCount> pairs;
  std::array<JumpCounts, 2> jumps;
};

// The first round of EM, in which all links are alike. Two words are dropped if they meet in less
// than `min_share` of the occurrences of even the rarer one.
std::vector<PairCount> cooccurrences(const Bitext& bitext, const Vocabulary& source,
                                     const Vocabulary& target, double min_share, int threads);

// A later round. A link counts as far as the two directions agree on it.
Expectations expect(const Bitext& bitext, const Model& model, int threads);

// Positions count from the start of each text, and are in order.
std::vector<Link> find_links(const Bitext& bitext, const Model& model, Method method,
                             float threshold, int threads);

}  // namespace anchorkit::statistical::words
