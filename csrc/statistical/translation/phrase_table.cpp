#include "statistical/translation/phrase_table.h"

#include <algorithm>

namespace anchorkit::statistical {

PhraseTable::PhraseTable(const Sentences& sources, const int64_t* starts, const float* turns,
                         const Sentences& targets, const float* scores, const Fluency& fluency,
                         size_t keep)
    : entries_(targets.size()), children_(sources.words.size()), nodes_(1) {
  options_.reserve(entries_);  // So that the nodes can point into it.
  for (size_t s = 0; s < sources.size(); ++s) {
    int32_t node = 0;
    for (const int32_t word : sources[s]) {
      if (children_.insert(node, word, nodes_.size())) nodes_.emplace_back();
      node = next(node, word);
    }
    const size_t first = options_.size();
    for (int64_t entry = starts[s]; entry < starts[s + 1]; ++entry) {
      Fluency::State state{LanguageModel::kNoHistory, LanguageModel::kNoHistory};
      const float estimate = scores[entry] + fluency.weigh(fluency.advance(state, targets[entry]));
      options_.push_back({entry, targets[entry], scores[entry], estimate});
    }
    std::stable_sort(options_.begin() + first, options_.end(),
                     [](const Option& a, const Option& b) { return a.estimate > b.estimate; });
    options_.resize(std::min(options_.size(), first + keep));
    nodes_[node].options = {options_.data() + first, options_.size() - first};
    std::copy_n(turns + s * 2 * kTurnKinds, 2 * kTurnKinds, nodes_[node].turns.begin());
  }
}

}  // namespace anchorkit::statistical
