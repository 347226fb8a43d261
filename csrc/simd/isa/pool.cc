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

template <typename Body>
TFCORE_INLINE void ForEachTap(const PoolRun& run, int64_t first, Body body) {
  for (int64_t plane = 0; plane < run.planes; ++plane) {
    for (int64_t row = 0; row < run.rows; ++row) {
      int64_t at = first + plane * run.plane_stride + row * run.row_stride;
      for (int64_t column = 0; column < run.columns; ++column, at += run.channels) body(at);
    }
  }
}

template <bool kPartial, typename T>
TFCORE_INLINE void RouteChannels(const PoolRun& run, int64_t first, const T* input,
                                 const T* gradient, T* sums, int64_t lanes = 0) {
  const auto load = [=](const T* from) { return kPartial ? LoadPartial(from, lanes) : Load(from); };
  Vec<T> largest = Splat<T>(-__builtin_inff());
  ForEachTap(run, first, [&](int64_t at) { largest = Max(largest, load(input + at)); });
  Vec<T> left = load(gradient);
  ForEachTap(run, first, [&](int64_t at) {
    const Vec<T> value = load(input + at);
    const auto wins = (value == largest) | IsNan(value);
    const Vec<T> sum = load(sums + at) + (wins ? left : Vec<T>{});
    left = wins ? Vec<T>{} : left;
    kPartial ? StorePartial(sums + at, sum, lanes) : Store(sums + at, sum);
  });
}

template <typename T>
[[gnu::flatten]] void AddMaxGradient(const PoolRun& shared_run, const T* input, const T* gradient,
                                     T* sums) {
  const PoolRun run = shared_run;
  for (int64_t i = 0; i < run.pixels; ++i, gradient += run.channels) {
    const int64_t first = i * run.window_stride;
    int64_t c = 0;
    for (; c + kLanes<T> <= run.channels; c += kLanes<T>) {
      RouteChannels<false>(run, first + c, input, gradient + c, sums);
    }
    if (c < run.channels)
      RouteChannels<true>(run, first + c, input, gradient + c, sums, run.channels - c);
  }
}

}  // namespace

constinit const PoolKernels kPoolKernels = {
    .float32 = {.max = Pool<true>, .average = Pool<false>, .add_max_gradient = AddMaxGradient},
    .float64 = {.max = Pool<true>, .average = Pool<false>, .add_max_gradient = AddMaxGradient},
};

}  // namespace tfcore::simd::TFCORE_ISA
