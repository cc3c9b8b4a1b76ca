// The Transformer's encoder and cached decoder step. It mirrors anchorkit/model/.
#pragma once

#include <map>

#include "cpu/decoding/matrix.h"
#include "cpu/decoding/weights.h"

namespace anchorkit::cpu {

// A view of padded sentences.
struct Sources {
  const int64_t* tokens;  // [count, longest]
  const int64_t* lengths;
  int count, longest;
};

class Network {
 public:
  Network(const DecodingKernels& kernels, const Shape& shape, Format format)
      : kernels_(kernels), shape_(shape), format_(format) {}

  // Uses these weights from now on. Those seen before are checked for changes only if `live`.
  void load(Team& team, const Weights& weights, bool live);

  // Encodes the sentences, and leaves one row for each.
  void start(Team& team, const Sources& sources);

  // Extends row parents[i] by tokens[i]. Returns the fp32 states that predict the next tokens.
  Rows advance(Team& team, const int64_t* parents, const int64_t* tokens, int count);

  int rows() const { return sentences_.size(); }
  int position() const { return position_; }

 private:
  void encode(Team& team, const Sources& sources, int begin, int end);
  void embed(const Stack& stack, int64_t token, int position, float* x) const;
  void feed_forward(Team& team, const Block& block, const Rows& x);
  Rows normalize(Team& team, const Affine& norm, const Rows& x);
  // Runs an attention block. keys(row, projected) says what a row attends to.
  template <class Keys>
  void attend(Team& team, const Block& block, const Rows& x, const Keys& keys);
  void apply(Team& team, const Linear& linear, const Rows& input, Epilogue,
             const Rows& output) const;
  Format cache_format() const { return format_ == Format::fp32 ? Format::fp32 : Format::bf16; }

  const DecodingKernels& kernels_;
  const Shape shape_;
  const Format format_;
  Weights weights_{};
  Arena packed_;
  std::map<int, Matrix> matrices_;  // By Linear::id.

  Buffer<char> x_, input_, projected_, hidden_, exact_hidden_, scratch_;

  // Cross-attention's keys and values, as rows [layer, source token].
  Buffer<char> memory_buffer_;
  Rows memory_{};
  std::vector<const char*> memory_rows_;  // Those of the first layer.
  std::vector<int> offsets_;              // Each sentence's first source token.

  // Self-attention's keys and values. A row points to its entries, so beams share theirs.
  Arena cache_;
  std::vector<const char*> histories_;  // [row, position]
  std::vector<int> sentences_;          // [row]
  int position_ = 0;
};

}  // namespace anchorkit::cpu
