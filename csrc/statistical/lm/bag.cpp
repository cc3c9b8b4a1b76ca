#include "statistical/lm/bag.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <stdexcept>
#include <tuple>
#include <unordered_set>

namespace anchorkit::statistical {
namespace {

struct Choice {
  float score;
  LanguageModel::State state;
  int32_t parent, index;
};

struct Future {  // All that the rest of the search depends on.
  std::bitset<kLargestBag> used;
  LanguageModel::State state;

  bool operator==(const Future& other) const { return state == other.state && used == other.used; }
};

struct HashFuture {
  size_t operator()(const Future& future) const {
    return std::hash<std::bitset<kLargestBag>>()(future.used) + future.state;
  }
};

}  // namespace

std::vector<int32_t> best_order(const LanguageModel& model, Span<int32_t> words, size_t beam) {
  const int32_t size = words.size();
  if (words.size() > kLargestBag) throw std::invalid_argument("the bag is too large");
  // Scores count only the gain over each word alone, or the beam would put off all rare words.
  std::vector<float> alone;
  for (int32_t word : words) {
    LanguageModel::State state = LanguageModel::kNoHistory;
    alone.push_back(std::max(model.advance(state, word), kNever));
  }

  std::vector<std::vector<Choice>> kept{{{0, model.start(), 0, 0}}};
  std::vector<Future> futures{{{}, model.start()}};
  for (int32_t placed = 1; placed <= size; ++placed) {
    std::vector<Choice> choices;
    for (int32_t parent = 0; size_t(parent) < futures.size(); ++parent) {
      const auto& [used, state] = futures[parent];
      for (int32_t i = 0; i < size; ++i) {
        if (used[i] || (i > 0 && words[i] == words[i - 1] && !used[i - 1])) continue;
        Choice choice{kept.back()[parent].score - alone[i], state, parent, i};
        choice.score += model.advance(choice.state, words[i]);
        if (placed == size) choice.score += model.finish(choice.state);
        if (std::isnan(choice.score)) choice.score = -INFINITY;  // A file's weights overflowed.
        choices.push_back(choice);
      }
    }

    const auto is_worse = [](const Choice& a, const Choice& b) {
      return std::tie(a.score, b.parent, b.index) < std::tie(b.score, a.parent, a.index);
    };
    std::make_heap(choices.begin(), choices.end(), is_worse);
    std::unordered_set<Future, HashFuture> seen;
    std::vector<Future> next;
    kept.emplace_back();
    for (; !choices.empty() && next.size() < beam; choices.pop_back()) {
      std::pop_heap(choices.begin(), choices.end(), is_worse);
      Future future{futures[choices.back().parent].used, choices.back().state};
      future.used.set(choices.back().index);
      if (!seen.insert(future).second) continue;
      next.push_back(future);
      kept.back().push_back(choices.back());
    }
    futures = std::move(next);
  }

  std::vector<int32_t> order(size);
  for (int32_t placed = size, best = 0; placed > 0; best = kept[placed--][best].parent) {
    order[placed - 1] = kept[placed][best].index;
  }
  return order;
}

}  // namespace anchorkit::statistical
