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

inline constexpr float kLowestExpArgument = -87.33654f;

// exp(x) as mantissa * 2^power, for x from kLowestExpArgument to 89.
struct ExpParts {
  TFCORE_INLINE explicit ExpParts(VecF x) {
    constexpr float kRounder = 0x1.8p23f + 127;  // Adding it leaves an exponent in the low bits.
    // x = n ln 2 + r, with ln 2 in two parts so that the first product is exact.
    const VecF shifted = Fma(x, Splat(0x1.715476p0f), Splat(kRounder));
    power = shifted - kRounder;
    exponent = BitCast<VecI>(shifted);
    const VecF r = Fma(power, Splat(-0x1.7f7d1cp-20f), Fma(power, Splat(-0x1.62e4p-1f), x));
    mantissa = Polynomial(r, 1.381443104e-03f, 8.368796892e-03f, 4.166839584e-02f, 1.666651997e-01f,
                          4.999999340e-01f, 1.0f, 1.0f);
  }

  // 2^power, if x is below 88.
  TFCORE_INLINE VecF Scale() const { return BitCast<VecF>(exponent << 23); }

  VecF mantissa, power;
  VecI exponent;  // power + 127 in its low 9 bits
};

// Within 1.5 ULP. Results that would be subnormal (x < -87.3365) are 0, as in TensorFlow: making
// one costs the CPU a hundred cycles, and a masked softmax is full of them.
TFCORE_INLINE VecF Exp(VecF x) {
  const ExpParts parts(AtMost(AtLeast(x, Splat(kLowestExpArgument)), Splat(89.0f)));
#if defined(TFCORE_ISA_AVX512)
  const __mmask16 is_normal = _mm512_cmp_ps_mask(x, Splat(kLowestExpArgument), _CMP_NLT_UQ);
  return _mm512_maskz_scalef_ps(is_normal, parts.mantissa, parts.power);
#else
  // 2^128 is not a float, so scale in two steps.
  const VecI both = (parts.exponent & 511) + 127, half = both >> 1;
  const VecF result =
      parts.mantissa * BitCast<VecF>(half << 23) * BitCast<VecF>((both - half) << 23);
  return x < kLowestExpArgument ? VecF{} : result;
#endif
}

// Within 2 ULP.
TFCORE_INLINE VecF Tanh(VecF x) {
  const VecF size = AtMost(Abs(x), Splat(10.0f));
  const VecF square = size * size;
  const VecF series = Polynomial(square, -5.704978373e-03f, 2.063907874e-02f, -5.373971216e-02f,
                                 1.333144216e-01f, -3.333328194e-01f);
  const VecF near_zero = Fma(series * square, size, size);
  const ExpParts large(size + size);
  const VecF elsewhere = 1.0f - 2.0f / Fma(large.mantissa, large.Scale(), Splat(1.0f));
  return BitCast<VecF>(BitCast<VecI>(size < 0.625f ? near_zero : elsewhere) | SignBit(x));
}

// Within 3 ULP, and 0 where Exp is.
TFCORE_INLINE VecF Sigmoid(VecF x) {
  const VecF negative = -Abs(x);
  const ExpParts parts(AtLeast(negative, Splat(kLowestExpArgument)));
  const VecF small = negative < kLowestExpArgument ? VecF{} : parts.mantissa * parts.Scale();
  return (x < 0.0f ? small : Splat(1.0f)) / (small + 1.0f);
}

}  // namespace tfcore::simd::TFCORE_ISA
