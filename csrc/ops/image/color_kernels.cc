#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

// A colour as its hue, from 0 to 1, its largest component, and the gap down to its smallest.
struct Color {
  static Color FromRgb(const double* rgb) {
    const double r = rgb[0], g = rgb[1], b = rgb[2];
    const double value = std::max({r, g, b}), chroma = value - std::min({r, g, b});
    if (!(chroma > 0)) return {0, value, chroma};
    double sixths = (r - g) / chroma + 4;
    if (g == value) sixths = (b - r) / chroma + 2;
    if (r == value) sixths = (g - b) / chroma + (g < b ? 6 : 0);
    return {sixths / 6, value, chroma};
  }

  void ToRgb(double* rgb) const {
    rgb[0] = value - chroma * std::clamp(2 - std::abs(6 * hue - 3), 0.0, 1.0);
    rgb[1] = value - chroma * std::clamp(std::abs(6 * hue - 2) - 1, 0.0, 1.0);
    rgb[2] = value - chroma * std::clamp(std::abs(6 * hue - 4) - 1, 0.0, 1.0);
  }

  double saturation() const { return value > 0 ? chroma / value : 0; }

  double hue;
  double value;
  double chroma;
};

template <typename T>
void MapPixels(const Tensor& input, Tensor& output, FunctionRef<void(double* pixel)> edit) {
  ParallelFor(input.size() / 3, 50, [&](int64_t begin, int64_t end) {
    for (int64_t i = 3 * begin; i < 3 * end; i += 3) {
      double pixel[3] = {input.data<T>()[i], input.data<T>()[i + 1], input.data<T>()[i + 2]};
      edit(pixel);
      for (int c = 0; c < 3; ++c) output.data<T>()[i + c] = static_cast<T>(pixel[c]);
    }
  });
}

void MapPixels(KernelContext& ctx, FunctionRef<void(double* pixel)> edit) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  if (output.dtype() == DType::kFloat32) return MapPixels<float>(ctx.input(0), output, edit);
  MapPixels<double>(ctx.input(0), output, edit);
}

void RgbToHsv(KernelContext& ctx) {
  MapPixels(ctx, [](double* pixel) {
    const Color color = Color::FromRgb(pixel);
    pixel[0] = color.hue;
    pixel[1] = color.saturation();
    pixel[2] = color.value;
  });
}

void HsvToRgb(KernelContext& ctx) {
  MapPixels(ctx,
            [](double* pixel) { Color{pixel[0], pixel[2], pixel[1] * pixel[2]}.ToRgb(pixel); });
}

void AdjustHue(KernelContext& ctx) {
  const double delta = ctx.input(1).ToDouble("delta");
  MapPixels(ctx, [&](double* pixel) {
    Color color = Color::FromRgb(pixel);
    color.hue += delta - std::floor(color.hue + delta);
    color.ToRgb(pixel);
  });
}

void AdjustSaturation(KernelContext& ctx) {
  const double scale = ctx.input(1).ToDouble("scale");
  MapPixels(ctx, [&](double* pixel) {
    Color color = Color::FromRgb(pixel);
    color.chroma = color.value * std::clamp(color.saturation() * scale, 0.0, 1.0);
    color.ToRgb(pixel);
  });
}

// Stretches each channel of each image around its mean.
void AdjustContrast(KernelContext& ctx) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  if (output.size() == 0) return;
  const double factor = ctx.input(1).ToDouble();
  const int64_t channels = output.dim(-1), pixels = output.dim(-3) * output.dim(-2);
  const int64_t size = pixels * channels;
  ParallelFor(output.size() / size, 4 * static_cast<double>(size), [&](int64_t begin, int64_t end) {
    for (int64_t image = begin; image < end; ++image) {
      const float* in = ctx.input(0).data<float>() + image * size;
      float* out = output.data<float>() + image * size;
      std::vector<double> means(channels);
      for (int64_t i = 0; i < size; i += channels) {
        for (int64_t c = 0; c < channels; ++c) means[c] += in[i + c];
      }
      for (double& mean : means) mean /= static_cast<double>(pixels);
      for (int64_t i = 0; i < size; i += channels) {
        for (int64_t c = 0; c < channels; ++c) {
          out[i + c] = static_cast<float>((in[i + c] - means[c]) * factor + means[c]);
        }
      }
    }
  });
}

}  // namespace

TFC_KERNELS(image, color) {
  TFC_KERNEL(RGBToHSV, RgbToHsv).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(HSVToRGB, HsvToRgb).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(AdjustHue, AdjustHue).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(AdjustSaturation, AdjustSaturation).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(AdjustContrastv2, AdjustContrast).Types("T", DType::kFloat32).ViaFloat32("T");
}

}  // namespace tfcore
