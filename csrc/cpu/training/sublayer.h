// A whole sublayer in one call: x + dropout(second(mix(first(norm(x))))).
#pragma once

#include "cpu/training/ops.h"

namespace anchorkit::cpu {

// A sublayer's parameters, or their gradients.
struct Parameters {
  float *gain, *shift;
  Grid first;
  float* first_bias;
  Grid second;
  float* second_bias;
};

enum class Mix { relu, self_attention, cross_attention };

struct Sublayer {
  Parameters parameters;
  Mix mix;
  Sentences sentences;  // For attention.
  Grid key_value;       // For cross-attention.
  float rate;
  uint64_t seed;
  // What the backward pass needs, in the products' precision. Each row holds the normalised x,
  // the first layer's output, and then any attention's.
  Grid saved;
};

void sublayer(const Machine&, const Sublayer&, const Grid& x, const Grid& output);
void sublayer_backward(const Machine&, const Sublayer&, const Grid& x, const Grid& gradient,
                       const Grid& for_x, const Parameters& for_parameters,
                       const Grid& for_key_value);

}  // namespace anchorkit::cpu
