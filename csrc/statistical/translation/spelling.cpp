#include "statistical/translation/spelling.h"

#include <algorithm>
#include <bitset>
#include <vector>

#include "statistical/parallel.h"

namespace anchorkit::statistical {
namespace {

constexpr size_t kBuckets = 1 << 16;

// A hash of the letters on either side of a place in a word, which may be one of its ends.
size_t letter_pair(Span<int32_t> word, size_t place) {
  const uint32_t left = place ? word[place - 1] : 0, right = place < word.size() ? word[place] : 0;
  return (left * 1021 + right) % kBuckets;
}

}  // namespace

float likeness(Span<int32_t> a, Span<int32_t> b) {
  const int size = std::min<size_t>(a.size(), 63);
  uint64_t unmatched = ~uint64_t{0};  // A row of the usual table, as one bit for each step up.
  for (const int32_t letter : b) {
    uint64_t same = 0;
    for (int n = 0; n < size; ++n) same |= uint64_t{a[n] == letter} << n;
    unmatched = (unmatched + (unmatched & same)) | (unmatched & ~same);
  }
  return 2.0f * std::bitset<64>(~unmatched).count() / std::max<size_t>(1, a.size() + b.size());
}

void likest_words(const Sentences& queries, const Sentences& words, float lowest, int keep,
                  int threads, int64_t* found, float* likenesses) {
  std::vector<std::vector<int32_t>> holders(kBuckets);
  for (size_t w = 0; w < words.size(); ++w) {
    for (size_t n = 0; n <= words[w].size(); ++n) holders[letter_pair(words[w], n)].push_back(w);
  }
  for_ranges(queries.size(), 256, threads, [&](size_t begin, size_t end, int) {
    std::vector<uint8_t> shared;
    std::vector<std::pair<float, int32_t>> best;
    for (size_t q = begin; q < end; ++q) {
      const Span<int32_t> query = queries[q];
      const int enough = std::max<int>(2, query.size() * 2 / 5 + 1);
      shared.assign(words.size(), 0);
      best.clear();
      for (size_t n = 0; n <= query.size(); ++n) {
        for (const int32_t w : holders[letter_pair(query, n)]) {
          if (++shared[w] != enough) continue;
          const float score = likeness(query, words[w]);
          if (score >= lowest) best.emplace_back(-score, w);
        }
      }
      std::sort(best.begin(), best.end());
      for (size_t n = 0; n < std::min<size_t>(keep, best.size()); ++n) {
        likenesses[q * keep + n] = -best[n].first, found[q * keep + n] = best[n].second;
      }
    }
  });
}

}  // namespace anchorkit::statistical
