// AVX-512 with VNNI. portable.h says what each name means.
#pragma once

// GCC 12 warns of the undefined vectors that its own intrinsics pass around.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

namespace anchorkit::cpu::ANCHORKIT_ISA {

constexpr int kLanes = 16, kRegisters = 32;
constexpr int kLowestByte = 0, kHighestByte = 255;
constexpr bool kNativeInt8 = true;
#include "cpu/vector/types.h"

inline Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
inline Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
inline unsigned at_least(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }

inline Floats zip_low(Floats a, Floats b) {
  const Ints order = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
  return _mm512_permutex2var_ps(a, (__m512i)order, b);
}

inline Floats zip_high(Floats a, Floats b) {
  const Ints order = {8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31};
  return _mm512_permutex2var_ps(a, (__m512i)order, b);
}

inline Words widen(Halves x) { return (Words)_mm512_cvtepu16_epi32((__m256i)x); }
inline Halves to_halves(Words x) { return (Halves)_mm512_cvtepi32_epi16((__m512i)x); }
inline Bytes to_bytes(Ints x) { return (Bytes)_mm512_cvtepi32_epi8((__m512i)x); }

inline Ints dot_int8(Words x, Words weights, Ints sum) {
  return (Ints)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)x, (__m512i)weights);
}

}  // namespace anchorkit::cpu::ANCHORKIT_ISA
