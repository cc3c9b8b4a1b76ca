#include "cpu/decoding/decoder.h"

#include "common/symbols.h"

namespace anchorkit::cpu {
namespace {

// A larger batch is no faster, so it runs in parts and its caches stay small.
constexpr int kSentencesAtOnce = 256;

}  // namespace

Decoder::Decoder(const Shape& shape, const Options& options)
    : options_(options),
      network_(kernels<DecodingKernels>(options.isa), shape, options.format),
      output_(kernels<DecodingKernels>(options.isa), shape, options.format) {}

void Decoder::greedy(int threads, const Job& job, int start_token, const int64_t* limits,
                     int64_t* output, size_t output_stride) {
  Team::run(threads, [&](Team& team) {
    load(team, job);
    const Sources& all = job.sources;
    const int parts = divide_up(all.count, kSentencesAtOnce);
    for (int part = 0; part < parts; ++part) {
      const size_t begin = Team::share(all.count, part, parts);
      const int count = Team::share(all.count, part + 1, parts) - begin;
      network_.start(team,
                     {all.tokens + begin * all.longest, all.lengths + begin, count, all.longest});
      search(team, start_token, limits + begin, output + begin * output_stride, output_stride);
    }
  });
}

void Decoder::search(Team& team, int start_token, const int64_t* limits, int64_t* output,
                     size_t output_stride) {
  std::vector<int64_t> sentences;
  for (int n = 0; n < network_.rows(); ++n) {
    if (limits[n] > 0) sentences.push_back(n);
  }
  std::vector<int64_t> parents = sentences, tokens(sentences.size(), start_token);
  for (int rows = sentences.size(), position = 0; rows > 0; ++position) {
    const Rows states = step(team, parents.data(), tokens.data(), rows);
    if (options_.screen) {
      output_.screen(team, states, tokens.data());
    } else {
      output_.rank(team, states, 1, tokens.data(), nullptr);
    }
    rows = 0;
    for (int row = 0; row < states.count; ++row) {
      if (tokens[row] == kEnd) continue;
      output[sentences[row] * output_stride + position] = tokens[row];
      if (position + 1 == limits[sentences[row]]) continue;
      parents[rows] = row;
      tokens[rows] = tokens[row];
      sentences[rows++] = sentences[row];
    }
  }
}

void Decoder::start(int threads, const Job& job) {
  Team::run(threads, [&](Team& team) {
    load(team, job);
    network_.start(team, job.sources);
  });
}

void Decoder::advance(int threads, const int64_t* parents, const int64_t* tokens, int count,
                      int top, int64_t* ids, float* log_probabilities) {
  Team::run(threads, [&](Team& team) {
    output_.rank(team, step(team, parents, tokens, count), top, ids, log_probabilities);
  });
}

void Decoder::load(Team& team, const Job& job) {
  network_.load(team, job.weights, options_.live);
  output_.load(job.weights, options_.live);
  min_length_ = job.min_length;
}

Rows Decoder::step(Team& team, const int64_t* parents, const int64_t* tokens, int count) {
  output_.allow_end(network_.position() >= min_length_);
  return network_.advance(team, parents, tokens, count);
}

}  // namespace anchorkit::cpu
