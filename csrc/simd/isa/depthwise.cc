// Vectors run along the channels, and a strip of adjacent pixels is summed in registers.
#include "simd/depthwise_kernels.h"
#include "simd/isa/sums.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

constexpr int kStrip = 8;

// Null in the padding.
template <typename T>
TFCORE_INLINE const T* InputRow(const ConvGeometry& g, const T* image, int64_t y, int64_t tap) {
  const int64_t source = g.y.Source(y, tap);
  return g.y.Holds(source) ? image + source * g.x.input * g.in_channels : nullptr;
}

// For any filter: `count` channels from `channel` on, of the strip that starts at `x`.
template <typename T>
void AnyStrip(const ConvGeometry& g, const T* image, const T* filter, int64_t y, int64_t x,
              int64_t channel, int64_t count, const Output<T>& out) {
  const int64_t channels = g.in_channels;
  const int64_t pixels = g.x.output - x;
  Vec<T> sums[kStrip] = {};
  for (int64_t tap_y = 0; tap_y < g.y.taps; ++tap_y) {
    const T* row = InputRow(g, image, y, tap_y);
    for (int64_t tap_x = 0; row && tap_x < g.x.taps; ++tap_x) {
      const Vec<T> weight =
          LoadPartial(filter + (tap_y * g.x.taps + tap_x) * channels + channel, count);
      TFCORE_UNROLL
      for (int i = 0; i < kStrip; ++i) {
        const int64_t source = g.x.Source(x + i, tap_x);
        if (!g.x.Holds(source)) continue;
        sums[i] = Fma(LoadPartial(row + source * channels + channel, count), weight, sums[i]);
      }
    }
  }
  for (int i = 0; i < kStrip && i < pixels; ++i) WritePartial(out, x + i, channel, sums[i], count);
}

template <typename T>
void AnyRow(const ConvGeometry& g, const T* image, const T* filter, int64_t y,
            const Output<T>& out) {
  for (int64_t x = 0; x < g.x.output; x += kStrip) {
    for (int64_t channel = 0; channel < g.in_channels; channel += kLanes<T>) {
      AnyStrip(g, image, filter, y, x, channel, LanesLeft<T>(g.in_channels - channel), out);
    }
  }
}

// Adds one row of the filter to a strip, loading each input pixel once for all the taps that cover
// it. `offset` locates the first of them in `row`, and bit j of `present` is set if the j-th
// exists.
template <int kTaps, int kStride>
TFCORE_INLINE void Slide(VecF (&sums)[kStrip], const float* row, int64_t offset,
                         const float* weights, int64_t channels, uint32_t present) {
  VecF taps[kTaps];
  TFCORE_UNROLL
  for (int t = 0; t < kTaps; ++t) taps[t] = Load(weights + t * channels);
  TFCORE_UNROLL
  for (int j = 0; j < (kStrip - 1) * kStride + kTaps; ++j, offset += channels) {
    if (!(present >> j & 1)) [[unlikely]] {
      continue;
    }
    const VecF pixel = Load(row + offset);
    TFCORE_UNROLL
    for (int t = 0; t < kTaps; ++t) {
      if (j >= t && (j - t) % kStride == 0 && (j - t) / kStride < kStrip) {
        AddProduct(sums[(j - t) / kStride], pixel, taps[t]);
      }
    }
  }
}

// The place may lie outside the array.
template <int kVectors>
TFCORE_INLINE void Prefetch(const float* array, int64_t offset) {
  constexpr int kCacheLine = 64;
  const uintptr_t start = reinterpret_cast<uintptr_t>(array) + offset * sizeof(float);
  TFCORE_UNROLL
  for (int byte = 0; byte < kVectors * kVectorBytes; byte += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + byte));  // NOLINT(*-no-int-to-ptr)
  }
}

