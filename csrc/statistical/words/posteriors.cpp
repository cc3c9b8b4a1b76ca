#include "statistical/words/posteriors.h"

#include <algorithm>

#include "statistical/words/pair_counts.h"

namespace anchorkit::statistical::words {
namespace {

// Rows have zeros on both sides and whole blocks between, so the loops vectorise with no tests.
constexpr int kMargin = 8, kBlock = 4, kLastJump = kFirstJump + kNearJumps - 1;
static_assert(kMargin >= kLastJump && kMargin >= -kFirstJump);
using Taps = std::array<float, kNearJumps>;

float sum(const float* values, int size) {
  float lanes[kBlock] = {};
  for (int i = 0; i < size; i += kBlock) {
    for (int lane = 0; lane < kBlock; ++lane) lanes[lane] += values[i + lane];
  }
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

// out[i] = base + the sum over k of taps[k] * in[i + k].
void convolve(const float* __restrict in, const Taps taps, float base, int size,
              float* __restrict out) {
  for (int i = 0; i < (size & -kBlock); ++i) {
    float total = base;
    for (int k = 0; k < kNearJumps; ++k) total += taps[k] * in[i + k];
    out[i] = total;
  }
}

// The same products, summed the other way: totals[k] += the sum over i of weights[i] * in[i + k].
void correlate(const float* in, const float* weights, int size, Taps& totals) {
  Taps sums = totals;
  for (int i = 0; i < size; ++i) {
#pragma GCC unroll 1
    for (int k = 0; k < kNearJumps; ++k) sums[k] += weights[i] * in[i + k];
  }
  totals = sums;
}

}  // namespace

void model1_posteriors(Direction& direction, float unlinked_rate) {
  const int columns = direction.links.columns();
  for (int row = 0; row < direction.links.rows(); ++row) {
    float* const links = direction.links[row];
    float total = direction.unlinked[row] * columns * unlinked_rate / (1 - unlinked_rate);
    for (int i = 0; i < columns; ++i) total += links[i];
    for (int i = 0; i < columns; ++i) links[i] /= total;
  }
}

// Forward-backward. Every jump has at least the far weight, so a step is one sum and a short
// convolution, and a pair costs rows * columns in place of rows * columns².
void Hmm::posteriors(Direction& direction, const Jumps& jumps, float unlinked_rate,
                     JumpCounts& counts) {
  const int steps = direction.links.rows(), columns = direction.links.columns(), end = columns + 1;
  const int size = (end + kBlock) / kBlock * kBlock, width = size + 2 * kMargin;
  const float far = jumps.back(), linked_rate = 1 - unlinked_rate;
  Taps ahead, behind;
  for (int k = 0; k < kNearJumps; ++k) behind[kNearJumps - 1 - k] = ahead[k] = jumps[k] - far;

  leaving_.reset(steps + 1, width);
  linked_.reset(steps, size);
  work_.reset(7, width);
  scales_.resize(steps);
  const auto scratch = [&](int n) { return work_[n] + kMargin; };
  float *const allowed = scratch(0), *const norms = scratch(1), *const here = scratch(2);
  float *const future = scratch(3), *const arriving = scratch(4), *const onward = scratch(5);
  float* const departures = scratch(6);

  std::fill(allowed + 1, allowed + end + 1, 1.f);
  convolve(allowed + kFirstJump, ahead, far * end, size, norms);
  for (int i = 0; i < size; ++i) norms[i] = i < end ? 1 / norms[i] : 0;

  here[0] = 1;
  for (int step = 0;; ++step) {
    float* const leaving = leaving_[step] + kMargin;
    for (int i = 0; i < size; ++i) leaving[i] = here[i] * norms[i];
    convolve(leaving - kLastJump, behind, far * sum(leaving, size), size, onward);
    if (step == steps) break;
    float* const linked = linked_[step];
    const float* const given = direction.links[step];
    for (int i = 0; i < columns; ++i) linked[i + 1] = linked_rate * given[i] * onward[i + 1];
    const float stay = unlinked_rate * direction.unlinked[step];
    const float scale = scales_[step] = 1 / (stay + sum(linked, size));
    for (int i = 0; i < size; ++i) here[i] = (stay * here[i] + linked[i]) * scale;
  }

  Taps near{};
  arriving[end] = 1 / onward[end];
  for (int step = steps; step >= 0; --step) {
    float stay = 0;
    if (step < steps) {
      float* const links = direction.links[step];
      const float scale = scales_[step];
      stay = unlinked_rate * direction.unlinked[step] * scale;
      arriving[end] = 0;
      for (int i = 0; i < columns; ++i)
        arriving[i + 1] = linked_rate * links[i] * scale * future[i + 1];
      for (int i = 0; i < columns; ++i) links[i] = linked_[step][i + 1] * scale * future[i + 1];
    }
    const float* const leaving = leaving_[step] + kMargin;
    convolve(arriving + kFirstJump, ahead, far * sum(arriving, size), size, onward);
    correlate(arriving + kFirstJump, leaving, end, near);
    for (int i = 0; i < size; ++i) departures[i] += leaving[i] * onward[i];
    for (int i = 0; i < size; ++i) future[i] = stay * future[i] + norms[i] * onward[i];
  }

  // Each departure offered every jump that stays inside the sentence.
  double taken_far = sum(departures, size);
  for (int i = 0; i < size; ++i) departures[i] *= norms[i];
  double offered_far = double(sum(departures, size)) * end;
  Taps offered{};
  correlate(allowed + kFirstJump, departures, end, offered);
  for (int k = 0; k < kNearJumps; ++k) {
    counts.taken[k] += rounded(near[k] * jumps[k]);
    counts.offered[k] += rounded(offered[k]);
    taken_far -= near[k] * jumps[k];
    offered_far -= offered[k];
  }
  counts.taken.back() += rounded(std::max(taken_far, 0.));
  counts.offered.back() += rounded(std::max(offered_far, 0.));
}

}  // namespace anchorkit::statistical::words
