// Weighs every alignment that stays near a route, and picks the one with the surest beads.
#pragma once

#include "statistical/sentences/problem.h"

namespace anchorkit::statistical::sentences {

// What a step does: it makes a bead, or skips one sentence of the source or of the target.
constexpr int kKinds = 3;

struct Steps {
  Span<Point> shapes;  // First {1, 0} and {0, 1}, then those of beads.
  Span<float> priors;  // Log probabilities, by the last step's kind (as in `shapes`), then shape.
};

struct Step {
  int32_t shape;
  float probability;
};

// `reach` is how many sentences an alignment may stray from the route.
std::vector<Step> refine(const Problem& problem, const Steps& steps, Span<Point> route, int reach,
                         int threads);

}  // namespace anchorkit::statistical::sentences
