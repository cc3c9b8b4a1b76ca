#include "statistical/translation/classes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace anchorkit::statistical {
namespace {

using Counts = std::vector<std::pair<int32_t, int64_t>>;  // A word or a class, and its count.

class Exchange {
 public:
  Exchange(const WordPairs& pairs, int64_t* classes, size_t words, int class_count)
      : classes_(classes), size_(class_count), totals_(size_), scratch_(size_), table_(1 << 16) {
    for (size_t n = 1; n < table_.size(); ++n) table_[n] = n * std::log(n);
    for (Side& side : sides_) side.neighbours.resize(words), side.pairs.resize(size_ * size_);
    for (size_t n = 0; n < pairs.size; ++n) {
      const int64_t left = pairs.left[n], right = pairs.right[n], count = pairs.counts[n];
      if (left == right) continue;  // Both would move at once.
      sides_[0].neighbours[right].emplace_back(left, count);
      sides_[1].neighbours[left].emplace_back(right, count);
      add_pair(0, classes[left], classes[right], count);
    }
  }

  void move_to_best_class(size_t word, int lowest) {
    int64_t total = 0;
    for (Side& side : sides_) total += count_classes_around(word, side);
    add_word(classes_[word], -1);
    gains_.assign(size_, 0);
    for (const Side& side : sides_) {
      for (const auto& [other, count] : side.around) {
        const int64_t* const row = &side.pairs[other * size_];
        for (size_t c = lowest; c < size_; ++c) gains_[c] += growth(row[c], count);
      }
    }
    for (size_t c = lowest; c < size_; ++c) gains_[c] -= growth(totals_[c], total);
    classes_[word] = std::max_element(gains_.begin() + lowest, gains_.end()) - gains_.begin();
    add_word(classes_[word], 1);
  }

 private:
  struct Side {
    std::vector<Counts> neighbours;  // By word.
    std::vector<int64_t> pairs;      // [the neighbour's class, the word's class]
    Counts around;                   // The classes next to the word that is moving.
  };

  int64_t count_classes_around(size_t word, Side& side) {
    side.around.clear();
    for (const auto& [other, count] : side.neighbours[word]) {
      if (!scratch_[classes_[other]]) side.around.emplace_back(classes_[other], 0);
      scratch_[classes_[other]] += count;
    }
    int64_t total = 0;
    for (auto& [other, count] : side.around) total += count = std::exchange(scratch_[other], 0);
    return total;
  }

  void add_word(int own, int sign) {
    for (int side : {0, 1}) {
      for (const auto& [other, n] : sides_[side].around) add_pair(side, other, own, sign * n);
    }
  }

  void add_pair(int side, int other, int own, int64_t count) {
    sides_[side].pairs[other * size_ + own] += count;
    sides_[1 - side].pairs[own * size_ + other] += count;
    totals_[own] += count, totals_[other] += count;
  }

  double n_log_n(int64_t n) const {
    return size_t(n) < table_.size() ? table_[n] : n * std::log(n);
  }
  double growth(int64_t n, int64_t more) const { return n_log_n(n + more) - n_log_n(n); }

  int64_t* classes_;
  size_t size_;
  std::array<Side, 2> sides_;  // Left, then right.
  std::vector<int64_t> totals_, scratch_;
  std::vector<double> table_, gains_;
};

}  // namespace

void exchange_words(const WordPairs& pairs, int64_t* classes, size_t words, int fixed,
                    int class_count, int passes) {
  Exchange exchange(pairs, classes, words, class_count);
  for (int pass = 0; pass < passes; ++pass) {
    for (size_t word = 0; word < words; ++word) {
      if (classes[word] >= fixed) exchange.move_to_best_class(word, fixed);
    }
  }
}

}  // namespace anchorkit::statistical
