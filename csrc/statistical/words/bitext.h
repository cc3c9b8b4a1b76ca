// Sentence pairs as word ids, and the matrices that describe one pair.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace anchorkit::statistical::words {

struct Sentence {
  const int32_t* words;
  int size;
};

struct Text {
  const int32_t* tokens;
  const int64_t* offsets;  // One more than there are sentences.

  Sentence operator[](size_t n) const {
    return {tokens + offsets[n], int(offsets[n + 1] - offsets[n])};
  }
};

struct Bitext {
  Text source, target;
  size_t size;
};

// In one direction, a row is a word to explain and a column is a word that may have given it.
class Matrix {
 public:
  void reset(int rows, int columns) {
    rows_ = rows;
    columns_ = columns;
    cells_.assign(size_t(rows) * columns, 0);
  }

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  float* operator[](int row) { return cells_.data() + size_t(row) * columns_; }
  const float* operator[](int row) const { return cells_.data() + size_t(row) * columns_; }

 private:
  int rows_ = 0, columns_ = 0;
  std::vector<float> cells_;
};

// One direction of one pair. `links` starts as P(word | the other word) and ends as posteriors.
struct Direction {
  Matrix links;
  std::vector<float> unlinked;  // For each row, P(word | no word).
};

}  // namespace anchorkit::statistical::words
