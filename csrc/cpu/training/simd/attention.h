// Attention for one head of one sentence, in fp32. Scores are laid out [key][query], so that the
// softmax runs down the lanes and never across them.
#pragma once

#include "cpu/training/simd/grid.h"

namespace anchorkit::cpu::ANCHORKIT_ISA {
namespace {

constexpr int kRowsAtOnce = 8;

inline int padded(int length) {
  return (length + kAttentionPadding - 1) / kAttentionPadding * kAttentionPadding;
}

// Floats in scratch memory. Past `rows` and `columns` they are readable, up to the padded size.
struct Block {
  float* data;
  int rows, columns;
  int down, across;  // Steps to the next row and to the next column.

  float* at(int row, int column) const { return data + row * down + column * across; }
  Block transposed() const { return {data, columns, rows, across, down}; }
  Grid grid() const { return {Format::fp32, rows, padded(columns), 4u * down, (char*)data}; }
};

inline Block take(float*& scratch, int rows, int columns) {
  const Block block = {scratch, rows, columns, padded(columns), 1};
  scratch += padded(rows) * padded(columns);
  return block;
}

// A copy, times `scale`, padded with zeros.
Block copy(float*& scratch, Grid grid, float scale = 1) {
  const Block block = take(scratch, grid.rows, grid.columns);
  for (int row = 0; row < padded(grid.rows); ++row) {
    for (int i = 0; i < grid.columns; i += kLanes) {
      store(block.at(row, i), row < grid.rows ? read(grid, row, i) * scale : Floats{});
    }
  }
  return block;
}

Block copy_transposed(float*& scratch, Block from) {
  const Block block = take(scratch, from.columns, from.rows);
  for (int row = 0; row < padded(from.rows); row += kLanes) {
    for (int column = 0; column < from.columns; column += kLanes) {
      Floats square[kLanes];
      for (int i = 0; i < kLanes; ++i) square[i] = load(from.at(row + i, column));
      transpose(square);
      for (int i = 0; i < kLanes; ++i) store(block.at(column + i, row), square[i]);
    }
  }
  return block;
}

// output = a * b * scale. Only `a` may be a transposed view.
void multiply(Block a, Block b, Grid output, float scale = 1) {
  for (int row = 0; row < a.rows; row += kRowsAtOnce) {
    for (int column = 0; column < output.columns; column += kLanes) {
      Floats sums[kRowsAtOnce] = {};
      const float *left = a.at(row, 0), *right = b.at(0, column);
      for (int k = 0; k < a.columns; ++k, left += a.across, right += b.down) {
#pragma GCC unroll 8
        for (int i = 0; i < kRowsAtOnce; ++i) {
          sums[i] = fma(splat(left[ptrdiff_t(i) * a.down]), load(right), sums[i]);
        }
      }
#pragma GCC unroll 8
      for (int i = 0; i < kRowsAtOnce; ++i) {
        if (row + i < a.rows) write(output, row + i, column, sums[i] * scale);
      }
    }
  }
}

// a * b.T, with zeros for padding.
Block dot_rows(float*& scratch, Block a, Block b) {
  const Block result = take(scratch, a.rows, b.rows);
  multiply(a, copy_transposed(scratch, b), result.grid());
  __builtin_memset(result.at(a.rows, 0), 0, (padded(a.rows) - a.rows) * result.down * 4);
  return result;
}

// How much each query, already scaled, attends to each key.
Block attention_weights(float*& scratch, Block query, Block key, bool causal) {
  const Block scores = dot_rows(scratch, key, query);
  for (int q = 0; q < query.rows; q += kLanes) {
    const Ints last_visible = causal ? lane_numbers() + q : Ints{} + key.rows;
    const auto score = [&](int k) {
      return last_visible >= k ? load(scores.at(k, q)) : splat(-kInfinity);
    };
    Floats top = splat(-kInfinity), total{};
    for (int k = 0; k < key.rows; ++k) top = max(top, score(k));
    for (int k = 0; k < key.rows; ++k) {
      const Floats power = exp(score(k) - top);
      store(scores.at(k, q), power);
      total += power;
    }
    const Floats inverse = 1 / total;
    for (int k = 0; k < key.rows; ++k) store(scores.at(k, q), load(scores.at(k, q)) * inverse);
  }
  return scores;
}

inline float query_scale(const Head& head) { return 1 / __builtin_sqrtf(head.query.columns); }

void attend(Head head, bool causal, Grid output, float* scratch) {
  const Block query = copy(scratch, head.query, query_scale(head));
  const Block key = copy(scratch, head.key), value = copy(scratch, head.value);
  multiply(attention_weights(scratch, query, key, causal).transposed(), value, output);
}

void attend_backward(Head head, bool causal, Grid gradient, Head gradients, float* scratch) {
  const Block query = copy(scratch, head.query, query_scale(head));
  const Block key = copy(scratch, head.key), value = copy(scratch, head.value);
  const Block incoming = copy(scratch, gradient);
  const Block weights = attention_weights(scratch, query, key, causal);
  const Block slopes = dot_rows(scratch, value, incoming);  // By the weights, then by the scores.
  for (int q = 0; q < query.rows; q += kLanes) {
    Floats mean{};
    for (int k = 0; k < key.rows; ++k) {
      mean = fma(load(weights.at(k, q)), load(slopes.at(k, q)), mean);
    }
    for (int k = 0; k < key.rows; ++k) {
      store(slopes.at(k, q), load(weights.at(k, q)) * (load(slopes.at(k, q)) - mean));
    }
  }
  multiply(weights, incoming, gradients.value);
  multiply(slopes, query, gradients.key);
  multiply(slopes.transposed(), key, gradients.query, query_scale(head));
}

}  // namespace
}  // namespace anchorkit::cpu::ANCHORKIT_ISA
