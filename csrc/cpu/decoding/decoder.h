// The native decoder: greedy search in one call, and single steps for other searches.
// Arguments are trusted: csrc/bindings/decoder.cpp checks them. One call at a time.
#pragma once

#include "cpu/decoding/network.h"
#include "cpu/decoding/output.h"
#include "cpu/isa.h"

namespace anchorkit::cpu {

struct Options {
  Isa isa;
  Format format;
  bool live;    // Whether the weights may change between calls.
  bool screen;  // Whether greedy search screens the vocabulary in int8.
};

struct Job {
  Weights weights;  // They must outlive the last step.
  Sources sources;
  int min_length;
};

class Decoder {
 public:
  Decoder(const Shape& shape, const Options& options);

  // Writes up to limits[n] tokens into row n of `output`, and leaves the rest of the row alone.
  void greedy(int threads, const Job& job, int start_token, const int64_t* limits, int64_t* output,
              size_t output_stride);

  void start(int threads, const Job& job);
  // Extends row parents[i] by tokens[i], and writes each new row's `top` next tokens.
  void advance(int threads, const int64_t* parents, const int64_t* tokens, int count, int top,
               int64_t* ids, float* log_probabilities);

  const Network& network() const { return network_; }
  int64_t rescored() const { return output_.rescored(); }

 private:
  void load(Team& team, const Job& job);
  Rows step(Team& team, const int64_t* parents, const int64_t* tokens, int count);
  void search(Team& team, int start_token, const int64_t* limits, int64_t* output,
              size_t output_stride);

  const Options options_;
  Network network_;
  OutputLayer output_;
  int min_length_ = 0;
};

}  // namespace anchorkit::cpu
