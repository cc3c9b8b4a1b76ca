#include "statistical/lm/ngrams.h"

#include <cmath>
#include <stdexcept>

namespace anchorkit::statistical {

std::vector<size_t> checked_order_starts(const NgramsView& ngrams) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(rule);
  };
  require(ngrams.size() <= INT32_MAX, "there are too many n-grams");
  size_t i = 0;
  for (; i < ngrams.size() && ngrams.contexts[i] == kNoContext; ++i) {
    require(size_t(ngrams.words[i]) == i, "the unigrams are out of order");
  }
  require(i >= kMarkers, "the markers' unigrams are missing");

  std::vector<size_t> starts{0, i};
  while (i < ngrams.size()) {
    const size_t first = starts[starts.size() - 2], last = starts.back();
    for (; i < ngrams.size() && size_t(ngrams.contexts[i]) - first < last - first; ++i) {
      require(size_t(ngrams.words[i]) < starts[1], "a word has no unigram");
    }
    require(i > last, "a context isn't among the n-grams that are one word shorter");
    starts.push_back(i);
  }
  for (i = 0; i < ngrams.size(); ++i) {
    require(ngrams.probabilities[i] <= 0, "a probability is above one, or not a number");
    require(ngrams.backoffs[i] < INFINITY, "a back-off weight is infinite, or not a number");
  }
  return starts;
}

}  // namespace anchorkit::statistical
