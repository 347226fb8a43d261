// Float32 exp, tanh and sigmoid on vectors. NaN gives NaN, and infinities give the limits.
//
// The polynomials are minimax fits for relative error. The bounds, in units in the last place
// (ULP), hold on every instruction set.
#pragma once

#include "simd/vec.h"

namespace tfcore::simd::TFCORE_ISA {

// Horner's rule, with the highest coefficient first.
template <typename V, typename... Rest>
TFCORE_INLINE V Polynomial(V x, Lane<V> highest, Rest... rest) {
  V sum = Splat(highest);
  ((sum = Fma(sum, x, Splat<Lane<V>>(rest))), ...);
  return sum;
}

// Within 1.5 ULP. Results that would be subnormal (x < -87.3365) are 0, as in TensorFlow: making
// one costs the CPU a hundred cycles, and a masked softmax is full of them.
TFCORE_INLINE VecF Exp(VecF x) {
  constexpr float kLowest = -87.33654f;
  constexpr float kRounder = 0x1.8p23f;  // Adding it leaves the nearest integer in the low bits.
  const VecF clamped = AtMost(AtLeast(x, Splat(kLowest)), Splat(89.0f));
  // x = n ln 2 + r, with ln 2 in two parts so that the first product is exact.
  const VecF shifted = Fma(clamped, Splat(0x1.715476p0f), Splat(kRounder));
  const VecF n = shifted - kRounder;
  const VecF r = Fma(n, Splat(-0x1.7f7d1cp-20f), Fma(n, Splat(-0x1.62e4p-1f), clamped));
  const VecF mantissa = Polynomial(r, 1.381443104e-03f, 8.368796892e-03f, 4.166839584e-02f,
                                   1.666651997e-01f, 4.999999340e-01f, 1.0f, 1.0f);
#if defined(TFCORE_ISA_AVX512)
  return _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x, Splat(kLowest), _CMP_NLT_UQ), mantissa, n);
#else
  // 2^128 is not a float, so scale in two steps.
  const VecI power = BitCast<VecI>(shifted) - BitCast<VecI>(Splat(kRounder));
  const VecI half = power >> 1;
  const VecF result =
      mantissa * BitCast<VecF>((half + 127) << 23) * BitCast<VecF>((power - half + 127) << 23);
  return x < kLowest ? VecF{} : result;
#endif
}

// Within 2 ULP.
TFCORE_INLINE VecF Tanh(VecF x) {
  const VecF size = AtMost(Abs(x), Splat(10.0f));
  const VecF square = size * size;
  const VecF series = Polynomial(square, -5.704978373e-03f, 2.063907874e-02f, -5.373971216e-02f,
                                 1.333144216e-01f, -3.333328194e-01f);
  const VecF near_zero = Fma(series * square, size, size);
  const VecF elsewhere = 1.0f - 2.0f / (Exp(size + size) + 1.0f);
  return CopySign(size < 0.625f ? near_zero : elsewhere, x);
}

// Within 3 ULP, and 0 where Exp is.
TFCORE_INLINE VecF Sigmoid(VecF x) {
  const VecF small = Exp(-Abs(x));
  return (x < 0.0f ? small : Splat(1.0f)) / (small + 1.0f);
}

}  // namespace tfcore::simd::TFCORE_ISA
