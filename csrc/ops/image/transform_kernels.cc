// Projective transforms. Eight coefficients map an output pixel's coordinates to the input's.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

enum class FillMode : uint8_t { kConstant, kNearest, kReflect, kWrap };

FillMode ParseFillMode(const std::string& name) {
  if (name == "CONSTANT") return FillMode::kConstant;
  if (name == "NEAREST") return FillMode::kNearest;
  if (name == "REFLECT") return FillMode::kReflect;
  TFC_REQUIRE(name == "WRAP", "fill_mode is '", name,
              "', but must be CONSTANT, NEAREST, REFLECT or WRAP");
  return FillMode::kWrap;
}

// Brings a coordinate inside an axis, except in the constant mode.
float Fold(float x, int64_t size, FillMode mode) {
  const auto length = static_cast<float>(size);
  if (mode == FillMode::kConstant || (x >= 0 && x <= length - 1)) return x;
  if (mode == FillMode::kReflect) {
    x = std::fmod(x < 0 ? -x - 1 : x, 2 * length);
    if (x >= length) x = 2 * length - x - 1;
  } else if (mode == FillMode::kWrap) {
    x -= length * (x < 0 ? std::floor(x / length) : std::ceil((x + 1) / length) - 1);
  }
  return std::max(std::min(x, length - 1), 0.0f);
}

// One image, surrounded by a constant pixel.
struct Canvas {
  // The coordinates are whole numbers, or not finite.
  const void* At(float y, float x) const {
    if (!(y >= 0 && x >= 0 && y < static_cast<double>(height) && x < static_cast<double>(width))) {
      return outside;
    }
    return pixels + (static_cast<int64_t>(y) * width + static_cast<int64_t>(x)) * pixel_bytes;
  }

  const char* pixels;
  const void* outside;
  int64_t height;
  int64_t width;
  int64_t pixel_bytes;
};

void SampleNearest(const Canvas& canvas, float y, float x, void* out) {
  std::memcpy(out, canvas.At(std::round(y), std::round(x)), canvas.pixel_bytes);
}

template <typename T>
void SampleBilinear(const Canvas& canvas, float y, float x, void* out) {
  if (!std::isfinite(x + y)) return SampleNearest(canvas, y, x, out);
  const float top = std::floor(y), left = std::floor(x);
  const T down = y - top, right = x - left;
  const auto* a = static_cast<const T*>(canvas.At(top, left));
  const auto* b = static_cast<const T*>(canvas.At(top, left + 1));
  const auto* c = static_cast<const T*>(canvas.At(top + 1, left));
  const auto* d = static_cast<const T*>(canvas.At(top + 1, left + 1));
  for (size_t i = 0; i < canvas.pixel_bytes / sizeof(T); ++i) {
    const T above = (1 - right) * a[i] + right * b[i], below = (1 - right) * c[i] + right * d[i];
    static_cast<T*>(out)[i] = (1 - down) * above + down * below;
  }
}

void ProjectiveTransform(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Tensor& transforms = ctx.input(1);
  TFC_REQUIRE(transforms.shape() == Shape({1, 8}) || transforms.shape() == Shape({shape[0], 8}),
              "transforms must have 8 columns, and one row or one for each of the ", shape[0],
              " images, but has shape ", transforms.shape());
  const FillMode mode = ParseFillMode(ctx.attrs().GetString("fill_mode"));
  const std::string& interpolation = ctx.attrs().GetString("interpolation");
  const DType dtype = ctx.output_type(0);
  DType working = dtype;
  auto* sample = SampleNearest;
  if (interpolation != "NEAREST") {
    TFC_REQUIRE(interpolation == "BILINEAR", "interpolation is '", interpolation,
                "', but must be NEAREST or BILINEAR");
    working = dtype == DType::kFloat64 ? dtype : DType::kFloat32;
    sample = dtype == DType::kFloat64 ? SampleBilinear<double> : SampleBilinear<float>;
  }
  const float fill = ctx.num_inputs() > 3 ? ctx.input(3).scalar<float>("fill_value") : 0;

  const Tensor images = Convert(ctx.input(0), working);
  Tensor output(working, shape);
  if (output.size() == 0) return ctx.set_output(0, Tensor(dtype, shape));
  const Tensor outside =
      BroadcastTo(Convert(Convert(Tensor::Scalar(fill), dtype), working), {shape[3]});
  const auto pixel_bytes = static_cast<int64_t>(outside.byte_size());
  const int64_t height = images.dim(1), width = images.dim(2), rows = shape[1], columns = shape[2];

  const auto cost = static_cast<double>(columns * (60 + pixel_bytes));
  ParallelFor(shape[0] * rows, cost, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t image = row / rows;
      const Canvas canvas{images.data<char>() + image * height * width * pixel_bytes,
                          outside.data(), height, width, pixel_bytes};
      const float* t = transforms.data<float>() + image % transforms.dim(0) * 8;
      const auto y = static_cast<float>(row % rows);
      for (int64_t column = 0; column < columns; ++column) {
        const auto x = static_cast<float>(column);
        const float depth = t[6] * x + t[7] * y + 1;
        const float source_x = depth == 0 ? NAN : (t[0] * x + t[1] * y + t[2]) / depth;
        const float source_y = (t[3] * x + t[4] * y + t[5]) / depth;
        sample(canvas, Fold(source_y, height, mode), Fold(source_x, width, mode),
               output.data<char>() + (row * columns + column) * pixel_bytes);
      }
    }
  });
  ctx.set_output(0, Convert(output, dtype));
}

}  // namespace

TFC_KERNELS(image, transform) {
  TFC_KERNEL(ImageProjectiveTransformV2, ProjectiveTransform).Types("dtype", kRealTypes);
  TFC_KERNEL(ImageProjectiveTransformV3, ProjectiveTransform).Types("dtype", kRealTypes);
}

}  // namespace tfcore
