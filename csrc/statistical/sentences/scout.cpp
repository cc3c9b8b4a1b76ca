#include "statistical/sentences/scout.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "statistical/parallel.h"
#include "statistical/sentences/sweep.h"

namespace anchorkit::statistical::sentences {
namespace {

constexpr int kFewestProbes = 6, kMostProbes = 256;  // Of a rectangle.
constexpr int kFewestRows = 16, kMostRows = 256;     // Of a probe.
constexpr float kCertain = 25;  // Log odds, beyond what the best of so many places gets by luck.
constexpr double kLastResort = 32;  // With no anchor, a rectangle may be so much larger.

struct Probe {
  int first_row, rows;
  std::optional<Point> anchor;
};

Point on_diagonal(const Rectangle& rectangle, int row) {
  const int column = int64_t{rectangle.columns()} * row / rectangle.rows();
  return {rectangle.first.source + row, rectangle.first.target + column};
}

// Close enough that a fair share of the target can't hide between two. None if there is no room.
std::vector<Probe> spread_probes(const Rectangle& rectangle) {
  const int64_t rows = rectangle.rows();
  const int64_t wanted = kFewestProbes * rows / std::max(rectangle.columns(), 1);
  const int count = std::min(std::clamp<int64_t>(wanted, kFewestProbes, kMostProbes),
                             rows / (2 * kFewestRows) - 1);
  std::vector<Probe> probes;
  for (int n = 1; n <= count; ++n) {
    const int length = std::min<int>(kMostRows, rows / (count + 1) - 1);
    probes.push_back({int(rows * n / (count + 1)), length, {}});
  }
  return probes;
}

// Reads on in the source until one place in the target is certain to match.
void find_anchor(Sweep& sweep, const Rectangle& rectangle, Probe& probe) {
  const Point first{rectangle.first.source + probe.first_row, rectangle.first.target};
  sweep.begin_local({first, rectangle.last});
  const float enough = kCertain + std::log(rectangle.area());
  float best = 0;  // Of all rows, since the last ones may lie beyond the passage that matches.
  for (int row = 0; row <= probe.rows && (row <= kFewestRows || !probe.anchor); ++row) {
    const std::vector<float>& scores = sweep.next_row();
    const Point expected = on_diagonal(rectangle, probe.first_row + row);
    for (int column = 0; column <= rectangle.columns(); ++column) {
      if (scores[column] < enough) continue;
      // Of a passage that repeats, take the nearest copy.
      const int target = first.target + column;
      const float score = scores[column] - std::log(1.0f + std::abs(target - expected.target));
      if (score > best) best = score, probe.anchor = {expected.source, target};
    }
  }
}

// The most anchors that agree on the order of the text.
std::vector<Point> agreeing_anchors(const std::vector<Probe>& probes) {
  std::vector<std::vector<Point>> chains{{}};  // The empty one, and the longest to each anchor.
  const auto shorter = [](auto& a, auto& b) { return a.size() < b.size(); };
  for (const Probe& probe : probes) {
    if (!probe.anchor) continue;
    std::vector<Point> best;
    for (const auto& chain : chains) {
      if (shorter(best, chain) && chain.back().target <= probe.anchor->target) best = chain;
    }
    best.push_back(*probe.anchor);
    chains.push_back(best);
  }
  return *std::max_element(chains.begin(), chains.end(), shorter);
}

// Adds the parts of `rectangle` that are small enough to sweep, in order.
void divide(const Rectangle& rectangle, double largest_area, std::vector<Sweep>& sweeps,
            std::vector<Rectangle>& parts) {
  std::vector<Probe> probes;
  if (rectangle.area() > largest_area) probes = spread_probes(rectangle);
  for_tasks(probes.size(), sweeps.size(),
            [&](size_t n, int worker) { find_anchor(sweeps[worker], rectangle, probes[n]); });
  std::vector<Point> cuts = agreeing_anchors(probes);
  if (cuts.empty() && rectangle.area() > kLastResort * largest_area) {
    for (const Probe& probe : probes) cuts.push_back(on_diagonal(rectangle, probe.first_row));
  }
  if (cuts.empty()) return parts.push_back(rectangle);

  cuts.push_back(rectangle.last);
  Point first = rectangle.first;
  for (Point cut : cuts) divide({std::exchange(first, cut), cut}, largest_area, sweeps, parts);
}

}  // namespace

Route scout(const Problem& problem, double largest_area, int threads) {
  std::vector<Sweep> sweeps(threads, Sweep(problem));
  const Point end{int32_t(problem.source.sentences.size()),
                  int32_t(problem.target.sentences.size())};
  std::vector<Rectangle> small;
  divide({{0, 0}, end}, largest_area, sweeps, small);

  std::vector<Route> parts(small.size());
  for_tasks(small.size(), threads, [&](size_t n, int worker) {
    parts[n].score = sweeps[worker].best_path(small[n], parts[n].points);
  });
  Route route{{{0, 0}}, 0};
  for (const Route& part : parts) {
    route.points.insert(route.points.end(), part.points.begin(), part.points.end());
    route.score += part.score;
  }
  return route;
}

}  // namespace anchorkit::statistical::sentences
