#include "statistical/words/lexicon.h"

#include <algorithm>

namespace anchorkit::statistical::words {
namespace {

constexpr double kPseudoCount = 0.1;  // Keeps every word possible, linked or not.

}  // namespace

Lexicon::Lexicon(const Vocabulary& source, const Vocabulary& target,
                 const std::vector<PairCount>& counts, const std::vector<PairCount>& prior,
                 Smoothing smoothing)
    : source_(describe(source, &PairCount::source, counts, prior, smoothing)),
      target_(describe(target, &PairCount::target, counts, prior, smoothing)),
      pairs_(counts.size() + prior.size()),
      stem_pairs_(counts.size() + prior.size()) {
  for (const auto* entries : {&counts, &prior}) {
    for (size_t n = 0; n < entries->size(); ++n) {
      const PairCount &entry = (*entries)[n],
                      &soon = (*entries)[std::min(n + 16, entries->size() - 1)];
      pairs_.prefetch(soon.source, soon.target);
      stem_pairs_.prefetch(source.stems[soon.source], target.stems[soon.target]);
      pairs_.add(entry.source, entry.target, entry.count);
      stem_pairs_.add(source.stems[entry.source], target.stems[entry.target], entry.count);
    }
  }
}

std::vector<Lexicon::Word> Lexicon::describe(const Vocabulary& vocabulary,
                                             int32_t PairCount::* side,
                                             const std::vector<PairCount>& counts,
                                             const std::vector<PairCount>& prior,
                                             Smoothing smoothing) {
  const size_t size = vocabulary.stems.size();
  std::vector<double> links(size), unlinked(size), stem_links(size), stem_frequencies(size);
  double tokens = 0, all_unlinked = 0;
  const auto frequency = [&](size_t id) { return vocabulary.frequencies[id] + kPseudoCount; };

  for (const PairCount& entry : counts) links[entry.*side] += entry.count;
  for (size_t id = 0; id < size; ++id) {
    unlinked[id] = std::max(frequency(id) - links[id], kPseudoCount);
    all_unlinked += unlinked[id];
    tokens += frequency(id);
  }
  for (const PairCount& entry : prior) links[entry.*side] += entry.count;
  for (size_t id = 0; id < size; ++id) {
    stem_links[vocabulary.stems[id]] += links[id];
    stem_frequencies[vocabulary.stems[id]] += frequency(id);
  }

  std::vector<Word> words(size);
  for (size_t id = 0; id < size; ++id) {
    Word& word = words[id];
    word.stem = vocabulary.stems[id];
    word.pair_weight = 1 / (links[id] + smoothing.word);
    word.stem_weight = word.pair_weight * smoothing.word / (stem_links[word.stem] + smoothing.stem);
    word.base_weight = word.stem_weight * smoothing.stem;
    word.share_of_stem = frequency(id) / stem_frequencies[word.stem];
    word.share_of_text = frequency(id) / tokens;
    word.unlinked = unlinked[id] / all_unlinked;
  }
  return words;
}

void Lexicon::look_up(Sentence source, Sentence target, Direction& forward,
                      Direction& reverse) const {
  forward.links.reset(target.size, source.size);
  reverse.links.reset(source.size, target.size);
  forward.unlinked.resize(target.size);
  reverse.unlinked.resize(source.size);
  for (int j = 0; j < target.size; ++j) forward.unlinked[j] = target_[target.words[j]].unlinked;
  for (int i = 0; i < source.size; ++i) reverse.unlinked[i] = source_[source.words[i]].unlinked;

  for (int i = 0; i < source.size; ++i) {
    const Word& e = source_[source.words[i]];
    const int32_t next = source.words[std::min(i + 1, source.size - 1)];
    for (int j = 0; j < target.size; ++j) {
      const Word& f = target_[target.words[j]];
      pairs_.prefetch(next, target.words[j]);  // The tables are larger than the cache.
      stem_pairs_.prefetch(source_[next].stem, f.stem);
      const float stem_count = stem_pairs_.get(e.stem, f.stem);
      const float pair_count = stem_count > 0 ? pairs_.get(source.words[i], target.words[j]) : 0;
      forward.links[j][i] = e.gives(f, pair_count, stem_count);
      reverse.links[i][j] = f.gives(e, pair_count, stem_count);
    }
  }
}

}  // namespace anchorkit::statistical::words
