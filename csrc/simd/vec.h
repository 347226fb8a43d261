// Vectors as wide as the instruction set's registers, for files in simd/isa/ (see simd/isa.h).
//
// Vec<T> is a compiler vector: arithmetic, bitwise and shift operators work lane by lane and accept
// a scalar on one side, and v[i] is a lane. A comparison gives an integer vector of 0 and -1, and
// `mask ? a : b` selects. The compiler never fuses a * b + c by itself: write Fma.
#pragma once

#ifndef TFCORE_ISA
#error "simd/vec.h is for files in simd/isa/"
#endif

#include <cstdint>
#include <type_traits>
#include <utility>

#if defined(TFCORE_ISA_AVX512) || defined(TFCORE_ISA_AVX2)
#include <immintrin.h>
#elif defined(TFCORE_ISA_NEON)
#include <arm_neon.h>
#endif

#define TFCORE_INLINE [[gnu::always_inline]] inline

namespace tfcore::simd::TFCORE_ISA {

#if defined(TFCORE_ISA_AVX512)
inline constexpr int kVectorBytes = 64;
inline constexpr int kVectorRegisters = 32;
#elif defined(TFCORE_ISA_AVX2)
inline constexpr int kVectorBytes = 32;
inline constexpr int kVectorRegisters = 16;
#elif defined(TFCORE_ISA_NEON)
inline constexpr int kVectorBytes = 16;
inline constexpr int kVectorRegisters = 32;
#else
inline constexpr int kVectorBytes = 16;
inline constexpr int kVectorRegisters = 16;
#endif

template <typename T>
struct VecOf {
  typedef T Type __attribute__((vector_size(kVectorBytes)));  // NOLINT(modernize-use-using)
};
template <typename T>
using Vec = typename VecOf<T>::Type;
using VecF = Vec<float>;
using VecD = Vec<double>;
using VecI = Vec<int32_t>;

template <typename T>
inline constexpr int kLanes = kVectorBytes / sizeof(T);

// The element type of a vector, and the type of its comparisons.
template <typename V>
using Lane = std::remove_cvref_t<decltype(V{}[0])>;
template <typename V>
using Mask = decltype(V{} < V{});

template <typename T>
TFCORE_INLINE Vec<T> Splat(T value) {
  return value - Vec<T>{};  // Unlike addition, this keeps -0 and compiles to a broadcast.
}

// 0, 1, 2, ...
template <typename T>
TFCORE_INLINE Vec<T> Iota() {
  Vec<T> result{};
#pragma GCC unroll 64
  for (int i = 0; i < kLanes<T>; ++i) result[i] = static_cast<T>(i);
  return result;
}

// The same bits as another vector type.
template <typename To, typename From>
TFCORE_INLINE To BitCast(From v) {
  return __builtin_bit_cast(To, v);
}

// The same values in a vector type of as many lanes. Floats truncate towards zero.
template <typename To, typename From>
TFCORE_INLINE To ConvertLanes(From v) {
  return __builtin_convertvector(v, To);
}

// Loads and stores need no alignment.
template <typename T>
TFCORE_INLINE Vec<T> Load(const T* source) {
  Vec<T> v;
  __builtin_memcpy(&v, source, sizeof(v));
  return v;
}

template <typename T>
TFCORE_INLINE void Store(T* target, Vec<T> v) {
  __builtin_memcpy(target, &v, sizeof(v));
}

#if defined(TFCORE_ISA_AVX512)
template <typename T>
TFCORE_INLINE __mmask64 LeadingBytes(int64_t count) {
  return count >= kLanes<T> ? ~uint64_t{0} : (uint64_t{1} << (count * sizeof(T))) - 1;
}
#elif defined(TFCORE_ISA_AVX2)
template <typename T>
TFCORE_INLINE __m256i LeadingWords(int64_t count) {
  return BitCast<__m256i>(Iota<int32_t>() < static_cast<int32_t>(count * sizeof(T) / 4));
}
#endif

// Reads only the first `count` lanes, 0 <= count <= kLanes<T>. The rest are zero.
template <typename T>
TFCORE_INLINE Vec<T> LoadPartial(const T* source, int64_t count) {
#if defined(TFCORE_ISA_AVX512)
  if constexpr (sizeof(T) == 4) {
    return BitCast<Vec<T>>(_mm512_maskz_loadu_epi32((1U << count) - 1, source));
  } else {
    return BitCast<Vec<T>>(_mm512_maskz_loadu_epi8(LeadingBytes<T>(count), source));
  }
#else
#if defined(TFCORE_ISA_AVX2)
  if constexpr (sizeof(T) >= 4) {
    const auto* words = reinterpret_cast<const float*>(source);
    return BitCast<Vec<T>>(_mm256_maskload_ps(words, LeadingWords<T>(count)));
  }
#endif
  Vec<T> v{};
  for (int i = 0; i < kLanes<T>; ++i) {
    if (i < count) v[i] = source[i];
  }
  return v;
#endif
}

// As above, with `fill` in the other lanes.
template <typename T>
TFCORE_INLINE Vec<T> LoadPartial(const T* source, int64_t count, T fill) {
  return Iota<T>() < static_cast<T>(count) ? LoadPartial(source, count) : Splat(fill);
}

// Writes only the first `count` lanes, 0 <= count <= kLanes<T>.
template <typename T>
TFCORE_INLINE void StorePartial(T* target, Vec<T> v, int64_t count) {
#if defined(TFCORE_ISA_AVX512)
  if constexpr (sizeof(T) == 4) {
    _mm512_mask_storeu_epi32(target, (1U << count) - 1, BitCast<__m512i>(v));
  } else {
    _mm512_mask_storeu_epi8(target, LeadingBytes<T>(count), BitCast<__m512i>(v));
  }
#else
#if defined(TFCORE_ISA_AVX2)
  if constexpr (sizeof(T) >= 4) {
    auto* words = reinterpret_cast<float*>(target);
    return _mm256_maskstore_ps(words, LeadingWords<T>(count), BitCast<__m256>(v));
  }
#endif
  for (int i = 0; i < kLanes<T>; ++i) {
    if (i < count) target[i] = v[i];
  }
#endif
}

// a * b + c, rounded once except on the baseline.
#if defined(TFCORE_ISA_AVX512)
TFCORE_INLINE VecF Fma(VecF a, VecF b, VecF c) { return _mm512_fmadd_ps(a, b, c); }
TFCORE_INLINE VecD Fma(VecD a, VecD b, VecD c) { return _mm512_fmadd_pd(a, b, c); }
#elif defined(TFCORE_ISA_AVX2)
TFCORE_INLINE VecF Fma(VecF a, VecF b, VecF c) { return _mm256_fmadd_ps(a, b, c); }
TFCORE_INLINE VecD Fma(VecD a, VecD b, VecD c) { return _mm256_fmadd_pd(a, b, c); }
#elif defined(TFCORE_ISA_NEON)
TFCORE_INLINE VecF Fma(VecF a, VecF b, VecF c) { return vfmaq_f32(c, a, b); }
TFCORE_INLINE VecD Fma(VecD a, VecD b, VecD c) { return vfmaq_f64(c, a, b); }
#else
TFCORE_INLINE VecF Fma(VecF a, VecF b, VecF c) { return a * b + c; }
TFCORE_INLINE VecD Fma(VecD a, VecD b, VecD c) { return a * b + c; }
#endif

template <typename V>
TFCORE_INLINE Mask<V> IsNan(V v) {
  return v != v;  // NOLINT(misc-redundant-expression)
}

// Clamps to a bound that is not NaN, in one instruction. A NaN in `v` stays.
#if defined(TFCORE_ISA_AVX512)
// The unmasked intrinsics trip -Wuninitialized in GCC 12.
TFCORE_INLINE VecF AtLeast(VecF v, VecF bound) { return _mm512_maskz_max_ps(0xFFFF, bound, v); }
TFCORE_INLINE VecF AtMost(VecF v, VecF bound) { return _mm512_maskz_min_ps(0xFFFF, bound, v); }
#elif defined(TFCORE_ISA_AVX2)
TFCORE_INLINE VecF AtLeast(VecF v, VecF bound) { return _mm256_max_ps(bound, v); }
TFCORE_INLINE VecF AtMost(VecF v, VecF bound) { return _mm256_min_ps(bound, v); }
#endif
template <typename V>
TFCORE_INLINE V AtLeast(V v, V bound) {
  return bound > v ? bound : v;
}
template <typename V>
TFCORE_INLINE V AtMost(V v, V bound) {
  return bound < v ? bound : v;
}

// NaN if either is NaN.
template <typename V>
TFCORE_INLINE V Max(V a, V b) {
  return IsNan(b) ? b : AtLeast(a, b);
}
template <typename V>
TFCORE_INLINE V Min(V a, V b) {
  return IsNan(b) ? b : AtMost(a, b);
}

// For floating-point vectors.
template <typename V>
TFCORE_INLINE Mask<V> SignBit(V v) {
  return BitCast<Mask<V>>(v) & BitCast<Mask<V>>(-V{});
}
template <typename V>
TFCORE_INLINE V Abs(V v) {
  return BitCast<V>(BitCast<Mask<V>>(v) & ~BitCast<Mask<V>>(-V{}));
}
template <typename V>
TFCORE_INLINE V CopySign(V magnitude, V sign) {
  return BitCast<V>(BitCast<Mask<V>>(Abs(magnitude)) | SignBit(sign));
}

// Picks lanes by index from `a` followed by `b`.
template <int... kIndex, typename V>
TFCORE_INLINE V Shuffle(V a, V b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, kIndex...);
#else
  return __builtin_shuffle(a, b, Mask<V>{kIndex...});
#endif
}

