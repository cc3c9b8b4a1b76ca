// Reads and writes a Grid as floats, whatever its format.
#pragma once

#include "cpu/training/kernels.h"
#include "cpu/vector.h"

namespace anchorkit::cpu::ANCHORKIT_ISA {
namespace {

inline int number_bytes(const Grid& grid) { return grid.format == Format::bf16 ? 2 : 4; }

inline char* address(const Grid& grid, int row, int column) {
  return grid.data + row * grid.stride + size_t(column) * number_bytes(grid);
}

inline Floats read(const Grid& grid, int row, int column) {
  const char* const from = address(grid, row, column);
  return grid.format == Format::bf16 ? load_floats((const uint16_t*)from) : load(from);
}

inline void write(const Grid& grid, int row, int column, Floats x) {
  char* const to = address(grid, row, column);
  grid.format == Format::bf16 ? store_floats((uint16_t*)to, x) : store(to, x);
}

inline Ints lane_numbers() {
  Ints numbers;
  for (int i = 0; i < kLanes; ++i) numbers[i] = i;
  return numbers;
}

// Like `read`, but anything past the grid's edges is zero.
inline Floats read_padded(const Grid& grid, int row, int column) {
  if (row >= grid.rows || column >= grid.columns) return Floats{};
  if (column + kLanes <= grid.columns) return read(grid, row, column);
  char rest[sizeof(Floats)] = {};
  __builtin_memcpy(rest, address(grid, row, column), (grid.columns - column) * number_bytes(grid));
  return read({grid.format, 1, kLanes, 0, rest}, 0, 0);
}

// Like `write`, but it stops at the end of the row.
inline void write_clipped(const Grid& grid, int row, int column, Floats x) {
  if (column + kLanes <= grid.columns) return write(grid, row, column, x);
  char rest[sizeof(Floats)];
  write({grid.format, 1, kLanes, 0, rest}, 0, 0, x);
  __builtin_memcpy(address(grid, row, column), rest, (grid.columns - column) * number_bytes(grid));
}

}  // namespace
}  // namespace anchorkit::cpu::ANCHORKIT_ISA
