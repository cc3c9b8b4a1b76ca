// Finds roughly where two documents run together, however much either lacks.
#pragma once

#include "statistical/sentences/problem.h"

namespace anchorkit::statistical::sentences {

struct Route {
  std::vector<Point> points;  // From the start of both documents to their end.
  double score;
};

// A rectangle with more cells than `largest_area` is cut at passages that clearly match, again and
// again, so n sentences take time n log n.
Route scout(const Problem& problem, double largest_area, int threads);

}  // namespace anchorkit::statistical::sentences
