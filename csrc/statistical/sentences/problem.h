// What is known about two documents whose sentences are to be aligned.
//
// A bead is a run of sentences on each side that translate each other. Its score is the log of how
// much likelier their lengths and words are as a translation than as unrelated text.
#pragma once

#include <cmath>
#include <vector>

#include "statistical/span.h"

namespace anchorkit::statistical::sentences {

constexpr int kLongestRun = 5;

struct Run {
  float root;  // The square root of its length, scaled to suit the other document's.
  float bias;  // The part of a bead's score that depends on this run alone.
};

struct Document {
  Sentences sentences;
  Span<float> unlinked;  // By word: the chance that no partner of it is in a translation.
  Span<Run> runs;

  // The `count` sentences before `end`.
  const Run& run(int end, int count) const { return runs[size_t(end) * kLongestRun + count - 1]; }
  int words(int first, int end) const { return sentences.offsets[end] - sentences.offsets[first]; }
};

struct Problem {
  Document source, target;
  Sentences partners;  // By source word: the target words that may translate it.
  Span<float> ratios;  // For each of those: P(target word | source word) / P(target word).
  float spread;        // The mean difference between the roots of a bead's two runs.
  float word_weight;   // Below one, since words aren't independent evidence.

  float misfit(const Run& a, const Run& b) const { return std::abs(a.root - b.root) / spread; }
  float length_score(const Run& a, const Run& b) const { return a.bias + b.bias - misfit(a, b); }
};

// A place between sentences, or a step from one to another: so many sentences of each side.
struct Point {
  int32_t source, target;
};

}  // namespace anchorkit::statistical::sentences
