// Dynamic programming over a whole rectangle, row by row, with a score that is quick to compute.
#pragma once

#include <array>
#include <vector>

#include "statistical/sentences/problem.h"

namespace anchorkit::statistical::sentences {

struct Rectangle {
  Point first, last;

  int rows() const { return last.source - first.source; }
  int columns() const { return last.target - first.target; }
  double area() const { return (rows() + 1.0) * (columns() + 1.0); }
};

// Each thread needs its own.
class Sweep {
 public:
  explicit Sweep(const Problem& problem)
      : problem_(problem), gains_(problem.target.unlinked.size()) {}

  // Appends the best path from corner to corner, without its first point. Returns its score.
  float best_path(const Rectangle& rectangle, std::vector<Point>& path);

  // A path may start anywhere.
  void begin_local(const Rectangle& rectangle) { begin(rectangle, true); }

  // For each column, the score of the best path that ends there in the next row, with a bead.
  const std::vector<float>& next_row(uint8_t* moves = nullptr);

 private:
  static constexpr int kDepth = 3;     // The most sentences in a bead's side.
  using Gains = std::array<float, 4>;  // Given the last 1, 2 or 3 source sentences. One is spare.

  void begin(const Rectangle& rectangle, bool is_local);
  void score_words();

  const Problem& problem_;
  Rectangle rectangle_{};
  bool is_local_ = false;
  int row_ = 0;
  std::vector<Gains> gains_;       // By target word. All zero between rows.
  std::vector<int32_t> touched_;   // The words with gains.
  std::vector<float> unlinked_;    // By column: its sentence's score if no word has a partner.
  std::vector<Gains> words_;       // By column: its sentence's score.
  std::vector<float> bead_, gap_;  // By column: the best path that ends so.
  std::array<std::vector<float>, kDepth + 1> best_;  // The better of those, in the latest rows.
};

}  // namespace anchorkit::statistical::sentences
