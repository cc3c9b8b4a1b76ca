// What an instruction set must provide, in code that compiles for any processor.
#pragma once

namespace anchorkit::cpu::ANCHORKIT_ISA {

constexpr int kLanes = 4, kRegisters = 16;
constexpr int kLowestByte = -128, kHighestByte = 127;  // The range of x in dot_int8.
constexpr bool kNativeInt8 = false;                    // Whether dot_int8 is one instruction.
#include "cpu/vector/types.h"

inline Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }

// A NaN in `b` comes through.
inline Floats max(Floats a, Floats b) { return a > b ? a : b; }
inline Floats min(Floats a, Floats b) { return a < b ? a : b; }

// Bit i says whether a[i] >= b[i].
inline unsigned at_least(Floats a, Floats b) {
  const Ints bits = (a >= b) & Ints{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
}

// Interleave the low or the high halves.
inline Floats zip_low(Floats a, Floats b) { return Floats{a[0], b[0], a[1], b[1]}; }
inline Floats zip_high(Floats a, Floats b) { return Floats{a[2], b[2], a[3], b[3]}; }

// Change the size of each lane, keeping its low bits.
inline Words widen(Halves x) { return __builtin_convertvector(x, Words); }
inline Halves to_halves(Words x) { return __builtin_convertvector(x, Halves); }
inline Bytes to_bytes(Ints x) { return __builtin_convertvector(x, Bytes); }

// Adds the products of each lane's four bytes to `sum`. Weights are -127 to 127.
inline Ints dot_int8(Words x, Words weights, Ints sum) {
  typedef int16_t Shorts __attribute__((vector_size(4 * kLanes)));
  const auto odd = [](Words bytes) { return (Shorts)bytes >> 8; };
  const Words pairs = (Words)(odd(x) * odd(weights) + odd(x << 8) * odd(weights << 8));
  return sum + ((Ints)pairs >> 16) + ((Ints)(pairs << 16) >> 16);
}

}  // namespace anchorkit::cpu::ANCHORKIT_ISA
