// Joins the posteriors of the two directions into one set of links.
#pragma once

#include "statistical/words/bitext.h"

namespace anchorkit::statistical::words {

enum class Method { kPosterior, kIntersect, kUnion, kGrowDiagFinalAnd, kForward, kReverse };

struct Link {
  int64_t source, target;
};

// In order of source, then target. Only kPosterior reads `threshold`; the others start from each
// word's likeliest link, if that is likelier than having none.
std::vector<Link> symmetrise(const Matrix& forward, const Matrix& reverse, Method method,
                             float threshold);

}  // namespace anchorkit::statistical::words