template <int kBit, typename V, int... kIndex>
TFCORE_INLINE V SwapLanes(V v, std::integer_sequence<int, kIndex...>) {
  return Shuffle<(kIndex ^ kBit)...>(v, v);
}

// Swaps each lane with the one whose index differs by `kBit`.
template <int kBit, typename V>
TFCORE_INLINE V SwapLanes(V v) {
  return SwapLanes<kBit>(v, std::make_integer_sequence<int, kLanes<Lane<V>>>());
}

// Folds the lanes pairwise with combine(V, V).
template <typename V, typename Combine, int kBit = kLanes<Lane<V>> / 2>
TFCORE_INLINE Lane<V> ReduceLanes(V v, Combine combine) {
  if constexpr (kBit == 0) {
    return v[0];
  } else {
    return ReduceLanes<V, Combine, kBit / 2>(combine(v, SwapLanes<kBit>(v)), combine);
  }
}

template <typename V>
TFCORE_INLINE Lane<V> ReduceSum(V v) {
  return ReduceLanes(v, [](V a, V b) { return a + b; });
}
template <typename V>
TFCORE_INLINE Lane<V> ReduceMax(V v) {
  return ReduceLanes(v, [](V a, V b) { return Max(a, b); });
}
template <typename V>
TFCORE_INLINE Lane<V> ReduceMin(V v) {
  return ReduceLanes(v, [](V a, V b) { return Min(a, b); });
}
// Whether any lane of a comparison holds.
template <typename M>
TFCORE_INLINE bool AnyLane(M mask) {
  return ReduceLanes(mask, [](M a, M b) { return a | b; }) != 0;
}

}  // namespace tfcore::simd::TFCORE_ISA
