// The ops of a training update. Each shares its work among threads, and gives the same bits
// however many there are. csrc/bindings/training.cpp checks the shapes.
#pragma once

#include <vector>

#include "cpu/isa.h"
#include "cpu/memory.h"
#include "cpu/team.h"
#include "cpu/training/kernels.h"

namespace anchorkit::cpu {

struct Machine {
  Isa isa;
  Team& team;

  const TrainingKernels& kernels() const { return cpu::kernels<TrainingKernels>(isa); }
};

inline Grid rows_of(const Grid& grid, int begin, int end) {
  return {grid.format, end - begin, grid.columns, grid.stride, grid.data + begin * grid.stride};
}

inline Grid row_of(const Grid& grid, int row) { return rows_of(grid, row, row + 1); }

inline Grid columns_of(const Grid& grid, int begin, int end) {
  char* const data = grid.data + bytes_of(grid.format, begin);
  return {grid.format, grid.rows, end - begin, grid.stride, data};
}

inline int lines(const Factor& f) { return f.by_columns ? f.grid.columns : f.grid.rows; }
inline int depth(const Factor& f) { return f.by_columns ? f.grid.rows : f.grid.columns; }

constexpr int kColumnUnit = 32, kRowsInTask = 64;

// output[i][j] = left's line i . right's line j + bias[j], with the factors rounded to `format`.
// The output's columns are padded to kColumnUnit. `sums` gets those of left's lines, which must
// then be columns. It and `bias` may be null. The epilogue is `store` or `relu`.
void multiply(const Machine&, Format, const Factor& left, const Factor& right, const float* bias,
              const Grid& output, float* sums, Epilogue = Epilogue::store);

// The gradient's format is the precision.
void linear_backward(const Machine&, const Grid& gradient, const Grid& x, const Grid& weight,
                     const Grid& for_x, const Grid& for_weight, float* for_bias);

// Sentence n has the rows from offsets[n] to offsets[n + 1]. Those after the last are filler.
struct Sentences {
  int count, heads;
  const int64_t *query_offsets, *key_offsets;
  bool causal;
};

// A row of `key_value` holds every head's key, then every head's value. Filler gets zeros.
void attend(const Machine&, const Sentences&, const Grid& query, const Grid& key_value,
            const Grid& output);
void attend_backward(const Machine&, const Sentences&, const Grid& query, const Grid& key_value,
                     const Grid& gradient, const Grid& query_gradient,
                     const Grid& key_value_gradient);

// Rows whose label is PAD have no loss and no gradient.
void cross_entropy(const Machine&, const Grid& logits, const int64_t* labels, float smoothing,
                   float* losses, float* log_sums);
void cross_entropy_backward(const Machine&, const Grid& logits, const int64_t* labels,
                            float smoothing, const float* log_sums, float scale);

void dropout(const Machine&, const Grid& x, const Grid& residual, float rate, uint64_t seed,
             const Grid& output);

}  // namespace anchorkit::cpu
