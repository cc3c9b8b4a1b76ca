// NEON with the dot product of Armv8.2. portable.h says what each name means.
#pragma once

#include <arm_neon.h>

namespace anchorkit::cpu::ANCHORKIT_ISA {

constexpr int kLanes = 4, kRegisters = 32;
constexpr int kLowestByte = -128, kHighestByte = 127;
constexpr bool kNativeInt8 = true;
#include "cpu/vector/types.h"

inline Floats fma(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
inline Floats max(Floats a, Floats b) { return vmaxq_f32(a, b); }
inline Floats min(Floats a, Floats b) { return vminq_f32(a, b); }
inline unsigned at_least(Floats a, Floats b) {
  return vaddvq_u32((Words)(a >= b) & Words{1, 2, 4, 8});
}

inline Floats zip_low(Floats a, Floats b) { return vzip1q_f32(a, b); }
inline Floats zip_high(Floats a, Floats b) { return vzip2q_f32(a, b); }

inline Words widen(Halves x) { return vmovl_u16(x); }
inline Halves to_halves(Words x) { return vmovn_u32(x); }
inline Bytes to_bytes(Ints x) { return __builtin_convertvector(x, Bytes); }

inline Ints dot_int8(Words x, Words weights, Ints sum) {
  return vdotq_s32(sum, (int8x16_t)x, (int8x16_t)weights);
}

}  // namespace anchorkit::cpu::ANCHORKIT_ISA
