#include "statistical/words/symmetrise.h"

#include <algorithm>
#include <numeric>

namespace anchorkit::statistical::words {
namespace {

// For each row, its likeliest column, or -1.
std::vector<int> likeliest(const Matrix& posteriors) {
  std::vector<int> columns;
  for (int row = 0; row < posteriors.rows(); ++row) {
    const float *begin = posteriors[row], *end = begin + posteriors.columns();
    const float* best = std::max_element(begin, end);
    columns.push_back(*best > 1 - std::accumulate(begin, end, 0.f) ? best - begin : -1);
  }
  return columns;
}

template <class Test>
std::vector<Link> links_where(int sources, int targets, const Test& holds) {
  std::vector<Link> links;
  for (int i = 0; i < sources; ++i) {
    for (int j = 0; j < targets; ++j) {
      if (holds(i, j)) links.push_back({i, j});
    }
  }
  return links;
}

// Koehn, Och and Marcu's heuristic. To the links of both directions, add those of either that touch
// one and bring a new word, and last those that bring two new words.
std::vector<Link> grow(int sources, int targets, const std::vector<Link>& both,
                       const std::vector<Link>& either) {
  Matrix chosen;
  chosen.reset(sources + 2, targets + 2);  // With a border, so that each cell has eight neighbours.
  std::vector<bool> has_source(sources), has_target(targets);
  const auto choose = [&](Link link) {
    chosen[link.source + 1][link.target + 1] = 1;
    has_source[link.source] = has_target[link.target] = true;
  };
  const auto new_words = [&](Link link) {
    return !has_source[link.source] + !has_target[link.target];
  };
  const auto touches = [&](Link link) {
    for (int cell = 0; cell < 9; ++cell) {
      if (chosen[link.source + cell / 3][link.target + cell % 3]) return true;
    }
    return false;
  };

  for (Link link : both) choose(link);
  for (bool grew = true; grew;) {
    grew = false;
    for (Link link : either) {
      if (new_words(link) > 0 && touches(link)) {
        choose(link);
        grew = true;
      }
    }
  }
  for (Link link : either) {
    if (new_words(link) == 2) choose(link);
  }
  return links_where(sources, targets, [&](int i, int j) { return chosen[i + 1][j + 1]; });
}

}  // namespace

std::vector<Link> symmetrise(const Matrix& forward, const Matrix& reverse, Method method,
                             float threshold) {
  const int sources = reverse.rows(), targets = forward.rows();
  const auto where = [&](const auto& holds) { return links_where(sources, targets, holds); };
  if (method == Method::kPosterior) {
    return where([&](int i, int j) { return forward[j][i] + reverse[i][j] > 2 * threshold; });
  }
  const std::vector<int> source_of = likeliest(forward), target_of = likeliest(reverse);
  const auto in_forward = [&](int i, int j) { return source_of[j] == i; };
  const auto in_reverse = [&](int i, int j) { return target_of[i] == j; };
  const auto in_both = [&](int i, int j) { return in_forward(i, j) && in_reverse(i, j); };
  const auto in_either = [&](int i, int j) { return in_forward(i, j) || in_reverse(i, j); };
  if (method == Method::kForward) return where(in_forward);
  if (method == Method::kReverse) return where(in_reverse);
  if (method == Method::kIntersect) return where(in_both);
  if (method == Method::kUnion) return where(in_either);
  return grow(sources, targets, where(in_both), where(in_either));
}

}  // namespace anchorkit::statistical::words
