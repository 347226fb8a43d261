// Sums that live in registers: building them up, and writing them to an Output.
#pragma once

#include "simd/gemm.h"
#include "simd/vec.h"

namespace tfcore::simd::TFCORE_ISA {

// sum += a * b, in the order written and in the sum's own register. Left to itself, GCC interleaves
// unrolled steps and moves sums about until the registers overflow.
template <typename V>
TFCORE_INLINE void AddProduct(V& sum, V a, V b) {
  V result = sum;
#if defined(TFCORE_ISA_AVX512) || defined(TFCORE_ISA_AVX2)
  if constexpr (std::is_same_v<V, VecF>) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(result) : "v"(a), "v"(b));
  } else {
    asm volatile("vfmadd231pd %2, %1, %0" : "+v"(result) : "v"(a), "v"(b));
  }
#else
  result = Fma(a, b, result);
#endif
  sum = result;
}

// The activations that only clamp, which cost next to nothing in registers.
template <typename T>
class Clamp {
 public:
  TFCORE_INLINE explicit Clamp(FusedActivation activation)
      : low_(Splat<T>(Covers(activation) ? 0 : -kInfinity)),
        high_(Splat<T>(activation.kind == FusedActivation::kRelu6 ? 6 : kInfinity)) {}

  TFCORE_INLINE static bool Covers(FusedActivation activation) {
    return activation.kind == FusedActivation::kRelu || activation.kind == FusedActivation::kRelu6;
  }
  TFCORE_INLINE Vec<T> operator()(Vec<T> v) const { return AtMost(AtLeast(v, low_), high_); }

 private:
  static constexpr T kInfinity = __builtin_inff();
  Vec<T> low_;
  Vec<T> high_;
};

// The other activations take a second pass, while the values are still in the cache.
template <typename T>
TFCORE_INLINE void ActivateUnclamped(const Output<T>& out, int64_t rows, int64_t columns) {
  if constexpr (std::is_same_v<T, float>) {
    if (out.activation.kind == FusedActivation::kIdentity || Clamp<T>::Covers(out.activation))
      return;
    kFusedActivationKernels.apply(out.activation, out.data, rows, columns, out.stride);
  }
}

// Writes the first `count` lanes at (row, column). ActivateUnclamped must follow.
template <typename T>
TFCORE_INLINE void WritePartial(const Output<T>& out, int64_t row, int64_t column, Vec<T> sum,
                                int64_t count) {
  const int64_t offset = row * out.stride + column;
  if (out.bias) sum += LoadPartial(out.bias + column, count);
  if (out.residual) sum += LoadPartial(out.residual + offset, count);
  StorePartial(out.data + offset, Clamp<T>(out.activation)(sum), count);
}

template <typename T>
TFCORE_INLINE int64_t LanesLeft(int64_t remaining) {
  return remaining < kLanes<T> ? remaining : kLanes<T>;
}

}  // namespace tfcore::simd::TFCORE_ISA

// For loops with constant bounds over arrays that must stay in registers.
#define TFCORE_UNROLL _Pragma("GCC unroll 32")
