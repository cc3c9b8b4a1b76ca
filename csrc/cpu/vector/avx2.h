// AVX2 with FMA, and with or without VNNI. portable.h says what each name means.
#pragma once

#include <immintrin.h>

namespace anchorkit::cpu::ANCHORKIT_ISA {

constexpr int kLanes = 8, kRegisters = 16;
#include "cpu/vector/types.h"

inline Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
inline Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline unsigned at_least(Floats a, Floats b) { return _mm256_movemask_ps((Floats)(a >= b)); }

inline Floats zip_low(Floats a, Floats b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}

inline Floats zip_high(Floats a, Floats b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

inline Words widen(Halves x) { return (Words)_mm256_cvtepu16_epi32((__m128i)x); }

inline Halves to_halves(Words x) {
  const __m256i all = (__m256i)(x & 0xffff);
  return (Halves)_mm_packus_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
}

inline Bytes to_bytes(Ints x) {
  const __m128i halves = (__m128i)to_halves((Words)x & 0xff);
  return (Bytes)_mm_cvtsi128_si64(_mm_packus_epi16(halves, halves));
}

#ifdef __AVXVNNI__
constexpr int kLowestByte = 0, kHighestByte = 255;
constexpr bool kNativeInt8 = true;

inline Ints dot_int8(Words x, Words weights, Ints sum) {
  return (Ints)_mm256_dpbusd_avx_epi32((__m256i)sum, (__m256i)x, (__m256i)weights);
}
#else
constexpr int kLowestByte = 0, kHighestByte = 127;  // Any higher, and maddubs could saturate.
constexpr bool kNativeInt8 = false;

inline Ints dot_int8(Words x, Words weights, Ints sum) {
  const __m256i pairs = _mm256_maddubs_epi16((__m256i)x, (__m256i)weights);
  return sum + (Ints)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}
#endif

}  // namespace anchorkit::cpu::ANCHORKIT_ISA
