// Lays either side of a product out for the decoder's `multiply`, casting it on the way.
// The unit is a square of kLanes lines by kLanes words. A word holds one fp32 or two bf16 numbers.
#pragma once

#include "cpu/training/simd/grid.h"

namespace anchorkit::cpu::ANCHORKIT_ISA {
namespace {

using Square = Floats[kLanes];

inline Words rounded_to_bf16(Floats x) {
  uint16_t halves[kLanes];
  store_floats(halves, x);
  return widen(load<Halves>(halves));
}

// square[i] gets the words of line i. With kWhole, the square lies inside the grid.
template <bool kWhole>
inline void read_rows(Format format, const Grid& grid, int line, int word, Square& square) {
  const auto get = kWhole ? read : read_padded;
  for (int i = 0; i < kLanes; ++i) {
    if (format == Format::fp32) {
      square[i] = get(grid, line + i, word);
    } else if (kWhole && grid.format == Format::bf16) {
      square[i] = load(address(grid, line + i, 2 * word));
    } else {
      store_floats((uint16_t*)&square[i], get(grid, line + i, 2 * word));
      store_floats((uint16_t*)&square[i] + kLanes, get(grid, line + i, 2 * word + kLanes));
    }
  }
}

// square[i] gets word i of the lines. Returns each line's sum.
template <bool kWhole>
inline Floats read_columns(Format format, const Grid& grid, int line, int word, Square& square) {
  const auto get = kWhole ? read : read_padded;
  Floats sums{};
  for (int i = 0; i < kLanes; ++i) {
    if (format == Format::fp32) {
      sums += square[i] = get(grid, word + i, line);
      continue;
    }
    const Floats low = get(grid, 2 * (word + i), line), high = get(grid, 2 * (word + i) + 1, line);
    sums += low + high;
    square[i] =
        (Floats)(grid.format == Format::bf16 ? (Words)low >> 16 | (Words)high
                                             : rounded_to_bf16(low) | rounded_to_bf16(high) << 16);
  }
  return sums;
}

// Writes a square to rows `stride` bytes apart. Each row is a line, or with `by_words` a word.
inline Floats copy_square(Format format, const Factor& factor, int line, int word, bool by_words,
                          char* to, size_t stride) {
  const Grid& grid = factor.grid;
  const int depth = (word + kLanes) * int(format);
  Square square;
  Floats sums{};
  if (factor.by_columns) {
    const bool whole = line + kLanes <= grid.columns && depth <= grid.rows;
    sums = whole ? read_columns<true>(format, grid, line, word, square)
                 : read_columns<false>(format, grid, line, word, square);
  } else if (line + kLanes <= grid.rows && depth <= grid.columns) {
    read_rows<true>(format, grid, line, word, square);
  } else {
    read_rows<false>(format, grid, line, word, square);
  }
  if (factor.by_columns != by_words) transpose(square);
  for (int i = 0; i < kLanes; ++i) store(to + i * stride, square[i]);
  return sums;
}

// Calls visit(line, word) for each square, in the order that the grid has in memory.
template <class Visit>
inline void for_squares(const Factor& factor, int lines, int words, const Visit& visit) {
  const int outer = factor.by_columns ? words : lines, inner = factor.by_columns ? lines : words;
  for (int i = 0; i < outer; i += kLanes) {
    for (int j = 0; j < inner; j += kLanes) {
      visit(factor.by_columns ? j : i, factor.by_columns ? i : j);
    }
  }
}

void pack_input(Format format, Factor factor, int words, char* input, float* sums) {
  const int lines = factor.by_columns ? factor.grid.columns : factor.grid.rows;
  const size_t stride = 4 * words + kRowTrailer;
  for_squares(factor, lines, words, [&](int line, int word) {
    char* const to = input + line * stride + 4 * word;
    const Floats part = copy_square(format, factor, line, word, false, to, stride);
    if (sums) store(sums + line, word ? load(sums + line) + part : part);
  });
}

void pack_panel(Format format, Factor factor, int words, int panel_width, char* panel) {
  const size_t stride = 4 * panel_width;
  for_squares(factor, panel_width, words, [&](int line, int word) {
    copy_square(format, factor, line, word, true, panel + word * stride + 4 * line, stride);
  });
}

}  // namespace
}  // namespace anchorkit::cpu::ANCHORKIT_ISA
