#include "statistical/words/passes.h"

#include <utility>

#include "statistical/parallel.h"

namespace anchorkit::statistical::words {
namespace {

constexpr size_t kPairsPerTask = 256, kWordsPerTask = 16;

// To keep the table small, a link is dropped if the product of its two posteriors is this share of
// what chance would give, within these bounds.
constexpr float kShareOfChance = 0.3, kLeastAgreement = 1e-6, kEnoughAgreement = 1e-3;

// What one thread writes to, on cache lines of its own.
struct alignas(64) Worker {
  Direction forward, reverse;
  Hmm hmm;
  std::array<JumpCounts, 2> jumps;
  PairCounts pairs;

  // Fills `forward` and `reverse` with posteriors, unless a side is empty.
  bool infer(const Model& model, Sentence source, Sentence target) {
    if (source.size == 0 || target.size == 0) return false;
    model.lexicon.look_up(source, target, forward, reverse);
    if (model.jumps) {
      hmm.posteriors(forward, (*model.jumps)[0], model.unlinked_rate, jumps[0]);
      hmm.posteriors(reverse, (*model.jumps)[1], model.unlinked_rate, jumps[1]);
    } else {
      model1_posteriors(forward, model.unlinked_rate);
      model1_posteriors(reverse, model.unlinked_rate);
    }
    return true;
  }

  void count_links(const Model& model, Sentence source, Sentence target) {
    const float needed =
        std::clamp(kShareOfChance / (source.size * target.size), kLeastAgreement, kEnoughAgreement);
    for (int i = 0; i < source.size; ++i) {
      for (int j = 0; j < target.size; ++j) {
        const float there = forward.links[j][i], back = reverse.links[i][j];
        if (there * back < needed) continue;
        // Model 1 is so unsure in a long sentence that the product would leave it nothing to learn
        // from.
        const float count = model.jumps ? there * back : std::min(there, back);
        pairs.add(source.words[i], target.words[j], rounded(count));
      }
    }
  }
};

template <class T>
std::vector<T> joined(std::vector<std::vector<T>>& parts) {
  size_t size = 0;
  for (const auto& part : parts) size += part.size();
  std::vector<T> all;
  all.reserve(size);
  for (auto& part : parts) {
    all.insert(all.end(), part.begin(), part.end());
    part = std::vector<T>();
  }
  return all;
}

// For each source word, the pairs that it occurs in, once for each occurrence.
std::vector<std::vector<size_t>> occurrences(const Bitext& bitext, size_t words) {
  std::vector<std::vector<size_t>> pairs(words);
  for (size_t n = 0; n < bitext.size; ++n) {
    const Sentence source = bitext.source[n];
    for (int i = 0; i < source.size; ++i) pairs[source.words[i]].push_back(n);
  }
  return pairs;
}

}  // namespace

// One source word at a time, so that the pairs that are dropped are never held together.
std::vector<PairCount> cooccurrences(const Bitext& bitext, const Vocabulary& source,
                                     const Vocabulary& target, double min_share, int threads) {
  const auto pairs_of = occurrences(bitext, source.stems.size());
  struct Meetings {
    int64_t times = 0;
    double count = 0;
  };
  std::vector<std::vector<Meetings>> rows(threads);
  std::vector<std::vector<PairCount>> kept(pairs_of.size());
  for_ranges(pairs_of.size(), kWordsPerTask, threads, [&](size_t begin, size_t end, int worker) {
    std::vector<Meetings>& row = rows[worker];
    row.resize(target.stems.size());
    std::vector<int32_t> seen;
    for (size_t e = begin; e < end; ++e) {
      for (size_t n : pairs_of[e]) {
        const Sentence sentence = bitext.target[n];
        const double count = rounded(1. / std::max(bitext.source[n].size, sentence.size));
        for (int j = 0; j < sentence.size; ++j) {
          Meetings& meetings = row[sentence.words[j]];
          if (meetings.times++ == 0) seen.push_back(sentence.words[j]);
          meetings.count += count;
        }
      }
      for (int32_t f : seen) {
        if (row[f].times >= min_share * std::min(source.frequencies[e], target.frequencies[f])) {
          kept[e].push_back({int32_t(e), f, row[f].count});
        }
        row[f] = {};
      }
      seen.clear();
    }
  });
  return joined(kept);
}

Expectations expect(const Bitext& bitext, const Model& model, int threads) {
  std::vector<Worker> workers(threads);
  for_ranges(bitext.size, kPairsPerTask, threads, [&](size_t begin, size_t end, int thread) {
    Worker& worker = workers[thread];
    for (size_t n = begin; n < end; ++n) {
      const Sentence source = bitext.source[n], target = bitext.target[n];
      if (worker.infer(model, source, target)) worker.count_links(model, source, target);
    }
  });

  Expectations sums;
  for (Worker& worker : workers) {
    if (&worker != &workers[0]) workers[0].pairs.add(std::exchange(worker.pairs, PairCounts()));
    for (int direction : {0, 1}) {
      for (int k = 0; k <= kNearJumps; ++k) {
        sums.jumps[direction].taken[k] += worker.jumps[direction].taken[k];
        sums.jumps[direction].offered[k] += worker.jumps[direction].offered[k];
      }
    }
  }
  sums.pairs = workers[0].pairs.entries();
  return sums;
}

std::vector<Link> find_links(const Bitext& bitext, const Model& model, Method method,
                             float threshold, int threads) {
  std::vector<Worker> workers(threads);
  std::vector<std::vector<Link>> parts(bitext.size / kPairsPerTask + 1);
  for_ranges(bitext.size, kPairsPerTask, threads, [&](size_t begin, size_t end, int thread) {
    Worker& worker = workers[thread];
    for (size_t n = begin; n < end; ++n) {
      if (!worker.infer(model, bitext.source[n], bitext.target[n])) continue;
      for (Link link : symmetrise(worker.forward.links, worker.reverse.links, method, threshold)) {
        parts[begin / kPairsPerTask].push_back(
            {bitext.source.offsets[n] + link.source, bitext.target.offsets[n] + link.target});
      }
    }
  });
  return joined(parts);
}

}  // namespace anchorkit::statistical::words
