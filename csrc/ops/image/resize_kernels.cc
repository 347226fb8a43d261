// Positions are computed in float32, as in TensorFlow: its rounding decides which pixels are read.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/allocator.h"
#include "base/thread_pool.h"
#include "core/convert.h"
#include "ops/common/independent_loop.h"
#include "ops/image/resample.h"

namespace tfcore {
namespace {

// How the output's pixels lie over the input's along one axis.
struct Axis {
  Axis(KernelContext& ctx, int axis) : Axis(ctx, ctx.input(0).dim(axis), ctx.output(0).dim(axis)) {}
  Axis(KernelContext& ctx, int64_t from, int64_t to)
      : input_size(from),
        size(to),
        align_corners(ctx.attrs().GetBool("align_corners")),
        half_pixel(ctx.node().op->FindAttr("half_pixel_centers") &&
                   ctx.attrs().GetBool("half_pixel_centers")) {
    TFC_REQUIRE(!align_corners || !half_pixel,
                "align_corners and half_pixel_centers exclude each other");
    const int64_t inset = align_corners && size > 1 ? 1 : 0;
    scale = static_cast<float>(input_size - inset) / static_cast<float>(size - inset);
  }

  float Scaled(int64_t i) const {
    return (static_cast<float>(i) + (half_pixel ? 0.5f : 0)) * scale;
  }
  // In units where input pixels are centred on the integers.
  float Position(int64_t i) const { return Scaled(i) - (half_pixel ? 0.5f : 0); }
  int64_t Clamp(float index) const {
    return std::clamp<int64_t>(static_cast<int64_t>(index), 0, input_size - 1);
  }
  int64_t Nearest(int64_t i) const {
    return Clamp(align_corners ? std::round(Scaled(i)) : Scaled(i));
  }

  int64_t input_size;
  int64_t size;
  bool align_corners;
  bool half_pixel;
  float scale;
};

struct Neighbors {
  Neighbors(const Axis& axis, int64_t i)
      : lower(axis.Clamp(std::floor(axis.Position(i)))),
        upper(axis.Clamp(std::ceil(axis.Position(i)))),
        fraction(axis.Position(i) - std::floor(axis.Position(i))) {}

  int64_t lower;
  int64_t upper;
  float fraction;
};

[[gnu::always_inline]] inline void Blend(const float* a, const float* b, float fraction, float* out,
                                         int64_t count) {
  IndependentLoop(count, [=](int64_t i) { out[i] = a[i] + (b[i] - a[i]) * fraction; });
}

template <int kChannels>
void ResizeRow(const float* in, const AlignedArray<Neighbors>& columns, int64_t channels,
               float* out) {
  if (kChannels > 0) channels = kChannels;
  for (const auto [left, right, fraction] : std::span(columns.data(), columns.size())) {
    Blend(in + left * channels, in + right * channels, fraction, out, channels);
    out += channels;
  }
}

void ResizeBilinear(KernelContext& ctx) {
  Tensor& output = AllocateResampled(ctx);
  const Tensor& images = ctx.input(0);
  const Axis vertical(ctx, 1), horizontal(ctx, 2);
  if (output.size() == 0) return;
  if (output.shape() == images.shape()) return ctx.set_output(0, Convert(images, DType::kFloat32));
  const int64_t channels = images.dim(3), row_size = horizontal.size * channels;
  const AlignedArray<Neighbors> columns(horizontal.size);
  for (int64_t x = 0; x < horizontal.size; ++x) columns[x] = Neighbors(horizontal, x);

  const auto cost = static_cast<double>(2 * row_size);
  ParallelFor(output.size() / row_size, cost, [&](int64_t begin, int64_t end) {
    FloatRows source(images);
    // Two input rows, resized to the output's width. Adjacent ones never evict each other.
    const AlignedArray<float> cache(2 * row_size);
    int64_t cached[2] = {-1, -1};
    const auto resized = [&](int64_t row, int64_t slot) {
      float* out = cache.data() + slot * row_size;
      if (std::exchange(cached[slot], row) == row) return out;
      // A fixed count unrolls the loop over the three channels of a photograph.
      (channels == 3 ? ResizeRow<3> : ResizeRow<0>)(source[row], columns, channels, out);
      return out;
    };
    for (int64_t row = begin; row < end; ++row) {
      const auto [top, bottom, fraction] = Neighbors(vertical, row % vertical.size);
      const int64_t first = row / vertical.size * vertical.input_size;
      Blend(resized(first + top, top % 2), resized(first + bottom, bottom % 2), fraction,
            output.data<float>() + row * row_size, row_size);
    }
  });
}

void ResizeNearestNeighbor(KernelContext& ctx) {
  Tensor& output = AllocateResampled(ctx);
  const Tensor& images = ctx.input(0);
  const Axis vertical(ctx, 1), horizontal(ctx, 2);
  if (output.size() == 0) return;
  const int64_t pixel_bytes = images.dim(3) * static_cast<int64_t>(SizeOf(images.dtype()));
  const int64_t row_bytes = horizontal.size * pixel_bytes;
  const AlignedArray<int64_t> offsets(horizontal.size);
  for (int64_t x = 0; x < horizontal.size; ++x) offsets[x] = horizontal.Nearest(x) * pixel_bytes;

  const double cost = static_cast<double>(row_bytes) / 8 + 4 * static_cast<double>(horizontal.size);
  ParallelFor(output.dim(0) * vertical.size, cost, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin, previous = -1; row < end; ++row) {
      const int64_t source =
          row / vertical.size * vertical.input_size + vertical.Nearest(row % vertical.size);
      char* out = output.data<char>() + row * row_bytes;
      if (std::exchange(previous, source) == source) {
        std::memcpy(out, out - row_bytes, row_bytes);
        continue;
      }
      const char* in = images.data<char>() + source * horizontal.input_size * pixel_bytes;
      for (int64_t x = 0; x < horizontal.size; ++x) {
        std::memcpy(out + x * pixel_bytes, in + offsets[x], pixel_bytes);
      }
    }
  });
}

