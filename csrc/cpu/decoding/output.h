// The output layer: finds the best next tokens, without ever holding all the logits.
#pragma once

#include <optional>

#include "cpu/decoding/matrix.h"
#include "cpu/decoding/weights.h"

namespace anchorkit::cpu {

class OutputLayer {
 public:
  OutputLayer(const DecodingKernels& kernels, const Shape& shape, Format format);

  // Uses these weights from now on. Those seen before are checked for changes only if `live`.
  void load(const Weights& weights, bool live);
  void allow_end(bool allowed);

  // Each state's best token. It scores all tokens in int8, and then in fp32 those that rounding
  // could have robbed of first place.
  void screen(Team& team, const Rows& states, int64_t* ids);

  // Each state's `top` best tokens, best first, from a full product in the layers' format.
  // `log_probabilities` may be null.
  void rank(Team& team, const Rows& states, int top, int64_t* ids, float* log_probabilities);

  // How many tokens screen() has scored in fp32 so far.
  int64_t rescored() const { return rescored_; }

 private:
  struct Candidate {
    float score;
    int id;
    bool operator<(const Candidate& other) const {  // Better comes first.
      return score > other.score || (score == other.score && id < other.id);
    }
  };

  // What one worker has found for one row. Nothing that scores below `floor` can win.
  struct Shortlist {
    float floor;
    std::vector<Candidate> candidates;
  };

  struct Packed {
    std::optional<Matrix> matrix;
    bool stale = true;
  };

  // Packs on first use, since a search needs only one of the two matrices.
  bool prepare(Team& team, Packed& packed, Format format, bool measured);
  // Calls visit(shortlist, row, chunk, logits) for each row and each chunk of the vocabulary.
  template <class Visit>
  void scan(Team& team, const Matrix& matrix, const Rows& input, const Visit& visit);
  // Moves what all workers found for a row into one list.
  Shortlist& gather(int row);
  int rescore(const float* state, Shortlist& shortlist);

  const DecodingKernels& kernels_;
  const Shape shape_;
  const Format format_;
  const int chunks_;
  const float* embedding_ = nullptr;
  std::vector<float> bias_;  // In whole chunks. Banned ids have -infinity.
  float end_bias_ = 0;

  Arena arena_;
  Packed coarse_, full_;
  std::vector<Rounding> worst_;  // Of each chunk of coarse_.

  Buffer<char> input_, logits_;
  std::vector<std::vector<Shortlist>> shortlists_;  // [worker][row]
  std::atomic<int64_t> rescored_{0};
};

}  // namespace anchorkit::cpu
