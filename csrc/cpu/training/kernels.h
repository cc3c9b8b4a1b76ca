// The single-threaded kernels of a training update, compiled once for each instruction set.
#pragma once

#include "cpu/decoding/kernels.h"

namespace anchorkit::cpu {

// A view of fp32 or bf16 numbers. Those in a row are adjacent.
struct Grid {
  Format format;
  int rows, columns;
  size_t stride;  // In bytes.
  char* data;
};

// One side of a product: lines of numbers, each to be multiplied by each line of the other side.
struct Factor {
  Grid grid;
  bool by_columns;  // Whether the lines are the grid's columns, and not its rows.
};

// One head of one sentence.
struct Head {
  Grid query, key, value;
};

constexpr int kAttentionPadding = 16;  // Lengths are rounded up to this in scratch memory.

struct TrainingKernels {
  // These two lay a factor out as a Product's input and as one of its panels. They pad the lines
  // with zeros to `words` words, a multiple of 16, and pad their number to a multiple of 16.
  // If `sums` is given, and the lines are columns, it gets the sum of each, and of the padding.
  void (*pack_input)(Format, Factor, int words, char* input, float* sums);
  void (*pack_panel)(Format, Factor, int words, int panel_width, char* panel);

  // In padded lengths, `scratch` holds 2 * keys * (queries + size) + 4 * queries * size floats.
  void (*attend)(Head, bool causal, Grid output, float* scratch);
  void (*attend_backward)(Head, bool causal, Grid gradient, Head gradients, float* scratch);

  // Of a single row. The gradient, times `scale`, overwrites the logits.
  float (*cross_entropy)(Grid logits, int label, float smoothing, float* log_sum);
  void (*cross_entropy_backward)(Grid logits, int label, float smoothing, float log_sum,
                                 float scale);

  // output = residual + dropout(x), for a single row. The residual may have no data.
  void (*dropout)(Grid x, Grid residual, float rate, uint64_t key, Grid output);

  // Of a single row, whose length is a multiple of 32. Each turns `gradient` from its output's
  // into its input's. The norm then adds `residual` to it, and adds to its parameters' gradients.
  void (*relu_backward)(Grid output, Grid gradient);
  void (*normalize_backward)(Grid x, const float* gain, Grid residual, Grid gradient,
                             float* for_gain, float* for_shift);
};

}  // namespace anchorkit::cpu
