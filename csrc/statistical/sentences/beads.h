// Scores beads with care: in both directions, and minding where in the bead each word stands.
#pragma once

#include <array>
#include <vector>

#include "statistical/sentences/problem.h"

namespace anchorkit::statistical::sentences {

// Each thread needs its own. It is fastest when it gets the beads in the source's order.
class BeadScorer {
 public:
  explicit BeadScorer(const Problem& problem) : problem_(problem) {}

  float score(Point end, Point shape);

 private:
  struct Match {
    int32_t source, target;  // Positions in the two sentences.
    float ratio;
  };
  struct Pair {
    Point sentences{-1, -1};
    std::vector<Match> matches;
  };
  struct Offer {  // That a source word translates into `word`.
    int32_t word, position;
    float ratio;
  };
  struct Offers {
    int sentence = -1;
    std::vector<Offer> by_word;
  };

  const std::vector<Offer>& offers(int source);
  const std::vector<Match>& matches(int source, int target);

  const Problem& problem_;
  // Beads overlap, so the work on their sentences is kept, by the sentences' numbers modulo these.
  std::array<Offers, 8> offers_;
  std::array<std::array<Pair, 64>, 8> pairs_;
  std::vector<float> source_support_, target_support_;
};

}  // namespace anchorkit::statistical::sentences
