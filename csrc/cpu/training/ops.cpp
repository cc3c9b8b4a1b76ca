#include "cpu/training/ops.h"

#include <cstring>

#include "common/anchor.h"
#include "common/symbols.h"

namespace anchorkit::cpu {
namespace {

void clear_from(const Grid& grid, int first_row) {
  for (int row = first_row; row < grid.rows; ++row) {
    std::memset(row_of(grid, row).data, 0, bytes_of(grid.format, grid.columns));
  }
}

// Cuts one head of one sentence out of the whole batch's grids.
struct HeadCutter {
  const Sentences& sentences;
  int sentence, head, size;

  Grid cut(const Grid& grid, const int64_t* offsets, int place) const {
    const Grid rows = rows_of(grid, offsets[sentence], offsets[sentence + 1]);
    return columns_of(rows, place * size, (place + 1) * size);
  }
  Grid operator()(const Grid& query) const { return cut(query, sentences.query_offsets, head); }
  Head operator()(const Grid& query, const Grid& key_value) const {
    return {(*this)(query), cut(key_value, sentences.key_offsets, head),
            cut(key_value, sentences.key_offsets, sentences.heads + head)};
  }
};

// Calls work(cutter, scratch) for each head of each sentence.
template <class Work>
void for_heads(Team& team, const Sentences& sentences, int width, const Work& work) {
  const int size = width / sentences.heads;
  team.for_each(sentences.count * sentences.heads, sentences.heads, [&](int item, int) {
    const int n = item / sentences.heads;
    const auto padded = [&](const int64_t* offsets) {
      return round_up(offsets[n + 1] - offsets[n], kAttentionPadding);
    };
    const size_t queries = padded(sentences.query_offsets), keys = padded(sentences.key_offsets);
    thread_local Buffer<float> scratch;
    work(HeadCutter{sentences, n, item % sentences.heads, size},
         scratch.reserve(2 * keys * (queries + size) + 4 * queries * size + 1));
  });
}

}  // namespace

void attend(const Machine& machine, const Sentences& sentences, const Grid& query,
            const Grid& key_value, const Grid& output) {
  for_heads(machine.team, sentences, query.columns, [&](const HeadCutter& cut, float* scratch) {
    machine.kernels().attend(cut(query, key_value), sentences.causal, cut(output), scratch);
  });
  clear_from(output, sentences.query_offsets[sentences.count]);
}

void attend_backward(const Machine& machine, const Sentences& sentences, const Grid& query,
                     const Grid& key_value, const Grid& gradient, const Grid& query_gradient,
                     const Grid& key_value_gradient) {
  for_heads(machine.team, sentences, query.columns, [&](const HeadCutter& cut, float* scratch) {
    machine.kernels().attend_backward(cut(query, key_value), sentences.causal, cut(gradient),
                                      cut(query_gradient, key_value_gradient), scratch);
  });
  clear_from(query_gradient, sentences.query_offsets[sentences.count]);
  clear_from(key_value_gradient, sentences.key_offsets[sentences.count]);
}

void cross_entropy(const Machine& machine, const Grid& logits, const int64_t* labels,
                   float smoothing, float* losses, float* log_sums) {
  machine.team.for_each(logits.rows, kRowsInTask, [&](int row, int) {
    losses[row] = log_sums[row] = 0;
    if (labels[row] == kPad) return;
    losses[row] = machine.kernels().cross_entropy(row_of(logits, row), labels[row], smoothing,
                                                  &log_sums[row]);
  });
}

void cross_entropy_backward(const Machine& machine, const Grid& logits, const int64_t* labels,
                            float smoothing, const float* log_sums, float scale) {
  machine.team.for_each(logits.rows, kRowsInTask, [&](int row, int) {
    if (labels[row] == kPad) return clear_from(row_of(logits, row), 0);
    machine.kernels().cross_entropy_backward(row_of(logits, row), labels[row], smoothing,
                                             log_sums[row], scale);
  });
}

void dropout(const Machine& machine, const Grid& x, const Grid& residual, float rate, uint64_t seed,
             const Grid& output) {
  machine.team.for_each(x.rows, kRowsInTask, [&](int row, int) {
    const uint64_t key = anchor::mix(anchor::mix(seed) + row);
    machine.kernels().dropout(row_of(x, row), row_of(residual, row), rate, key,
                              row_of(output, row));
  });
}

}  // namespace anchorkit::cpu
