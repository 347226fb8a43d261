#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

#include "ops/image/resample.h"

namespace tfcore {
namespace {

struct Filter {
  std::string_view name;
  float radius;
  double (*weight)(double distance);  // for distances below the radius
};

template <int kLobes>
double Lanczos(double x) {
  const double angle = std::numbers::pi * x;
  return x <= 1e-3 ? 1 : kLobes * std::sin(angle) * std::sin(angle / kLobes) / (angle * angle);
}

double Mitchell(double x) {
  return (x < 1 ? (21 * x - 36) * x * x + 16 : ((-7 * x + 36) * x - 60) * x + 32) / 18;
}

constexpr Filter kFilters[] = {
    {"lanczos1", 1, Lanczos<1>},
    {"lanczos3", 3, Lanczos<3>},
    {"lanczos5", 5, Lanczos<5>},
    {"gaussian", 1.5, [](double x) { return std::exp(-2 * x * x); }},
    {"box", 1, [](double x) { return x == 0.5 ? 0.5 : double(x < 0.5); }},
    {"triangle", 1, [](double x) { return 1 - x; }},
    {"keyscubic", 2, [](double x) { return CubicWeight(x, -0.5); }},
    {"mitchellcubic", 2, Mitchell},
};

const Filter& FindFilter(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::string known;
  for (const Filter& filter : kFilters) {
    if (filter.name == name) return filter;
    known += StrCat(known.empty() ? "" : ", ", filter.name);
  }
  Fail(Code::kInvalidArgument, "kernel_type is '", name, "', but must be one of ", known);
}

// An output pixel whose centre falls outside the input gets no taps, and so is zero.
Taps AxisTaps(KernelContext& ctx, int axis, const Filter& filter) {
  const float scale = ctx.input(2).data<float>()[axis - 1];
  const float translation = ctx.input(3).data<float>()[axis - 1];
  TFC_REQUIRE(scale > 0, "scale must be positive, but holds ", scale);
  const float step = 1 / scale;
  const float stretch = ctx.attrs().GetBool("antialias") ? std::max(step, 1.0f) : 1;
  Taps taps(ctx.input(0).dim(axis));
  const auto extent = static_cast<float>(taps.input_size());
  const int64_t size = ctx.output(0).size() > 0 ? ctx.output(0).dim(axis) : 0;
  for (int64_t i = 0; i < size; ++i, taps.NextPosition()) {
    const float center = (static_cast<float>(i) + 0.5f) * step - step * translation;
    if (!(center >= 0 && center <= extent)) continue;
    const float reach = filter.radius * stretch;
    const auto first = static_cast<int64_t>(std::max(std::ceil(center - reach - 0.5f), 0.0f));
    const auto last = static_cast<int64_t>(std::min(center + reach - 0.5f, extent - 1));
    for (int64_t index = first; index <= last; ++index) {
      const float distance = std::abs((static_cast<float>(index) + 0.5f - center) * (1 / stretch));
      if (distance < filter.radius) taps.Add(index, static_cast<float>(filter.weight(distance)));
    }
    taps.Normalize();
  }
  return taps;
}

void ScaleAndTranslate(KernelContext& ctx) {
  const Filter filter = FindFilter(ctx.attrs().GetString("kernel_type"));
  TFC_REQUIRE(ctx.input(2).shape() == Shape{2} && ctx.input(3).shape() == Shape{2},
              "scale and translation must be pairs, but have shapes ", ctx.input(2).shape(),
              " and ", ctx.input(3).shape());
  Tensor& output = AllocateResampled(ctx);
  Resample(ctx.input(0), AxisTaps(ctx, 1, filter), AxisTaps(ctx, 2, filter), output);
}

}  // namespace

TFC_KERNELS(image, scale_and_translate) {
  TFC_KERNEL(ScaleAndTranslate, ScaleAndTranslate).Types("T", kRealTypes);
}

}  // namespace tfcore
