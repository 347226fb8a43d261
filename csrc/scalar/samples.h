// From a stream's words to real samples. Which bits make which is fixed by TensorFlow's results.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>

#include "scalar/philox.h"

namespace tfcore::random {

// The most blocks of a stream that one sample may use.
inline constexpr uint64_t kBlocksPerSample = 256;
// A group is the samples that one block gives. Rejection makes a truncated group's use of the
// stream vary, so each has a stretch of its own.
template <typename T>
inline constexpr uint64_t kBlocksPerTruncatedGroup = 16 / sizeof(T) * kBlocksPerSample / 4;

// Scrambles a seed, so that it matters little which of its two halves varies.
inline Philox StreamOfSeed(uint64_t first, uint64_t second) {
  const Philox::Block mixed = Philox(0x02461e293ec8f720, first, second).NextBlock();
  return {uint64_t{mixed[1]} << 32 | mixed[0], 0, uint64_t{mixed[3]} << 32 | mixed[2]};
}

// In [0, 1): a fraction made of the low bits of one word for float, and of two for double.
template <typename T>
TFC_HOST_DEVICE T UniformReal(Words& words) {
  const uint32_t word = words.Next();
  if constexpr (sizeof(T) == 4) {
    return static_cast<T>(static_cast<int32_t>(word & 0x7fffff)) * 0x1p-23F;
  } else {
    return static_cast<T>(int64_t{word & 0xfffff} << 32 | words.Next()) * 0x1p-52;
  }
}

// Standard normal samples that are less than `bound` from 0, by the Box-Muller transform.
template <typename T>
TFC_HOST_DEVICE void DrawNormal(Philox stream, T* out, size_t count, T bound) {
  Words words(stream);
  for (size_t i = 0; i < count;) {
    const T radius = std::sqrt(-2 * std::log(scalar::Larger(UniformReal<T>(words), T(1e-7))));
    const auto angle = static_cast<T>(2 * std::numbers::pi * UniformReal<T>(words));
    const T pair[] = {std::sin(angle) * radius, std::cos(angle) * radius};
    for (const T value : pair) {
      if (i < count && std::abs(value) < bound) out[i++] = value;
    }
  }
}

}  // namespace tfcore::random
