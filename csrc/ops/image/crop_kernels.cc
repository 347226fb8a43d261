#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/kernel.h"
#include "ops/common/independent_loop.h"

namespace tfcore {
namespace {

// Where sample i of `count`, spread evenly between two relative coordinates, falls on an axis.
struct Sample {
  Sample(float from, float to, int64_t i, int64_t count, int64_t size, bool nearest) {
    const auto last = static_cast<float>(size - 1);
    float position = 0.5f * (from + to) * last;
    if (count > 1) {
      const float step = (to - from) * last / static_cast<float>(count - 1);
      position = from * last + static_cast<float>(i) * step;
    }
    inside = position >= 0 && position <= last;
    if (!inside) return;
    if (nearest) position = std::round(position);
    lower = std::min(static_cast<int64_t>(position), size - 1);
    fraction = position - static_cast<float>(lower);
    upper = std::min(lower + (fraction > 0), size - 1);
  }

  bool inside;
  int64_t lower = 0;
  int64_t upper = 0;
  float fraction = 0;
};

void CheckBoxes(const Tensor& boxes, const Tensor& indices, int64_t batch) {
  for (const float coordinate : boxes.span<float>()) {
    TFC_REQUIRE(std::isfinite(coordinate), "boxes must be finite, but hold ", coordinate);
  }
  for (const int32_t index : indices.span<int32_t>()) {
    if (index < 0 || index >= batch) {
      Fail(Code::kOutOfRange, "box_ind holds ", index, ", but there are ", batch, " images");
    }
  }
}

void CropAndResize(KernelContext& ctx) {
  Tensor& crops = ctx.Allocate(0, ctx.InferShapes()[0]);
  const Tensor images = Convert(ctx.input(0), DType::kFloat32);
  const int64_t height = images.dim(1), width = images.dim(2), channels = images.dim(3);
  TFC_REQUIRE(height > 0 && width > 0, "the images have no pixels: their shape is ",
              images.shape());
  CheckBoxes(ctx.input(1), ctx.input(2), images.dim(0));
  if (crops.size() == 0) return;
  const bool nearest = ctx.attrs().GetString("method") == "nearest";
  const float outside = ctx.attrs().GetFloat("extrapolation_value");
  const int64_t rows = crops.dim(1), columns = crops.dim(2);

  const auto cost = static_cast<double>(columns * (30 + channels));
  ParallelFor(crops.dim(0) * rows, cost, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const float* box = ctx.input(1).data<float>() + row / rows * 4;
      const int64_t first_row = ctx.input(2).data<int32_t>()[row / rows] * height;
      const Sample y(box[0], box[2], row % rows, rows, height, nearest);
      const float* top = images.data<float>() + (first_row + y.lower) * width * channels;
      const float* bottom = images.data<float>() + (first_row + y.upper) * width * channels;
      for (int64_t column = 0; column < columns; ++column) {
        const Sample x(box[1], box[3], column, columns, width, nearest);
        const int64_t left = x.lower * channels, right = x.upper * channels;
        float* out = crops.data<float>() + (row * columns + column) * channels;
        if (!x.inside || !y.inside) {
          std::fill_n(out, channels, outside);
        } else if (nearest) {
          std::copy_n(top + left, channels, out);
        } else {
          IndependentLoop(channels, [=](int64_t c) {
            const float above = top[left + c] + (top[right + c] - top[left + c]) * x.fraction;
            const float below =
                bottom[left + c] + (bottom[right + c] - bottom[left + c]) * x.fraction;
            out[c] = above + (below - above) * y.fraction;
          });
        }
      }
    }
  });
}

}  // namespace

TFC_KERNELS(image, crop) { TFC_KERNEL(CropAndResize, CropAndResize).Types("T", kRealTypes); }

}  // namespace tfcore
