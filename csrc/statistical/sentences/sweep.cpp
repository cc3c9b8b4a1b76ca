#include "statistical/sentences/sweep.h"

#include <algorithm>

namespace anchorkit::statistical::sentences {
namespace {

struct Shape {
  int source, target;
  float prior;
};

// Rough log probabilities: this path only has to pass near the right one.
constexpr Shape kShapes[] = {{1, 1, -0.2}, {1, 2, -2.8}, {2, 1, -2.8},
                             {2, 2, -4.0}, {1, 3, -4.5}, {3, 1, -4.5}};
constexpr float kOpenGap = -4.5, kExtendGap = -0.2;

// A move holds the shape of the best bead that ends in its cell, and these.
constexpr uint8_t kShapeBits = 7, kGapIsBest = 8, kGapSkipsSource = 16, kGapGoesOn = 32;

}  // namespace

void Sweep::begin(const Rectangle& rectangle, bool is_local) {
  rectangle_ = rectangle, is_local_ = is_local, row_ = 0;
  const size_t cells = rectangle.columns() + 1;
  for (auto* row : {&bead_, &gap_}) row->assign(cells, -INFINITY);
  for (auto& row : best_) row.assign(cells, -INFINITY);
  words_.assign(cells, {});
  unlinked_.assign(cells, 0);
  for (size_t column = 1; column < cells; ++column) {
    for (int32_t word : problem_.target.sentences[rectangle.first.target + column - 1]) {
      unlinked_[column] += std::log(problem_.target.unlinked[word]);
    }
  }
}

// Model 1, in one direction. A target word's part is then the same in every column.
void Sweep::score_words() {
  const int end = rectangle_.first.source + row_;
  for (int back = 0; back < std::min(kDepth, row_); ++back) {
    for (int32_t word : problem_.source.sentences[end - back - 1]) {
      for (auto k = problem_.partners.offsets[word]; k < problem_.partners.offsets[word + 1]; ++k) {
        Gains& gains = gains_[problem_.partners.words[k]];
        if (gains[kDepth - 1] == 0) touched_.push_back(problem_.partners.words[k]);
        for (int depth = back; depth < kDepth; ++depth) gains[depth] += problem_.ratios[k];
      }
    }
  }
  for (int depth = 0; depth < std::min(kDepth, row_); ++depth) {
    const int length = problem_.source.words(end - depth - 1, end);
    for (int32_t word : touched_) {
      float& gain = gains_[word][depth];
      if (gain > 0) gain = std::log(1 + gain / (length * problem_.target.unlinked[word]));
    }
  }
  for (size_t column = 1; column < words_.size(); ++column) {
    Gains sum;
    sum.fill(unlinked_[column]);
    for (int32_t word : problem_.target.sentences[rectangle_.first.target + column - 1]) {
      for (size_t k = 0; k < sum.size(); ++k) sum[k] += gains_[word][k];
    }
    words_[column] = sum;
  }
  for (int32_t word : touched_) gains_[word] = {};
  touched_.clear();
}

const std::vector<float>& Sweep::next_row(uint8_t* moves) {
  score_words();
  std::rotate(best_.rbegin(), best_.rbegin() + 1, best_.rend());
  for (int column = 0; column <= rectangle_.columns(); ++column) {
    float bead = is_local_ || (row_ == 0 && column == 0) ? 0 : -INFINITY;
    uint8_t move = 0;
#pragma GCC unroll 8
    for (size_t k = 0; k < std::size(kShapes); ++k) {
      const auto [source, target, prior] = kShapes[k];
      if (source > row_ || target > column) continue;
      float words = 0;
      for (int back = 0; back < target; ++back) words += words_[column - back][source - 1];
      const float score =
          best_[source][column - target] + prior + problem_.word_weight * words +
          problem_.length_score(problem_.source.run(rectangle_.first.source + row_, source),
                                problem_.target.run(rectangle_.first.target + column, target));
      move = score > bead ? k : move;
      bead = std::max(bead, score);
    }

    // Until they are overwritten, this column's entries are those of the row above.
    float gap = -INFINITY;
    uint8_t gap_move = 0;
    const auto consider = [&](float score, uint8_t how) {
      gap_move = score > gap ? how : gap_move;
      gap = std::max(gap, score);
    };
    consider(bead_[column] + kOpenGap, kGapSkipsSource);
    consider(gap_[column] + kExtendGap, kGapSkipsSource | kGapGoesOn);
    if (column > 0) {
      consider(bead_[column - 1] + kOpenGap, 0);
      consider(gap_[column - 1] + kExtendGap, kGapGoesOn);
    }
    bead_[column] = bead, gap_[column] = gap, best_[0][column] = std::max(bead, gap);
    if (moves) moves[column] = move | gap_move | (gap > bead ? kGapIsBest : 0);
  }
  ++row_;
  return bead_;
}

float Sweep::best_path(const Rectangle& rectangle, std::vector<Point>& path) {
  begin(rectangle, false);
  const size_t width = rectangle.columns() + 1, known = path.size();
  std::vector<uint8_t> moves((rectangle.rows() + 1) * width);
  for (size_t first = 0; first < moves.size(); first += width) next_row(&moves[first]);

  bool in_gap = moves.back() & kGapIsBest;
  for (int row = rectangle.rows(), column = rectangle.columns(); row > 0 || column > 0;) {
    path.push_back({rectangle.first.source + row, rectangle.first.target + column});
    const uint8_t move = moves[row * width + column];
    if (in_gap) {
      --(move & kGapSkipsSource ? row : column);
      in_gap = move & kGapGoesOn;
    } else {
      row -= kShapes[move & kShapeBits].source, column -= kShapes[move & kShapeBits].target;
      in_gap = moves[row * width + column] & kGapIsBest;
    }
  }
  std::reverse(path.begin() + known, path.end());
  return best_[0].back();
}

}  // namespace anchorkit::statistical::sentences
