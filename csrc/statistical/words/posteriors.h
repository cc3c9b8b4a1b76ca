// Which word gave which, in one direction of one pair: by IBM Model 1, or by an HMM.
#pragma once

#include <array>

#include "statistical/words/bitext.h"

namespace anchorkit::statistical::words {

// A jump leads from one word's link to the next word's. Those from kFirstJump on have a weight
// each, and all that are longer share the last one, which is the smallest.
constexpr int kFirstJump = -7, kNearJumps = 16;
using Jumps = std::array<float, kNearJumps + 1>;

// `taken / offered` is the next round's weight.
struct JumpCounts {
  std::array<double, kNearJumps + 1> taken{}, offered{};
};

void model1_posteriors(Direction& direction, float unlinked_rate);

// The chain starts before the first column and ends after the last. An unlinked word leaves it
// where it was. An object holds the scratch memory of one thread.
class Hmm {
 public:
  void posteriors(Direction& direction, const Jumps& jumps, float unlinked_rate,
                  JumpCounts& counts);

 private:
  // By step and position: the start is position 0, and the end is a last step and a last position.
  Matrix leaving_, linked_, work_;
  std::vector<float> scales_;
};

}  // namespace anchorkit::statistical::words
