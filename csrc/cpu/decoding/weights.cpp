#include "cpu/decoding/weights.h"

#include "cpu/decoding/kernels.h"

namespace anchorkit::cpu {

Weights read_weights(const Shape& shape, const std::vector<int>& layer_ids,
                     const std::function<const float*(size_t)>& next) {
  constexpr int kLinearsPerLayer = 7;
  const int width = shape.width;
  int id = 0;
  // Braces evaluate from left to right.
  const auto norm = [&] { return Affine{next(width), next(width)}; };
  const auto linear = [&](int columns, int depth) {
    return Linear{{next(size_t(columns) * depth), next(columns)}, columns, depth, id++};
  };
  const auto stack = [&](bool is_decoder) {
    Stack stack{next(width), std::vector<Layer>(shape.layers), {}};
    for (int n = 0; n < shape.layers; ++n) {
      Layer& layer = stack.layers[n];
      id = kLinearsPerLayer * layer_ids.at(is_decoder * shape.layers + n);
      layer.self_attention = {norm(), linear(3 * width, width), linear(width, width)};
      if (is_decoder) {
        layer.cross_attention.norm = norm();
        layer.cross_attention.input = linear(width, width);
        layer.cross_key_value = linear(2 * width, width);
        layer.cross_attention.output = linear(width, width);
      }
      layer.feed_forward = {norm(), linear(shape.feed_forward, width),
                            linear(width, shape.feed_forward)};
    }
    stack.norm = norm();
    return stack;
  };
  return {next(size_t(shape.vocab_size) * width), next(size_t(kMaxLength) * width),
          next(shape.vocab_size), stack(false), stack(true)};
}

}  // namespace anchorkit::cpu