// With half-pixel centres, pixels beyond the edges are left out. Otherwise the edges repeat.
Taps CubicTaps(const Axis& axis) {
  constexpr float kSteps = 1024;  // TensorFlow rounds positions to this fraction of a pixel
  Taps taps(axis.input_size);
  for (int64_t i = 0; i < axis.size; ++i, taps.NextPosition()) {
    const float whole = std::floor(axis.Position(i));
    const float fraction = std::rint((axis.Position(i) - whole) * kSteps) / kSteps;
    for (int offset = -1; offset <= 2; ++offset) {
      const int64_t index = static_cast<int64_t>(whole) + offset;
      if (axis.half_pixel && (index < 0 || index >= axis.input_size)) continue;
      const double distance = std::abs(static_cast<float>(offset) - fraction);
      taps.Add(index, static_cast<float>(CubicWeight(distance, axis.half_pixel ? -0.5 : -0.75)));
    }
    taps.Normalize();
  }
  return taps;
}

// An input pixel counts by how much of it the output pixel covers.
Taps AreaTaps(const Axis& axis) {
  Taps taps(axis.input_size);
  for (int64_t i = 0; i < axis.size; ++i, taps.NextPosition()) {
    const double begin = axis.Scaled(i), end = axis.Scaled(i + 1);
    if (begin == end) taps.Add(static_cast<int64_t>(begin), 1);
    for (auto index = static_cast<int64_t>(begin); static_cast<double>(index) < end; ++index) {
      const auto edge = static_cast<double>(index);
      taps.Add(index, static_cast<float>(std::min(edge + 1, end) - std::max(edge, begin)));
    }
    taps.Normalize();
  }
  return taps;
}

template <Taps (*kTaps)(const Axis&)>
void ResizeWith(KernelContext& ctx) {
  Tensor& output = AllocateResampled(ctx);
  const Axis vertical(ctx, 1), horizontal(ctx, 2);
  if (output.size() > 0) Resample(ctx.input(0), kTaps(vertical), kTaps(horizontal), output);
}

// Hands each pixel's gradient back to the pixels that it was made of, by their weights.
template <bool kIsBilinear>
void ResizeGrad(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Tensor grads = Convert(ctx.input(0), DType::kFloat64);
  Merge({shape[0], shape[3]}, {grads.dim(0), grads.dim(3)}, "the images' batch size and channels");
  TFC_REQUIRE(
      shape.num_elements(1, 3) > 0 && (!kIsBilinear || grads.shape().num_elements(1, 3) > 0),
      "heights and widths must be positive, but the images have shape ", shape,
      " and the gradient ", grads.shape());
  const Axis vertical(ctx, shape[1], grads.dim(1)), horizontal(ctx, shape[2], grads.dim(2));
  Tensor sums = Tensor::Zeros(DType::kFloat64, shape);
  const int64_t channels = shape[3], pixels = sums.size() > 0 ? grads.size() / channels : 0;
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    const int64_t row = pixel / horizontal.size, x = pixel % horizontal.size;
    const auto add = [&](int64_t to_y, int64_t to_x, float down, float across) {
      const int64_t to = (row / vertical.size * shape[1] + to_y) * shape[2] + to_x;
      for (int64_t c = 0; c < channels; ++c) {
        const double grad = grads.data<double>()[pixel * channels + c];
        sums.data<double>()[to * channels + c] +=
            kIsBilinear ? static_cast<float>(grad) * down * across : grad;
      }
    };
    if (!kIsBilinear) {
      add(vertical.Nearest(row % vertical.size), horizontal.Nearest(x), 1, 1);
      continue;
    }
    const auto [top, bottom, down] = Neighbors(vertical, row % vertical.size);
    const auto [left, right, across] = Neighbors(horizontal, x);
    add(top, left, 1 - down, 1 - across);
    add(top, right, 1 - down, across);
    add(bottom, left, down, 1 - across);
    add(bottom, right, down, across);
  }
  ctx.set_output(0, Convert(sums, ctx.output_type(0)));
}

}  // namespace

TFC_KERNELS(image, resize) {
  TFC_KERNEL(ResizeBilinearGrad, ResizeGrad<true>).Types("T", kFloatTypes | kHalfTypes);
  TFC_KERNEL(ResizeNearestNeighborGrad, ResizeGrad<false>).Types("T", kRealTypes);
  TFC_KERNEL(ResizeBilinear, ResizeBilinear).Types("T", kRealTypes);
  TFC_KERNEL(ResizeNearestNeighbor, ResizeNearestNeighbor).Types("T", kRealTypes);
  TFC_KERNEL(ResizeBicubic, ResizeWith<CubicTaps>).Types("T", kRealTypes);
  TFC_KERNEL(ResizeArea, ResizeWith<AreaTaps>).Types("T", kRealTypes);
}

}  // namespace tfcore