// For undilated rows of a common width and stride, and at least a vector of channels.
template <int kTaps, int kStride>
void SlidingRow(const ConvGeometry& g, const float* image, const float* filter, int64_t y,
                const Output<float>& destination) {
  const Output<float> out = destination;
  const Clamp<float> clamp(out.activation);
  const int64_t channels = g.in_channels;
  int64_t first_tap = 0;
  int64_t end_tap = g.y.taps;
  while (first_tap < end_tap && !InputRow(g, image, y, first_tap)) ++first_tap;
  while (first_tap < end_tap && !InputRow(g, image, y, end_tap - 1)) --end_tap;
  const int64_t row_step = g.y.dilation * g.x.input * channels;
  const int64_t first_row = g.y.Source(y, first_tap) * g.x.input * channels;

  for (int64_t x = 0; x < g.x.output; x += kStrip) {
    const int64_t source = g.x.Source(x, 0);
    const int64_t pixels = g.x.output - x;
    uint32_t present = 0;
    for (int j = 0; j < (kStrip - 1) * kStride + kTaps; ++j) {
      present |= uint32_t{g.x.Holds(source + j)} << j;
    }
    for (int64_t next = 0; next < channels; next += kLanes<float>) {
      // The last vector overlaps the one before it.
      const int64_t channel = next + kLanes<float> <= channels ? next : channels - kLanes<float>;
      const VecF bias = out.bias ? Load(out.bias + channel) : VecF{};
      VecF sums[kStrip];
      TFCORE_UNROLL
      for (VecF& sum : sums) sum = bias;
      int64_t offset = first_row + source * channels + channel;
      // A strip is read across its pixels, which no hardware prefetcher follows. So each pass
      // fetches its share of the next strip, from the rows that the last output row did not read.
      const int64_t ahead =
          (source + kStrip * kStride + kTaps - kStride) * channels + next * kStrip * kStride;
      TFCORE_UNROLL
      for (int back = 1; back <= kStride; ++back) {
        Prefetch<kStrip * kStride>(image,
                                   first_row + (end_tap - first_tap - back) * row_step + ahead);
      }
      Prefetch<kStrip>(out.data, (x + kStrip) * out.stride + next * kStrip);
      for (int64_t tap = first_tap; tap < end_tap; ++tap, offset += row_step) {
        Slide<kTaps, kStride>(sums, image, offset, filter + tap * kTaps * channels + channel,
                              channels, present);
      }
      int64_t at = x * out.stride + channel;
      TFCORE_UNROLL
      for (int i = 0; i < kStrip; ++i, at += out.stride) {
        if (i >= pixels) break;
        Store(out.data + at, clamp(out.residual ? sums[i] + Load(out.residual + at) : sums[i]));
      }
    }
  }
}

template <typename T>
void ConvolveRow(const ConvGeometry& g, const T* image, const T* filter, int64_t y,
                 const Output<T>& out) {
  auto* compute = AnyRow<T>;
  if constexpr (std::is_same_v<T, float>) {
    if (g.x.dilation == 1 && g.x.stride <= 2 && g.in_channels >= kLanes<T>) {
      if (g.x.taps == 3) compute = g.x.stride == 1 ? SlidingRow<3, 1> : SlidingRow<3, 2>;
      if (g.x.taps == 5) compute = g.x.stride == 1 ? SlidingRow<5, 1> : SlidingRow<5, 2>;
      if (g.x.taps == 7 && g.x.stride == 1) compute = SlidingRow<7, 1>;
    }
  }
  compute(g, image, filter, y, out);
  ActivateUnclamped(out, g.x.output, g.out_channels);
}

template <typename T>
void AddFilterGradient(const ConvGeometry& g, const T* image, const T* gradient, int64_t y,
                       T* filter_gradient) {
  const int64_t channels = g.in_channels;
  for (int64_t tap_y = 0; tap_y < g.y.taps; ++tap_y) {
    const T* row = InputRow(g, image, y, tap_y);
    for (int64_t tap_x = 0; row && tap_x < g.x.taps; ++tap_x) {
      T* total = filter_gradient + (tap_y * g.x.taps + tap_x) * channels;
      for (int64_t c = 0; c < channels; c += kLanes<T>) {
        const int64_t count = LanesLeft<T>(channels - c);
        Vec<T> sum{};
        for (int64_t x = 0; x < g.x.output; ++x) {
          const int64_t source = g.x.Source(x, tap_x);
          if (!g.x.Holds(source)) continue;
          sum = Fma(LoadPartial(row + source * channels + c, count),
                    LoadPartial(gradient + x * channels + c, count), sum);
        }
        StorePartial(total + c, LoadPartial(total + c, count) + sum, count);
      }
    }
  }
}

}  // namespace

constinit const DepthwiseKernels<float> kDepthwiseFloatKernels = {ConvolveRow<float>,
                                                                  AddFilterGradient<float>};
constinit const DepthwiseKernels<double> kDepthwiseDoubleKernels = {ConvolveRow<double>,
                                                                    AddFilterGradient<double>};

}  // namespace tfcore::simd::TFCORE_ISA
