#include "statistical/translation/chart.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace anchorkit::statistical {

void Chart::fill(const Source& source, const PhraseTable& table, const PhraseTable& extra) {
  const int size = source.words.size();
  phrases_.clear();
  firsts_.assign(1, 0);
  for (int start = 0; start < size; ++start) {
    const auto& own = extra[extra.next(0, source.keys[start])];
    if (&own != &extra[0] && own.options.size()) {
      phrases_.push_back({start, start + 1, own.options, &own.turns, int64_t(table.entries())});
    }
    for (int stop = start + 1, node = 0; stop <= std::min(size, start + kWindow); ++stop) {
      if (!(node = table.next(node, source.words[stop - 1]))) break;
      const auto& [options, turns] = table[node];
      if (options.size()) phrases_.push_back({start, stop, options, &turns, 0});
    }
    firsts_.push_back(phrases_.size());
    if (!starting_at(start).size() || starting_at(start)[0].stop != start + 1) {
      throw std::invalid_argument("each word must have an option of its own");
    }
  }

  inside_.resize(size + 1);
  tails_.assign(size + 1, -INFINITY);
  tails_[size] = 0;
  for (int start = size; start >= 0; --start) {
    auto& inside = inside_[start];
    inside.fill(-INFINITY);
    inside[0] = 0;
    if (start == size) continue;
    for (const Phrase& phrase : starting_at(start)) {
      const float best = phrase.options[0].estimate;
      const int length = phrase.stop - start;
      tails_[start] = std::max(tails_[start], best + tails_[phrase.stop]);
      for (int n = length; n <= kWindow; ++n) {
        inside[n] = std::max(inside[n], best + inside_[phrase.stop][n - length]);
      }
    }
  }
}

double Chart::outlook(int gap, uint32_t covered) const {
  double total = 0;
  while (covered) {
    const int open = __builtin_ctz(covered), done = __builtin_ctz(~(covered >> open));
    total += inside_[gap][open];
    gap += open + done, covered >>= open + done;
  }
  return total + tails_[gap];
}

}  // namespace anchorkit::statistical
