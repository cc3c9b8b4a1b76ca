// The translations of source phrases, ready for the search.
#pragma once

#include <array>
#include <vector>

#include "statistical/lm/model.h"

namespace anchorkit::statistical {

// Scores target words with a model of words and a model of their classes.
struct Fluency {
  using State = std::array<LanguageModel::State, 2>;
  using Scores = std::array<float, 2>;

  const LanguageModel &word_model, &class_model;
  std::vector<int32_t> classes;  // By word. Any other id has class 0.
  Scores weights;

  State start() const { return {word_model.start(), class_model.start()}; }

  Scores advance(State& state, Span<int32_t> words) const {
    Scores scores{};
    for (const int32_t word : words) {
      scores[0] += word_model.advance(state[0], word);
      scores[1] += class_model.advance(state[1], size_t(word) < classes.size() ? classes[word] : 0);
    }
    return scores;
  }

  Scores finish(State state) const {
    return {word_model.finish(state[0]), class_model.finish(state[1])};
  }

  float weigh(Scores scores) const { return weights[0] * scores[0] + weights[1] * scores[1]; }
};

// A phrase follows the one before it in the source, comes just before it, or neither.
enum Turn { kStraight, kSwap, kJump, kTurnKinds };

// The score of each turn into a phrase, and then of each turn out of it.
using Turns = std::array<float, 2 * kTurnKinds>;

struct Option {
  int64_t entry;
  Span<int32_t> words;
  float score;
  float estimate;  // With the fluency of its words, out of context.
};

// A trie of source phrases. The root's options are the words that may be inserted.
class PhraseTable {
 public:
  struct Node {
    Span<Option> options{nullptr, 0};  // Best first.
    Turns turns{};
  };

  // Source phrase s has the entries starts[s] to starts[s + 1], of which the `keep` best are used.
  // `turns` has 6 scores for each source phrase. The table points into `targets`.
  PhraseTable(const Sentences& sources, const int64_t* starts, const float* turns,
              const Sentences& targets, const float* scores, const Fluency& fluency, size_t keep);
  PhraseTable(const PhraseTable&) = delete;

  const Node& operator[](int32_t node) const { return nodes_[node]; }
  size_t entries() const { return entries_; }

  // 0 if no phrase goes on with this word.
  int32_t next(int32_t node, int32_t word) const {
    const int32_t* const child = children_.find(node, word);
    return child ? *child : 0;
  }

 private:
  size_t entries_;
  NgramTable<int32_t> children_;
  std::vector<Node> nodes_;
  std::vector<Option> options_;
};

}  // namespace anchorkit::statistical
