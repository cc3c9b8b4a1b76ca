// The kernels that take a row at a time.
#pragma once

#include "cpu/training/simd/grid.h"

namespace anchorkit::cpu::ANCHORKIT_ISA {
namespace {

float cross_entropy(Grid logits, int label, float smoothing, float* log_sum) {
  const int count = logits.columns, whole = count / kLanes * kLanes;
  Floats total = read_padded(logits, 0, whole);
  const Floats rest = lane_numbers() < count - whole ? total : splat(-kInfinity);
  Floats best = rest;
  for (int i = 0; i < whole; i += kLanes) {
    best = max(best, read(logits, 0, i));
    total += read(logits, 0, i);
  }
  const float top = highest(best);
  Floats powers = exp(rest - top);
  for (int i = 0; i < whole; i += kLanes) powers += exp(read(logits, 0, i) - top);
  *log_sum = top + __builtin_logf(sum(powers));
  const float mean = smoothing > 0 ? sum(total) / count : 0;  // A banned piece makes it infinite.
  return *log_sum - (1 - smoothing) * read_padded(logits, 0, label)[0] - smoothing * mean;
}

void cross_entropy_backward(Grid logits, int label, float smoothing, float log_sum, float scale) {
  const Floats others = splat(smoothing / logits.columns), own = others + (1 - smoothing);
  const Ints lanes = lane_numbers();
  for (int i = 0; i < logits.columns; i += kLanes) {
    const Floats wanted = lanes == label - i ? own : others;
    write_clipped(logits, 0, i, (exp(read_padded(logits, 0, i) - log_sum) - wanted) * scale);
  }
}

// MurmurHash3's finaliser.
inline Words scramble(Words x) {
  x = (x ^ x >> 16) * 0x85ebca6b;
  x = (x ^ x >> 13) * 0xc2b2ae35;
  return x ^ x >> 16;
}

// The mask is a hash of the key and the column, so the backward pass makes it again for nothing.
void dropout(Grid x, Grid residual, float rate, uint64_t key, Grid output) {
  const uint32_t threshold = rate * 0x1p24f, first = key, step = key >> 32 | 1;
  const Words lanes = (Words)lane_numbers();
  const float scale = 1 / (1 - rate);
  for (int i = 0; i < x.columns; i += kLanes) {
    const Words draws = scramble((lanes + i) * step + first) >> 8;
    const Floats kept = draws >= threshold ? read_padded(x, 0, i) * scale : Floats{};
    write_clipped(output, 0, i, residual.data ? read_padded(residual, 0, i) + kept : kept);
  }
}

void relu_backward(Grid output, Grid gradient) {
  for (int i = 0; i < output.columns; i += kLanes) {
    write(gradient, 0, i, read(output, 0, i) <= 0 ? Floats{} : read(gradient, 0, i));
  }
}

void normalize_backward(Grid x, const float* gain, Grid residual, Grid gradient, float* for_gain,
                        float* for_shift) {
  const int count = x.columns;
  Floats total{}, squares{}, slopes{}, products{};
  for (int i = 0; i < count; i += kLanes) total += read(x, 0, i);
  const float mean = sum(total) / count;
  for (int i = 0; i < count; i += kLanes) {
    const Floats centred = read(x, 0, i) - mean, slope = read(gradient, 0, i) * load(gain + i);
    squares = fma(centred, centred, squares);
    slopes += slope;
    products = fma(centred, slope, products);
  }
  const float scale = 1 / __builtin_sqrtf(sum(squares) / count + 1e-5f);
  const float mean_slope = sum(slopes) / count, mean_product = sum(products) * scale / count;
  for (int i = 0; i < count; i += kLanes) {
    const Floats unit = (read(x, 0, i) - mean) * scale, incoming = read(gradient, 0, i);
    store(for_gain + i, fma(incoming, unit, load(for_gain + i)));
    store(for_shift + i, incoming + load(for_shift + i));
    const Floats slope = incoming * load(gain + i) - mean_slope - unit * mean_product;
    write(gradient, 0, i, slope * scale + read(residual, 0, i));
  }
}

}  // namespace
}  // namespace anchorkit::cpu::ANCHORKIT_ISA
