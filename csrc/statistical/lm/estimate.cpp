#include "statistical/lm/estimate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "statistical/parallel.h"

namespace anchorkit::statistical {
namespace {

constexpr size_t kGrain = 1 << 12;

// The n-grams of one order, sorted. Indices count from the start of an order.
struct Order {
  LargeVector<int32_t> words;
  LargeVector<int32_t> counts;
  LargeVector<int32_t> suffixes;  // The n-gram without its first word.
  LargeVector<int32_t> groups;    // Context c has the n-grams from groups[c] to groups[c + 1].

  size_t size() const { return words.size(); }
};

// Finds n-grams by sorting the text's positions one word deeper for each order.
class Counter {
 public:
  Counter(const Sentences& sentences, int32_t vocabulary_size, int threads)
      : end_(vocabulary_size + kEnd), threads_(threads) {
    text_.reserve(sentences.words.size() + 2 * sentences.size());
    for (size_t s = 0; s < sentences.size(); ++s) {
      text_.push_back(vocabulary_size + kStart);
      text_.insert(text_.end(), sentences[s].begin(), sentences[s].end());
      text_.push_back(end_);
    }
    if (text_.size() > INT32_MAX) throw std::invalid_argument("the text is too long");
  }

  Order unigrams() {
    Order order{LargeVector<int32_t>(end_ + 1), LargeVector<int32_t>(end_ + 1), {}, {0, end_ + 1}};
    std::iota(order.words.begin(), order.words.end(), 0);
    for (int32_t word : text_) ++order.counts[word];
    firsts_.resize(order.size());
    std::exclusive_scan(order.counts.begin(), order.counts.end(), firsts_.begin(), 0);
    LargeVector<int32_t> next = firsts_;
    places_.resize(text_.size());
    for (size_t i = 0; i < text_.size(); ++i) places_[next[text_[i]]++] = i;
    ngram_ending_at_ = text_;
    return order;
  }

  // The n-grams that are one word longer than those last returned.
  Order extend(const Order& shorter) {
    Order order;
    order.groups.resize(shorter.size() + 1);
    for_each_context(shorter, [&](size_t context, uint64_t* first, uint64_t* last) {
      for (uint64_t* place = first; place < last; ++place) {
        const uint32_t next = position(*place) + 1;
        *place = uint64_t(text_[next]) << 32 | next;
      }
      if (last - first > 1) std::sort(first, last);
      int32_t followers = 1;
      for (++first; first < last; ++first) followers += word(first[0]) != word(first[-1]);
      order.groups[context + 1] = followers;
    });
    std::partial_sum(order.groups.begin(), order.groups.end(), order.groups.begin());

    LargeVector<int32_t> firsts(order.groups.back());
    for (auto* column : {&order.words, &order.counts, &order.suffixes}) {
      column->resize(firsts.size());
    }
    for_each_context(shorter, [&](size_t context, uint64_t* first, uint64_t* last) {
      for (int32_t i = order.groups[context]; first < last; ++i) {
        firsts[i] = first - places_.data();
        order.words[i] = word(*first);
        order.suffixes[i] = ngram_ending_at_[position(*first)];
        for (; first < last && word(*first) == order.words[i]; ++first) {
          ngram_ending_at_[position(*first)] = i;
          ++order.counts[i];
        }
      }
    });
    firsts_ = std::move(firsts);
    return order;
  }

 private:
  // A place is where an n-gram ends in the text, with its last word above that to sort by.
  static uint32_t position(uint64_t place) { return place; }
  static int32_t word(uint64_t place) { return place >> 32; }

  template <class Work>
  void for_each_context(const Order& order, const Work& work) {
    const size_t grain = order.size() / kGrain + 1;  // Small, since a few contexts are huge.
    for_ranges(order.size(), grain, threads_, [&](size_t begin, size_t end, int) {
      for (size_t i = begin; i < end; ++i) {
        uint64_t* const first = places_.data() + firsts_[i];
        if (order.counts[i] > 0 && order.words[i] != end_) work(i, first, first + order.counts[i]);
      }
    });
  }

