// Turns activations into rows, and weights into panels, for multiply.h.
#pragma once

#include "cpu/decoding/kernels.h"
#include "cpu/vector.h"

namespace anchorkit::cpu::ANCHORKIT_ISA {
namespace {

constexpr int kPanelVectors = kRegisters / 8, kPanelWidth = kPanelVectors * kLanes;

// A byte q stands for scale * q + offset.
struct Scale {
  float scale, offset;
};

struct Totals {
  float sum;
  Rounding rounding;
};

template <bool kWithTotals>
Totals quantize(const float* x, int count, Scale s, char* bytes) {
  const float inverse = s.scale > 1e-30f ? 1 / s.scale : 0;
  Floats total{}, norm{}, error{};
  for (int i = 0; i < count; i += kLanes) {
    const Floats exact = load(x + i);
    const Ints q = round((exact - s.offset) * inverse);
    store(bytes + i, to_bytes(q));
    if constexpr (kWithTotals) {
      const Floats rounded = fma(to_floats(q), splat(s.scale), splat(s.offset));
      total += to_floats(q);
      norm = fma(rounded, rounded, norm);
      error = fma(exact - rounded, exact - rounded, error);
    }
  }
  return {sum(total) * s.scale, {__builtin_sqrtf(sum(norm)), __builtin_sqrtf(sum(error))}};
}

// Spans zero and the row, so what follows a ReLU wastes no levels on negative numbers.
Scale activation_scale(const float* x, int count) {
  Floats low{}, high{};
  for (int i = 0; i < count; i += 2 * kLanes) {
    low = min(low, min(load(x + i), load(x + i + kLanes)));
    high = max(high, max(load(x + i), load(x + i + kLanes)));
  }
  const float scale = (highest(high) - lowest(low)) / (kHighestByte - kLowestByte);
  return {scale, lowest(low) - kLowestByte * scale};
}

Scale weight_scale(const float* x, int count) {
  Floats high{};
  for (int i = 0; i < count; i += 2 * kLanes) {
    high = max(high, max(abs(load(x + i)), abs(load(x + i + kLanes))));
  }
  return {highest(high) / 127, 0};
}

template <bool kWithTotals>
Rounding convert_int8(const float* x, int count, char* row) {
  const Scale scale = activation_scale(x, count);
  store(row + count, scale);
  return quantize<kWithTotals>(x, count, scale, row).rounding;
}

Rounding convert_and_measure(const float* x, int count, char* row) {
  return convert_int8<true>(x, count, row);
}

void convert(Format format, const float* x, int count, char* row) {
  if (format == Format::fp32) {
    __builtin_memcpy(row, x, count * sizeof(float));
  } else if (format == Format::bf16) {
    for (int i = 0; i < count; i += kLanes) store_floats((uint16_t*)row + i, load(x + i));
  } else {
    convert_int8<false>(x, count, row);
  }
}

void pack(Format format, const float* weights, int columns, int depth, char* panel, float* scratch,
          Rounding* roundings) {
  const int words = depth / int(format), stride = words + 16;
  float* const packed = (float*)panel;
  for (int first = 0; first < kPanelWidth; first += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const int column = first + lane;
      char* const row = (char*)(scratch + lane * stride);
      Scale scale{};
      Totals totals{};
      if (column >= columns) {
        __builtin_memset(row, 0, words * sizeof(float));
      } else if (format == Format::int8) {
        scale = weight_scale(weights + column * depth, depth);
        totals = quantize<true>(weights + column * depth, depth, scale, row);
        roundings[column] = totals.rounding;
      } else {
        convert(format, weights + column * depth, depth, row);
      }
      if (format == Format::int8) {
        packed[words * kPanelWidth + column] = scale.scale;
        packed[(words + 1) * kPanelWidth + column] = totals.sum;
      }
    }
    for (int word = 0; word < words; word += kLanes) {
      Floats block[kLanes];
      for (int i = 0; i < kLanes; ++i) block[i] = load(scratch + i * stride + word);
      transpose(block);
      for (int i = 0; i < kLanes; ++i) {
        if (word + i < words) store(packed + (word + i) * kPanelWidth + first, block[i]);
      }
    }
  }
}

// Each round is one-to-one, so a change to a single number always shows. Other changes are missed
// about once in 2^32.
uint64_t checksum(const float* x, size_t count) {
  constexpr int kVectors = 32 / kLanes;
  Words state[kVectors] = {};
  for (size_t i = 0; i < count; i += 32) {
    __builtin_prefetch(x + i + 4096, 0, 2);
    __builtin_prefetch(x + i + 4096 + 16, 0, 2);
    for (int v = 0; v < kVectors; ++v) {
      const Words mixed = (state[v] ^ load<Words>(x + i + v * kLanes)) * 0x9e3779b1;
      state[v] = mixed ^ (mixed >> 15);
    }
  }
  uint64_t total = 0;
  for (int i = 0; i < 32; ++i) total = (total ^ state[i / kLanes][i % kLanes]) * 0x9e3779b97f4a7c15;
  return total;
}

}  // namespace
}  // namespace anchorkit::cpu::ANCHORKIT_ISA
