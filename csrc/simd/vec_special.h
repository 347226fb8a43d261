// More float32 functions on vectors, under the conventions of simd/vec_math.h. Subnormal arguments
// count at their value.
#pragma once

#include "simd/vec_math.h"

namespace tfcore::simd::TFCORE_ISA {

inline constexpr float kInfinity = __builtin_inff();

// Correctly rounded.
TFCORE_INLINE VecF Sqrt(VecF x) {
#if defined(TFCORE_ISA_AVX512)
  return _mm512_maskz_sqrt_ps(0xFFFF, x);
#elif defined(TFCORE_ISA_AVX2)
  return _mm256_sqrt_ps(x);
#else
  return VecF{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
              __builtin_sqrtf(x[3])};
#endif
}

// To the nearest integer, with ties to even.
TFCORE_INLINE VecF Rint(VecF x) {
  constexpr float kNoFraction = 0x1p23f;  // From here up, every float is an integer.
  const VecF size = Abs(x);
  return size < kNoFraction ? CopySign((size + kNoFraction) - kNoFraction, x) : x;
}

TFCORE_INLINE VecF Floor(VecF x) {
  const VecF nearest = Rint(x);
  return nearest > x ? nearest - 1.0f : nearest;
}

// Within 1 ULP.
TFCORE_INLINE VecF Log(VecF x) {
  constexpr int32_t kSqrtHalfBits = 0x3f3504f3;
  // x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const VecI subnormal = x < 0x1p-126f;
  const VecI bits = BitCast<VecI>(subnormal ? x * 0x1p23f : x) - kSqrtHalfBits;
  const VecF n = ConvertLanes<VecF>((bits >> 23) - (subnormal & 23));
  const VecF f = BitCast<VecF>((bits & 0x7fffff) + kSqrtHalfBits) - 1.0f;
  const VecF series = Polynomial(f, -0.0763442963f, 0.127615497f, -0.131601945f, 0.142017618f,
                                 -0.166233569f, 0.200012267f, -0.250008225f, 0.333333313f, -0.5f);
  // ln 2 comes in two parts, so that the product with the larger is exact.
  const VecF small_terms = Fma(series, f * f, n * 0x1.7f7d1cp-20f);
  const VecF result = Fma(n, Splat(0x1.62e4p-1f), f + small_terms);
  const VecF not_positive = x == 0.0f ? Splat(-kInfinity) : Splat(__builtin_nanf(""));
  return x > 0.0f ? (x < kInfinity ? result : x) : not_positive;
}

// Within 2 ULP.
TFCORE_INLINE VecF Log1p(VecF x) {
  const VecF rounded = x + 1.0f;
  const VecF lost = (x - (rounded - 1.0f)) / rounded;
  const VecF result = Log(rounded) + (IsNan(lost) ? VecF{} : lost);
  return rounded == 1.0f ? x : result;
}

// Within 2.5 ULP.
TFCORE_INLINE VecF Expm1(VecF x) {
  const VecF taylor = Polynomial(x, 1.0f / 362880, 1.0f / 40320, 1.0f / 5040, 1.0f / 720,
                                 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f);
  return CopySign(Abs(x) < 0.7f ? Fma(taylor * x, x, x) : Exp(x) - 1.0f, x);
}

// sin(x + kQuarters pi/2), for x >= 0.
template <int kQuarters>
TFCORE_INLINE VecF ShiftedSin(VecF x) {
  constexpr float kLargest = 0x1p18f;  // Beyond it, the C library reduces the argument.
  // x = n pi/2 + r. Near a multiple of pi/2 most digits cancel, so this takes doubles.
  typedef double Wide
      __attribute__((vector_size(2 * kVectorBytes)));  // NOLINT(modernize-use-using)
  const VecF moderate = x < kLargest ? x : VecF{};
  const VecI n = ConvertLanes<VecI>(Fma(moderate, Splat(0.636619772f), Splat(0.5f)));
  const Wide turns = __builtin_convertvector(n, Wide);
  const Wide rest = (__builtin_convertvector(moderate, Wide) - turns * 0x1.921fb544p0) -
                    turns * 0x1.0b4611a626331p-34;
  const VecF r = __builtin_convertvector(rest, VecF), square = r * r;
  const VecF odd = Polynomial(square, 1.0f / 362880, -1.0f / 5040, 1.0f / 120, -1.0f / 6);
  const VecF cosine =
      Polynomial(square, -1.0f / 3628800, 1.0f / 40320, -1.0f / 720, 1.0f / 24, -0.5f, 1.0f);
  const VecI quadrant = n + kQuarters;
  const VecF size = (quadrant & 1) != 0 ? cosine : Fma(odd * square, r, r);
  VecF result = (quadrant & 2) != 0 ? -size : size;
  if (AnyLane(moderate != x)) [[unlikely]] {
    for (int i = 0; i < kLanes<float>; ++i) {
      if (moderate[i] != x[i]) result[i] = kQuarters ? __builtin_cosf(x[i]) : __builtin_sinf(x[i]);
    }
  }
  return result;
}

// Both are within 2 ULP.
TFCORE_INLINE VecF Sin(VecF x) {
  return BitCast<VecF>(BitCast<VecI>(ShiftedSin<0>(Abs(x))) ^ SignBit(x));
}
TFCORE_INLINE VecF Cos(VecF x) { return ShiftedSin<1>(Abs(x)); }

// erfc(x) exp(x^2), for x in [0, 10.1].
TFCORE_INLINE VecF ScaledErfc(VecF x) {
  const VecF t = 2.0f / (x + 2.0f);
  return t * Polynomial(t - 0.5f, 0.0119822491f, -0.0677318424f, 0.0464867689f, 0.0973734781f,
                        -0.102963395f, -0.172022521f, 0.145743608f, 0.558943033f, 0.687160909f,
                        0.510791361f);
}

// Within 2 ULP.
TFCORE_INLINE VecF Erf(VecF x) {
  const VecF size = AtMost(Abs(x), Splat(4.0f));
  const VecF square = size * size;
  const VecF series = Polynomial(square, 7.85402663e-05f, -0.000801024784f, 0.00518833473f,
                                 -0.0268538166f, 0.112835854f, -0.37612626f, 0.128379166f);
  const VecF elsewhere = Fma(-Exp(-square), ScaledErfc(size), Splat(1.0f));
  return CopySign(size < 1.0f ? Fma(series, size, size) : elsewhere, x);
}

// Within 7 ULP. Results that would be subnormal (x > 9.1945) are 0, as with Exp.
TFCORE_INLINE VecF Erfc(VecF x) {
  constexpr float kHighest = 9.194549f;
  const VecF size = AtMost(Abs(x), Splat(kHighest));
  // exp magnifies the rounding error of the square, so recover that error from an exact product.
  const VecF square = size * size;
  const VecF head = BitCast<VecF>(BitCast<VecI>(size) & ~0xfff);
  const VecF lost = Fma(size - head, size + head, head * head - square);
  const VecF scaled = ScaledErfc(size);
  const VecF tail = Exp(-square) * Fma(-lost, scaled, scaled);
  return x < 0.0f ? 2.0f - tail : (x > kHighest ? VecF{} : tail);
}

}  // namespace tfcore::simd::TFCORE_ISA
