// Local response normalisation: x / (bias + alpha * the sum of squares of nearby channels)^beta.
#include <algorithm>
#include <cmath>

#include "base/allocator.h"
#include "base/thread_pool.h"
#include "core/kernel.h"
#include "ops/common/independent_loop.h"

namespace tfcore {
namespace {

void DivideByPower(const float* x, const float* base, float beta, float* y, int64_t count) {
  // The exponents that models use need only square roots, which vectorise.
  if (beta == 0.5f) {
    IndependentLoop(count, [=](int64_t c) { y[c] = x[c] / std::sqrt(base[c]); });
  } else if (beta == 0.75f) {
    IndependentLoop(count, [=](int64_t c) {
      const float root = std::sqrt(base[c]);
      y[c] = x[c] / (root * std::sqrt(root));
    });
  } else {
    for (int64_t c = 0; c < count; ++c) y[c] = x[c] * std::pow(base[c], -beta);
  }
}

void Lrn(KernelContext& ctx) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  const int64_t depth_radius = ctx.attrs().GetInt("depth_radius");
  TFC_REQUIRE(depth_radius >= 0, "depth_radius must not be negative, but is ", depth_radius);
  if (output.size() == 0) return;
  const int64_t channels = output.dim(3), radius = std::min(depth_radius, channels - 1);
  const double bias = ctx.attrs().GetFloat("bias"), alpha = ctx.attrs().GetFloat("alpha");
  const float beta = ctx.attrs().GetFloat("beta");

  const auto cost = static_cast<double>(channels * (radius + 10));
  ParallelFor(output.size() / channels, cost, [&](int64_t begin, int64_t end) {
    std::vector<double> padded_squares(channels + 2 * radius), window_sums(channels);
    const AlignedArray<float> bases(channels);
    double* squares = padded_squares.data() + radius;
    double* sums = window_sums.data();
    float* base = bases.data();
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      const float* x = ctx.input(0).data<float>() + pixel * channels;
      IndependentLoop(channels, [=](int64_t c) { sums[c] = squares[c] = double{x[c]} * x[c]; });
      for (int64_t k = 1; k <= radius; ++k) {
        IndependentLoop(channels, [=](int64_t c) { sums[c] += squares[c - k] + squares[c + k]; });
      }
      IndependentLoop(channels,
                      [=](int64_t c) { base[c] = static_cast<float>(bias + alpha * sums[c]); });
      DivideByPower(x, base, beta, output.data<float>() + pixel * channels, channels);
    }
  });
}

void LrnGrad(KernelContext& ctx) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  const int64_t depth_radius = ctx.attrs().GetInt("depth_radius");
  TFC_REQUIRE(depth_radius >= 0, "depth_radius must not be negative, but is ", depth_radius);
  const int64_t channels = output.dim(3), radius = std::min(depth_radius, channels);
  const double bias = ctx.attrs().GetFloat("bias"), alpha = ctx.attrs().GetFloat("alpha");
  const double beta = ctx.attrs().GetFloat("beta");
  std::vector<double> sums;
  for (int64_t first = 0; first < output.size(); first += channels) {
    const float *dy = ctx.input(0).data<float>() + first, *x = ctx.input(1).data<float>() + first,
                *y = ctx.input(2).data<float>() + first;
    sums.assign(channels, 0);
    for (int64_t c = 0; c < channels; ++c) {
      const int64_t begin = std::max<int64_t>(c - radius, 0);
      const int64_t end = std::min(c + radius + 1, channels);
      double base = bias;
      for (int64_t k = begin; k < end; ++k) base += alpha * x[k] * x[k];
      sums[c] += dy[c] * std::pow(base, -beta);
      for (int64_t k = begin; k < end; ++k)
        sums[k] -= 2 * alpha * beta * x[k] * y[c] / base * dy[c];
    }
    std::copy(sums.begin(), sums.end(), output.data<float>() + first);
  }
}

}  // namespace

TFC_KERNELS(nn, lrn) {
  TFC_KERNEL(LRN, Lrn).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(LRNGrad, LrnGrad).Types("T", DType::kFloat32).ViaFloat32("T");
}

}  // namespace tfcore
