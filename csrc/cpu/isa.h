// Chooses among the builds of a kernel at run time.
//
// A file named *.simd.cpp is compiled once for each instruction set. It writes its kernels over
// vector.h, inside `namespace anchorkit::cpu::ANCHORKIT_ISA`, and hands them out in a struct of
// function pointers by specialising `compiled<Table, kIsa>()`. Other code calls `kernels<Table>`.
//
// The linker keeps one copy of each inline function, and might keep one that this processor can't
// run. So *.simd.cpp must call no template or inline function from outside its own namespace:
// no std::min, std::vector or Team.
#pragma once

#include <string>
#include <vector>

namespace anchorkit::cpu {

enum class Isa { portable, neon, avx2, avx2vnni, avx512, avx512bf16 };

// The names of those that this processor runs, fastest first.
std::vector<std::string> instruction_sets();

// Throws std::invalid_argument unless this processor runs it.
Isa isa_named(const std::string& name);

template <class Table, Isa>
const Table& compiled();

template <class Table>
const Table& kernels([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  if (isa == Isa::avx512bf16) return compiled<Table, Isa::avx512bf16>();
  if (isa == Isa::avx512) return compiled<Table, Isa::avx512>();
  if (isa == Isa::avx2vnni) return compiled<Table, Isa::avx2vnni>();
  if (isa == Isa::avx2) return compiled<Table, Isa::avx2>();
#elif defined(__aarch64__)
  if (isa == Isa::neon) return compiled<Table, Isa::neon>();
#endif
  return compiled<Table, Isa::portable>();
}

}  // namespace anchorkit::cpu