  const int32_t end_;
  const int threads_;
  LargeVector<int32_t> text_, ngram_ending_at_;
  LargeVector<uint64_t> places_;  // Those of one n-gram lie together,
  LargeVector<int32_t> firsts_;   // starting here.
};

// Below the top order, a count is the number of different words that come before the n-gram.
// Only one that begins with <s> has none, and it keeps its own count.
void adjust_counts(Order& order, const Order& longer) {
  for (int32_t suffix : longer.suffixes) order.counts[suffix] = 0;
  for (int32_t suffix : longer.suffixes) ++order.counts[suffix];
}

// What is taken off a count of 0, 1, 2, and 3 or more.
std::array<double, 4> estimate_discounts(const LargeVector<int32_t>& counts) {
  std::array<int64_t, 6> seen{};
  for (int32_t count : counts) ++seen[std::min(count, 5)];
  const std::array<double, 4> for_little_text{0, 0.5, 1, 1.5};
  if (!seen[1] || !seen[2] || !seen[3]) return for_little_text;

  const double y = seen[1] / (seen[1] + 2.0 * seen[2]);
  std::array<double, 4> discounts{};
  for (int k = 1; k <= 3; ++k) {
    discounts[k] = k - (k + 1) * y * seen[k + 1] / seen[k];
    if (discounts[k] <= 0) return for_little_text;
  }
  return discounts;
}

// Appends an order to `ngrams`, with plain probabilities, and gives its contexts their weights.
void interpolate(const Order& order, Ngrams& ngrams, int threads) {
  const size_t start = ngrams.size(), contexts = order.groups.size() - 1;
  const bool is_lowest = start == 0;
  const size_t shorter_start = start - contexts;
  ngrams.words.insert(ngrams.words.end(), order.words.begin(), order.words.end());
  ngrams.contexts.resize(ngrams.size(), kNoContext);
  ngrams.probabilities.resize(ngrams.size());
  ngrams.backoffs.resize(ngrams.size());

  const std::array<double, 4> discounts = estimate_discounts(order.counts);
  const auto discount = [&](int32_t i) { return discounts[std::min(order.counts[i], 3)]; };
  const double uniform = 1.0 / (order.size() - 1);  // Over all words but <s>.
  for_ranges(contexts, kGrain, threads, [&](size_t begin, size_t end, int) {
    for (size_t context = begin; context < end; ++context) {
      const int32_t first = order.groups[context], last = order.groups[context + 1];
      double total = 0, spared = 0;
      for (int32_t i = first; i < last; ++i) total += order.counts[i], spared += discount(i);
      for (int32_t i = first; i < last; ++i) {
        const double lower =
            is_lowest ? uniform : ngrams.probabilities[shorter_start + order.suffixes[i]];
        ngrams.probabilities[start + i] = (order.counts[i] - discount(i) + spared * lower) / total;
        if (!is_lowest) ngrams.contexts[start + i] = shorter_start + context;
      }
      if (!is_lowest && first < last) {
        ngrams.backoffs[shorter_start + context] = std::log10(float(spared / total));
      }
    }
  });
}

std::vector<Order> count(const Sentences& sentences, int32_t vocabulary_size, int order,
                         int threads) {
  Counter counter(sentences, vocabulary_size, threads);
  std::vector<Order> orders;
  orders.push_back(counter.unigrams());
  for (int n = 1; n < order; ++n) {
    orders.push_back(counter.extend(orders.back()));
    adjust_counts(orders[n - 1], orders[n]);
  }
  orders[0].counts[vocabulary_size + kStart] = 0;  // Nothing predicts it.
  return orders;
}

}  // namespace

Ngrams estimate_kneser_ney(const Sentences& sentences, int32_t vocabulary_size, int order,
                           int threads) {
  std::vector<Order> orders = count(sentences, vocabulary_size, order, threads);
  size_t size = 0;
  for (const Order& each : orders) size += each.size();
  if (size > INT32_MAX) throw std::invalid_argument("there are too many n-grams");

  Ngrams ngrams;
  for (auto* column : {&ngrams.contexts, &ngrams.words}) column->reserve(size);
  for (auto* column : {&ngrams.probabilities, &ngrams.backoffs}) column->reserve(size);
  for (Order& each : orders) {
    interpolate(each, ngrams, threads);
    each = Order();  // Frees it.
  }
  for_ranges(size, kGrain, threads, [&](size_t begin, size_t end, int) {
    for (size_t i = begin; i < end; ++i) {
      ngrams.probabilities[i] = std::log10(std::min(ngrams.probabilities[i], 1.0f));
    }
  });
  ngrams.probabilities[vocabulary_size + kStart] = kNever;
  return ngrams;
}

}  // namespace anchorkit::statistical
