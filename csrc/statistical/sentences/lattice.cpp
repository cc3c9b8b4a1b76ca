#include "statistical/sentences/lattice.h"

#include <algorithm>
#include <array>

#include "statistical/parallel.h"
#include "statistical/sentences/beads.h"

namespace anchorkit::statistical::sentences {
namespace {

constexpr int kSkips = 2, kBead = 2;
constexpr double kNegligible = -20;  // A log ratio.

double add_logs(double a, double b) {
  if (a < b) std::swap(a, b);
  return b - a > kNegligible ? a + std::log1p(std::exp(float(b - a))) : a;
}

// The cells near a route, numbered row by row.
class Corridor {
 public:
  Corridor(Span<Point> route, int reach) : end_(route[route.size() - 1]) {
    first_.assign(end_.source + 1, end_.target);
    last_.assign(end_.source + 1, 0);
    for (size_t n = 0; n < route.size(); ++n) {
      const Point from = route[n - (n > 0)], to = route[n];
      const int rows = reach / 2, columns = reach - rows;  // Along a diagonal, they add up.
      for (int row = std::max(from.source - rows, 0);
           row <= std::min(to.source + rows, end_.source); ++row) {
        first_[row] = std::min(first_[row], std::max(from.target - columns, 0));
        last_[row] = std::max(last_[row], std::min(to.target + columns, end_.target));
      }
    }
    for (int row = 0; row < rows(); ++row) {
      cells_before_.push_back(cells_before_.back() + last_[row] - first_[row] + 1);
    }
  }

  int rows() const { return end_.source + 1; }
  Point end() const { return end_; }
  size_t size() const { return cells_before_.back(); }

  // The cell's number, or -1 outside.
  int64_t find(int row, int column) const {
    if (row < 0 || column < first_[row] || column > last_[row]) return -1;
    return cells_before_[row] + column - first_[row];
  }

  // Calls visit(cell, point, shape, earlier cell) for each step that ends in the row.
  template <bool kBackwards = false, class Visit>
  void for_steps(int row, Span<Point> shapes, const Visit& visit) const {
    for (int n = 0; n <= last_[row] - first_[row]; ++n) {
      const int column = kBackwards ? last_[row] - n : first_[row] + n;
      const int64_t cell = find(row, column);
      for (int shape = 0; size_t(shape) < shapes.size(); ++shape) {
        const int64_t before = find(row - shapes[shape].source, column - shapes[shape].target);
        if (before >= 0) visit(cell, Point{row, column}, shape, before);
      }
    }
  }

 private:
  Point end_;
  std::vector<int32_t> first_, last_;
  std::vector<int64_t> cells_before_{0};
};

// Turns each step's score into its probability, by the forward-backward algorithm.
void to_probabilities(const Corridor& corridor, const Steps& steps, std::vector<float>& scores) {
  const size_t shapes = steps.shapes.size();
  using ByKind = std::array<double, kKinds>;
  std::vector<ByKind> forward(corridor.size(), {-INFINITY, -INFINITY, -INFINITY});
  std::vector<ByKind> backward = forward;
  const auto leaving = [&](int64_t cell, int shape) {
    double sum = -INFINITY;
    for (int kind = 0; kind < kKinds; ++kind) {
      sum = add_logs(sum, forward[cell][kind] + steps.priors[kind * shapes + shape]);
    }
    return sum;
  };

  forward[0][kBead] = 0;
  for (int row = 0; row < corridor.rows(); ++row) {
    corridor.for_steps(row, steps.shapes, [&](int64_t cell, Point, int shape, int64_t before) {
      const float score = scores[cell * shapes + shape];
      double& sum = forward[cell][std::min(shape, kBead)];
      if (score > -INFINITY) sum = add_logs(sum, leaving(before, shape) + score);
    });
  }

  const ByKind& last = forward.back();
  backward.back().fill(-add_logs(add_logs(last[0], last[1]), last[2]));
  for (int row = corridor.rows() - 1; row >= 0; --row) {
    corridor.for_steps<true>(
        row, steps.shapes, [&](int64_t cell, Point, int shape, int64_t before) {
          float& score = scores[cell * shapes + shape];
          const double rest = score + backward[cell][std::min(shape, kBead)];
          const double log_probability = rest > -INFINITY ? leaving(before, shape) + rest : rest;
          score = 0;
          if (log_probability < kNegligible) return;
          score = std::min(1.0, std::exp(log_probability));
          for (int kind = 0; kind < kKinds; ++kind) {
            double& sum = backward[before][kind];
            sum = add_logs(sum, steps.priors[kind * shapes + shape] + rest);
          }
        });
  }
}

// That a sentence is skipped doesn't depend on where in the other document that happens.
void pool_skips(const Corridor& corridor, Span<Point> shapes, std::vector<float>& probabilities) {
  std::vector<float> by_row(corridor.rows()), by_column(corridor.end().target + 1);
  for (bool is_summed : {false, true}) {
    for (int row = 0; row < corridor.rows(); ++row) {
      corridor.for_steps(row, {shapes.data, kSkips},
                         [&](int64_t cell, Point at, int skip, int64_t) {
                           float& sum = skip == 0 ? by_row[at.source] : by_column[at.target];
                           float& own = probabilities[cell * shapes.size() + skip];
                           if (is_summed) {
                             own = std::min(sum, 1.0f);
                           } else {
                             sum += own;
                           }
                         });
    }
  }
}

// The path whose expected number of right steps is highest. It shuns impossible ones.
std::vector<Step> surest_path(const Corridor& corridor, Span<Point> shapes,
                              const std::vector<float>& probabilities) {
  std::vector<double> gains(corridor.size(), -INFINITY);
  std::vector<uint8_t> last_shape(corridor.size());
  gains[0] = 0;
  for (int row = 0; row < corridor.rows(); ++row) {
    corridor.for_steps(row, shapes, [&](int64_t cell, Point, int shape, int64_t before) {
      const float probability = probabilities[cell * shapes.size() + shape];
      const double gain = gains[before] + (probability > 0 ? probability : -1e3);
      if (gain > gains[cell]) gains[cell] = gain, last_shape[cell] = shape;
    });
  }

  std::vector<Step> path;
  for (Point at = corridor.end(); at.source > 0 || at.target > 0;) {
    const int64_t cell = corridor.find(at.source, at.target);
    const int shape = last_shape[cell];
    path.push_back({shape, probabilities[cell * shapes.size() + shape]});
    at = {at.source - shapes[shape].source, at.target - shapes[shape].target};
  }
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace

std::vector<Step> refine(const Problem& problem, const Steps& steps, Span<Point> route, int reach,
                         int threads) {
  const Corridor corridor(route, reach);
  std::vector<float> scores(corridor.size() * steps.shapes.size());
  for_ranges(corridor.rows(), 128, threads, [&](size_t begin, size_t end, int) {
    BeadScorer scorer(problem);
    for (size_t row = begin; row < end; ++row) {
      corridor.for_steps(row, steps.shapes, [&](int64_t cell, Point point, int shape, int64_t) {
        if (shape < kSkips) return;
        scores[cell * steps.shapes.size() + shape] = scorer.score(point, steps.shapes[shape]);
      });
    }
  });
  to_probabilities(corridor, steps, scores);
  pool_skips(corridor, steps.shapes, scores);
  return surest_path(corridor, steps.shapes, scores);
}

}  // namespace anchorkit::statistical::sentences
