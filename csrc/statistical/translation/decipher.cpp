#include "statistical/translation/decipher.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "statistical/parallel.h"

namespace anchorkit::statistical {

Bigrams::Bigrams(std::vector<Word> words, std::vector<float> transitions, size_t classes,
                 NgramTable<float> seen)
    : words_(std::move(words)),
      transitions_(std::move(transitions)),
      classes_(classes),
      seen_(std::move(seen)),
      common_(std::min<size_t>(words_.size(), 1536)) {
  for (int32_t b = 0; b < common_; ++b) {
    for (int32_t a = 0; a < common_; ++a) cache_.push_back(compute(a, b));
  }
}

namespace {

constexpr double kUnit = 1 << 24;   // Counts are summed as integers, so their order can't matter.
constexpr size_t kWidth = 10;       // The most states in a node.
constexpr double kFaintest = 1e-3;  // Of the best arc into the same node.
constexpr int kLongest = 40;        // Words beyond these are left out, to keep within a double.

// Forward-backward over a sentence's readings. A state is the last plain word so far.
class Lattice {
 public:
  Lattice(const Bigrams& bigrams, const Channel& channel)
      : counts(channel.readings), bigrams_(bigrams), channel_(channel), places_(bigrams.size()) {}

  std::vector<int64_t> counts;

  double expect(Span<int32_t> sentence) {
    const Node last = forward(sentence);
    double total = 0;
    for (int s = last.begin; s < last.end; ++s) {
      states_[s].backward = sentence.size() > kLongest ? 1 : bigrams_(states_[s].word, 0);
      total += states_[s].forward * states_[s].backward;
    }
    if (!std::isnormal(total)) return 0;
    for (auto arc = arcs_.rbegin(); arc != arcs_.rend(); ++arc) {
      const double onward = arc->weight * states_[arc->to].backward;
      if (onward * arc->mass < 1e-5 * total * arc->weight) continue;
      const int32_t word = channel_.first[arc->reading];
      for (int s = arc->from.begin; s < arc->from.end; ++s) {
        states_[s].backward += word ? onward * bigrams_(states_[s].word, word) : onward;
      }
      counts[arc->reading] += std::llround(arc->mass * states_[arc->to].backward / total * kUnit);
    }
    return std::log(total);
  }

 private:
  struct State {
    int32_t word;
    double forward, backward;
  };
  struct Node {
    int begin = 0, end = 0;
  };
  struct Arc {
    Node from;
    int to;  // A plain word while the arc is pending, and then a state.
    int64_t reading;
    double weight, mass;
  };

  Node forward(Span<int32_t> f) {
    states_.assign(1, {0, 1, 0});
    arcs_.clear();
    Node now = with_lost_words({0, 1}), one_back, two_back;
    for (int i = 0; i < std::min<int>(f.size(), kLongest); ++i) {
      Node swapped, leapt;  // This word has come before the last one, or before the last two.
      if (const double swap = i >= 1 ? swap_weight(f[i - 1], f[i]) : 0) {
        substitute(one_back, f[i], swap);
        swapped = with_lost_words(close());
      }
      if (const double swap = i >= 2 && is_added(f[i - 1]) ? swap_weight(f[i - 2], f[i]) : 0) {
        substitute(two_back, f[i], swap);
        skip(close(), f[i - 1]);
        leapt = close();
      }
      substitute(now, f[i], 1);
      skip(now, f[i]);
      if (i >= 1) substitute(swapped, f[i - 1], 1);
      if (i >= 2) substitute(leapt, f[i - 2], 1);
      two_back = one_back, one_back = now, now = with_lost_words(close());
    }
    return now;
  }

  double swap_weight(int32_t a, int32_t b) const { return channel_.swaps[a] * channel_.swaps[b]; }

  bool is_added(int32_t f) const {
    const int64_t* const first = channel_.first;
    return std::count(first + channel_.starts[f], first + channel_.starts[f + 1], 0);
  }

  Node with_lost_words(Node node) {
    substitute(node, 0, 1);
    return {node.begin, close().end};
  }

  void substitute(Node from, int32_t f, double factor) {
    if (from.begin == from.end) return;
    for (int64_t r = channel_.starts[f]; r < channel_.starts[f + 1]; ++r) {
      const int32_t word = channel_.first[r];
      if (!word) continue;
      double mass = 0;
      for (int s = from.begin; s < from.end; ++s) {
        mass += states_[s].forward * bigrams_(states_[s].word, word);
      }
      const double weight = factor * channel_.weights[r];
      pending_.push_back({from, int(channel_.last[r]), r, weight, weight * mass});
    }
  }

  void skip(Node from, int32_t f) {
    for (int64_t r = channel_.starts[f]; r < channel_.starts[f + 1]; ++r) {
      if (channel_.first[r]) continue;
      const double weight = channel_.weights[r];
      for (int s = from.begin; s < from.end; ++s) {
        pending_.push_back({{s, s + 1}, states_[s].word, r, weight, weight * states_[s].forward});
      }
    }
  }

  // Makes a node of the words that the heaviest pending arcs lead to.
  Node close() {
    double best = 0;
    for (const Arc& arc : pending_) best = std::max(best, arc.mass);
    const auto faint = [&](const Arc& arc) { return !(arc.mass > best * kFaintest); };
    pending_.erase(std::remove_if(pending_.begin(), pending_.end(), faint), pending_.end());
    if (pending_.size() > kWidth) {
      std::sort(pending_.begin(), pending_.end(),
                [](const Arc& a, const Arc& b) { return a.mass > b.mass; });
    }
    const size_t begin = states_.size();
    for (Arc& arc : pending_) {
      size_t& place = places_[arc.to];
      if (place < begin || place >= states_.size() || states_[place].word != arc.to) {
        if (states_.size() - begin == kWidth) continue;
        place = states_.size();
        states_.push_back({arc.to, 0, 0});
      }
      states_[place].forward += arc.mass;
      arc.to = place;
      arcs_.push_back(arc);
    }
    pending_.clear();
    return {int(begin), int(states_.size())};
  }

  const Bigrams& bigrams_;
  const Channel& channel_;
  std::vector<State> states_;
  std::vector<Arc> arcs_, pending_;
  std::vector<size_t> places_;  // Where each plain word last had a state.
};

}  // namespace

double expect_readings(const Bigrams& bigrams, const Channel& channel, const Sentences& sentences,
                       int threads, double* counts) {
  std::vector<Lattice> lattices(threads, Lattice(bigrams, channel));
  std::vector<double> likelihoods(sentences.size());
  for_ranges(sentences.size(), 64, threads, [&](size_t begin, size_t end, int worker) {
    for (size_t n = begin; n < end; ++n) likelihoods[n] = lattices[worker].expect(sentences[n]);
  });
  for (size_t r = 0; r < channel.readings; ++r) {
    int64_t sum = 0;
    for (const Lattice& lattice : lattices) sum += lattice.counts[r];
    counts[r] = sum / kUnit;
  }
  return std::accumulate(likelihoods.begin(), likelihoods.end(), 0.0);
}

}  // namespace anchorkit::statistical
