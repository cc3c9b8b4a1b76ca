// The vector layer that kernels are written over. Only for *.simd.cpp: see isa.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/isa.h"

#if defined(__AVX512VNNI__)
#include "cpu/vector/avx512.h"
#elif defined(__AVX2__) && defined(__FMA__)
#include "cpu/vector/avx2.h"
#elif defined(__ARM_FEATURE_DOTPROD)
#include "cpu/vector/neon.h"
#else
#include "cpu/vector/portable.h"
#endif

namespace anchorkit::cpu::ANCHORKIT_ISA {

constexpr Isa kIsa = Isa::ANCHORKIT_ISA;
constexpr float kInfinity = __builtin_inff();

inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline Floats splat(float x) { return x - Floats{}; }
inline Floats abs(Floats x) { return (Floats)((Words)x & 0x7fffffff); }
inline Floats to_floats(Ints x) { return __builtin_convertvector(x, Floats); }

template <class Combine>
inline float reduce(Floats x, Combine combine) {
  for (int n = kLanes; n > 1; n /= 2) x = combine(zip_low(x, x), zip_high(x, x));
  return x[0];
}

inline float sum(Floats x) {
  return reduce(x, [](Floats a, Floats b) { return a + b; });
}
inline float highest(Floats x) {
  return reduce(x, [](Floats a, Floats b) { return max(a, b); });
}
inline float lowest(Floats x) {
  return reduce(x, [](Floats a, Floats b) { return min(a, b); });
}

// Lane i is the sum of rows[i]. It overwrites the rows.
inline Floats sums(Floats (&rows)[kLanes]) {
#pragma GCC unroll 4
  for (int n = kLanes / 2; n > 0; n /= 2) {
#pragma GCC unroll 8
    for (int i = 0; i < n; ++i) {
      rows[i] = zip_low(rows[i], rows[i + n]) + zip_high(rows[i], rows[i + n]);
    }
  }
  return rows[0];
}

inline void transpose(Floats (&rows)[kLanes]) {
#pragma GCC unroll 4
  for (int n = kLanes; n > 1; n /= 2) {
    Floats zipped[kLanes];
    for (int i = 0; i < kLanes / 2; ++i) {
      zipped[2 * i] = zip_low(rows[i], rows[i + kLanes / 2]);
      zipped[2 * i + 1] = zip_high(rows[i], rows[i + kLanes / 2]);
    }
    for (int i = 0; i < kLanes; ++i) rows[i] = zipped[i];
  }
}

// The nearest integer, for |x| < 2^22. Adding 1.5 * 2^23 leaves it in the low bits.
inline Ints round(Floats x) { return (Ints)((Words)(x + 0x1.8p23f) - 0x4b400000); }

// Good to about 2e-7 of its value, for x < 88. It is 0 below -87.
inline Floats exp(Floats x) {
  const Floats clamped = max(splat(-87), x);
  const Ints power = round(clamped * 1.44269504f);
  const Floats n = to_floats(power);
  const Floats r = fma(n, splat(2.12194440e-4f), fma(n, splat(-0.693359375f), clamped));
  constexpr float kTaylor[] = {1 / 720.f, 1 / 120.f, 1 / 24.f, 1 / 6.f, 0.5f, 1, 1};
  Floats series = splat(1 / 5040.f);
  for (float term : kTaylor) series = fma(series, r, splat(term));
  return x < -87 ? Floats{} : series * (Floats)(((Words)power + 127) << 23);
}

// bf16 is stored as uint16_t. These overloads let one template serve both types.
inline Floats load_floats(const float* from) { return load(from); }
inline Floats load_floats(const uint16_t* from) {
  return (Floats)(widen(load<Halves>(from)) << 16);
}
inline void store_floats(float* to, Floats x) { store(to, x); }

// dot_bf16 adds the products of each lane's two bf16 values to `sum`.
#ifdef __AVX512BF16__
constexpr bool kNativeBf16 = true;

inline void store_floats(uint16_t* to, Floats x) { store(to, _mm512_cvtneps_pbh(x)); }

inline Floats dot_bf16(Words a, Words b, Floats sum) {
  return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b);
}
#else
constexpr bool kNativeBf16 = false;

inline void store_floats(uint16_t* to, Floats x) {
  const Words bits = (Words)x, nearest_even = bits + 0x7fff + ((bits >> 16) & 1);
  store(to, to_halves((x == x ? nearest_even : bits | 0x400000) >> 16));
}

inline Floats dot_bf16(Words a, Words b, Floats sum) {
  sum = fma((Floats)(a << 16), (Floats)(b << 16), sum);
  return fma((Floats)(a & 0xffff0000), (Floats)(b & 0xffff0000), sum);
}
#endif

}  // namespace anchorkit::cpu::ANCHORKIT_ISA
