// A general matrix product on the decoder's kernel. Both factors are packed afresh, a part at a
// time, since weights change with every update.
#include "cpu/training/ops.h"

namespace anchorkit::cpu {
namespace {

constexpr int kSquare = 16;              // Packing pads lines and words to a multiple of this.
constexpr int kPartWords = 512;          // Of depth at a time, so that an input block stays in L2.
constexpr size_t kPartBytes = 2u << 20;  // Of panels at a time, so that they stay in L3.

Factor lines_of(const Factor& f, int begin, int end) {
  end = std::min(end, lines(f));
  return {(f.by_columns ? columns_of : rows_of)(f.grid, begin, end), f.by_columns};
}

Factor depths_of(const Factor& f, int begin, int end) {
  return {lines_of({f.grid, !f.by_columns}, begin, end).grid, f.by_columns};
}

// All threads pack the right factor, and then each takes blocks of the left one through it.
void multiply_part(const Machine& machine, Format format, const Factor& left, const Factor& right,
                   const float* bias, Epilogue epilogue, const Grid& output, float* sums) {
  const DecodingKernels& decoding = kernels<DecodingKernels>(machine.isa);
  const int width = decoding.panel_width, count = divide_up(output.columns, width);
  const int words = round_up(divide_up(depth(left), int(format)), kSquare);
  const size_t panel_bytes = size_t(4) * words * width;
  thread_local Buffer<char> panel_memory;
  char* const panels = panel_memory.reserve(count * panel_bytes);
  machine.team.for_each(count, 1, [&](int n, int) {
    const Factor part = lines_of(right, std::min(n * width, lines(right)), (n + 1) * width);
    machine.kernels().pack_panel(format, part, words, width, panels + n * panel_bytes);
  });

  std::vector<float> padded_bias(count * width);
  if (bias) std::copy_n(bias, lines(right), padded_bias.begin());
  const int squares = divide_up(output.rows, kSquare),
            fewest = divide_up(squares, kMaxRows / kSquare);
  const int blocks = std::min<int>(squares, round_up(fewest, machine.team.size()));
  machine.team.for_tasks(blocks, [&](int block, int) {
    const int begin = Team::share(squares, block, blocks) * kSquare;
    const Factor part = lines_of(left, begin, Team::share(squares, block + 1, blocks) * kSquare);
    thread_local Buffer<char> input;
    input.reserve(size_t(kMaxRows) * (4 * words + kRowTrailer));
    float part_sums[kMaxRows];
    machine.kernels().pack_input(format, part, words, input.data(), sums ? part_sums : nullptr);
    for (int i = 0; sums && i < lines(part); ++i) sums[begin + i] += part_sums[i];
    decoding.multiply({format, input.data(), panels, padded_bias.data(), lines(part),
                       output.columns, words * int(format), epilogue, output.format,
                       output.data + begin * output.stride, output.stride});
  });
}

}  // namespace

void multiply(const Machine& machine, Format format, const Factor& left, const Factor& right,
              const float* bias, const Grid& output, float* sums, Epilogue epilogue) {
  if (sums) std::fill_n(sums, lines(left), 0);
  const bool adds_up = output.format == Format::fp32 && epilogue == Epilogue::store;
  const int depth_parts = adds_up ? divide_up(depth(left), kPartWords * int(format)) : 1;
  const int depth_step = round_up(divide_up(depth(left), depth_parts), 2 * kSquare);
  const int column_step = round_up(kPartBytes * int(format) / 4 / depth_step + 1, 2 * kColumnUnit);
  for (int k = 0; k < depth(left); k += depth_step) {
    for (int j = 0; j < output.columns; j += column_step) {
      const int end = std::min(j + column_step, output.columns);
      multiply_part(machine, format, depths_of(left, k, k + depth_step),
                    depths_of(lines_of(right, j, end), k, k + depth_step),
                    bias && k == 0 ? bias + j : nullptr, k == 0 ? epilogue : Epilogue::add,
                    columns_of(output, j, end), j == 0 ? sums : nullptr);
    }
  }
}

void linear_backward(const Machine& machine, const Grid& gradient, const Grid& x,
                     const Grid& weight, const Grid& for_x, const Grid& for_weight,
                     float* for_bias) {
  multiply(machine, gradient.format, {gradient, true}, {x, true}, nullptr, for_weight, for_bias);
  multiply(machine, gradient.format, {gradient, false}, {weight, true}, nullptr, for_x, nullptr);
}

}  // namespace anchorkit::cpu
