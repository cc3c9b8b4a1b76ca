#include "statistical/sentences/beads.h"

#include <algorithm>

namespace anchorkit::statistical::sentences {
namespace {

// Most partners lie near the bead's diagonal. As in a random walk, they stray by a multiple of the
// square root of its length. The others may be anywhere.
constexpr float kNearShare = 0.8, kReach = 2.5;
constexpr float kHopelessMisfit = 12;  // Such a bead's words aren't worth a look.

// The log likelihood ratio of one side's words, given the `others` words of the other side.
float score_side(const Document& document, int first, const std::vector<float>& support,
                 int others) {
  const int32_t* const words = document.sentences[first].begin();
  const float share = 1.0f / std::max(others, 1);
  double product = 1, sum = 0;
  for (size_t i = 0; i < support.size(); ++i) {
    product *= document.unlinked[words[i]] + support[i] * share;
    if (product < 1e-200 || product > 1e200) sum += std::log(product), product = 1;
  }
  return sum + std::log(product);
}

}  // namespace

auto BeadScorer::offers(int source) -> const std::vector<Offer>& {
  Offers& kept = offers_[source % offers_.size()];
  if (kept.sentence == source) return kept.by_word;
  kept.sentence = source;
  kept.by_word.clear();
  const Span<int32_t> words = problem_.source.sentences[source];
  for (int32_t position = 0; size_t(position) < words.size(); ++position) {
    const int64_t* const range = &problem_.partners.offsets[words[position]];
    for (int64_t k = range[0]; k < range[1]; ++k) {
      kept.by_word.push_back({problem_.partners.words[k], position, problem_.ratios[k]});
    }
  }
  std::sort(kept.by_word.begin(), kept.by_word.end(),
            [](const Offer& a, const Offer& b) { return a.word < b.word; });
  return kept.by_word;
}

auto BeadScorer::matches(int source, int target) -> const std::vector<Match>& {
  Pair& kept = pairs_[source % pairs_.size()][target % pairs_[0].size()];
  if (kept.sentences.source == source && kept.sentences.target == target) return kept.matches;
  kept.sentences = {source, target};
  kept.matches.clear();
  const std::vector<Offer>& offered = offers(source);
  const Span<int32_t> words = problem_.target.sentences[target];
  for (int32_t position = 0; size_t(position) < words.size(); ++position) {
    auto offer = std::partition_point(offered.begin(), offered.end(),
                                      [&](const Offer& o) { return o.word < words[position]; });
    for (; offer != offered.end() && offer->word == words[position]; ++offer) {
      kept.matches.push_back({offer->position, position, offer->ratio});
    }
  }
  return kept.matches;
}

float BeadScorer::score(Point end, Point shape) {
  const Document &source = problem_.source, &target = problem_.target;
  const Run &from = source.run(end.source, shape.source),
            &to = target.run(end.target, shape.target);
  if (problem_.misfit(from, to) > kHopelessMisfit) return -INFINITY;

  const Point first{end.source - shape.source, end.target - shape.target};
  const int source_words = source.words(first.source, end.source);
  const int target_words = target.words(first.target, end.target);
  source_support_.assign(source_words, 0);
  target_support_.assign(target_words, 0);

  // A triangle over the distance from the diagonal, whose mean over the whole bead is one.
  const float reach = std::min(1.0f, kReach / std::sqrt((source_words + target_words + 1) / 2.0f));
  const float peak = kNearShare / (reach * (1 - reach / 3));
  const float source_step = 1 / (reach * std::max(source_words, 1));
  const float target_step = 1 / (reach * std::max(target_words, 1));
  for (int i = first.source; i < end.source; ++i) {
    for (int j = first.target; j < end.target; ++j) {
      const int source_before = source.words(first.source, i);
      const int target_before = target.words(first.target, j);
      for (const Match& match : matches(i, j)) {
        const int x = source_before + match.source, y = target_before + match.target;
        const float distance = std::abs((x + 0.5f) * source_step - (y + 0.5f) * target_step);
        const float support = match.ratio * (1 - kNearShare + peak * std::max(0.0f, 1 - distance));
        source_support_[x] += support;
        target_support_[y] += support;
      }
    }
  }
  const float words = score_side(source, first.source, source_support_, target_words) +
                      score_side(target, first.target, target_support_, source_words);
  return problem_.length_score(from, to) + problem_.word_weight * words / 2;
}

}  // namespace anchorkit::statistical::sentences
