#include "simd/pool.h"

#include "simd/vec.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

// Pools kVectors vectors of one pixel's channels, or with kPartial the first `lanes` of one.
template <bool kMax, int kVectors, bool kPartial, typename T>
TFCORE_INLINE void PoolChannels(const PoolRun& run, const T* input, T* output, int64_t lanes = 0) {
  Vec<T> total[kVectors];
#pragma GCC unroll 4
  for (Vec<T>& value : total) value = Splat<T>(kMax ? -__builtin_inff() : 0);
  for (int64_t plane = 0; plane < run.planes; ++plane) {
    for (int64_t row = 0; row < run.rows; ++row) {
      const T* pixel = input + plane * run.plane_stride + row * run.row_stride;
      Vec<T> row_sum[kVectors] = {};  // summing each row apart keeps rounding errors small
      for (int64_t column = 0; column < run.columns; ++column, pixel += run.channels) {
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) {
          const Vec<T> value = kPartial ? LoadPartial(pixel, lanes) : Load(pixel + v * kLanes<T>);
          if constexpr (kMax) {
            total[v] = Max(total[v], value);
          } else {
            row_sum[v] += value;
          }
        }
      }
#pragma GCC unroll 4
      for (int v = 0; v < kVectors && !kMax; ++v) total[v] += row_sum[v];
    }
  }
  const auto count = static_cast<T>(run.planes * run.rows * run.columns);
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) {
    const Vec<T> result = kMax ? total[v] : total[v] / count;
    if constexpr (kPartial) {
      StorePartial(output, result, lanes);
    } else {
      Store(output + v * kLanes<T>, result);
    }
  }
}

template <bool kMax, typename T>
void Pool(const PoolRun& shared_run, const T* input, T* output) {
  const PoolRun run = shared_run;  // stores cannot alias a copy, so it stays in registers
  constexpr int64_t kStep = kLanes<T>;
  for (int64_t i = 0; i < run.pixels; ++i, input += run.window_stride, output += run.channels) {
    int64_t c = 0;
    for (; c + 4 * kStep <= run.channels; c += 4 * kStep) {
      PoolChannels<kMax, 4, false>(run, input + c, output + c);
    }
    for (; c + kStep <= run.channels; c += kStep) {
      PoolChannels<kMax, 1, false>(run, input + c, output + c);
    }
    if (c < run.channels) PoolChannels<kMax, 1, true>(run, input + c, output + c, run.channels - c);
  }
}

}  // namespace

constinit const PoolKernels kPoolKernels = {
    .float32 = {.max = Pool<true>, .average = Pool<false>},
    .float64 = {.max = Pool<true>, .average = Pool<false>},
};

}  // namespace tfcore::simd::TFCORE_ISA
