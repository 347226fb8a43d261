// Batch normalisation. Statistics and other per-channel values are computed in double precision.
#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/kernel.h"
#include "ops/common/independent_loop.h"

namespace tfcore {
namespace {

// A tensor seen as [outer, channels, inner].
struct Layout {
  Layout(const Shape& shape, std::string_view format) {
    const auto axis = static_cast<int>(format.find('C'));
    channels = shape[axis];
    if (shape.num_elements() == 0) return;
    outer = shape.num_elements(0, axis);
    inner = shape.num_elements(axis + 1, shape.rank());
  }

  double per_channel() const { return static_cast<double>(outer * inner); }

  // Calls body(index, channel) for every element, in any order.
  template <typename Body>
  void Map(Body body) const {
    const int64_t run = inner == 1 ? channels : inner;
    ParallelFor(inner == 1 ? outer : outer * channels, static_cast<double>(run),
                [&](int64_t begin, int64_t end) {
                  for (int64_t row = begin; row < end; ++row) {
                    const int64_t start = row * run, channel = row % channels;
                    if (inner == 1) {
                      IndependentLoop(run, [=](int64_t i) { body(start + i, i); });
                    } else {
                      IndependentLoop(run, [=](int64_t i) { body(start + i, channel); });
                    }
                  }
                });
  }

  // For each channel, the sum of term(index, channel).
  template <typename Term>
  std::vector<double> Sum(Term term) const {
    std::vector<double> sums(channels);
    // A thread's share of a row should fill whole cache lines.
    const int64_t group = inner == 1 ? 16 : 1;
    const double cost = static_cast<double>(group) * per_channel();
    ParallelFor((channels + group - 1) / group, cost, [&](int64_t begin, int64_t end) {
      const int64_t first = begin * group, count = std::min(end * group, channels) - first;
      std::vector<double> partial(count);
      for (int64_t row = first; row < outer * channels; row += channels) {
        if (inner == 1) {
          IndependentLoop(
              count, [=, sum = partial.data()](int64_t c) { sum[c] += term(row + c, first + c); });
          continue;
        }
        for (int64_t c = 0; c < count; ++c) {
          double sum = 0;
          for (int64_t i = 0; i < inner; ++i) sum += term((row + c) * inner + i, first + c);
          partial[c] += sum;
        }
      }
      std::copy(partial.begin(), partial.end(), sums.begin() + first);
    });
    return sums;
  }

  int64_t outer = 0;
  int64_t channels;
  int64_t inner = 0;
};

std::vector<double> Doubles(const Tensor& tensor) {
  const Tensor wide = Convert(tensor, DType::kFloat64);
  return {wide.data<double>(), wide.data<double>() + wide.size()};
}

Tensor ToTensor(const std::vector<double>& values, DType dtype) {
  Tensor wide(DType::kFloat64, {std::ssize(values)});
  std::copy(values.begin(), values.end(), wide.data<double>());
  return Convert(wide, dtype);
}

// scale / sqrt(variance + epsilon)
std::vector<double> Gains(std::vector<double> scale, const std::vector<double>& variance,
                          double epsilon) {
  for (size_t c = 0; c < scale.size(); ++c) scale[c] /= std::sqrt(variance[c] + epsilon);
  return scale;
}

// Output 0 becomes (input 0 - mean) * gain + offset.
template <typename T>
void Normalize(KernelContext& ctx, const Layout& layout, const std::vector<double>& mean,
               const std::vector<double>& gain, const Tensor& offset) {
  const Tensor means = ToTensor(mean, kDTypeOf<T>), gains = ToTensor(gain, kDTypeOf<T>);
  const T* center = means.data<T>();
  const T* factor = gains.data<T>();
  const T* shift = offset.data<T>();
  const T* x = ctx.input(0).data<T>();
  T* y = ctx.ReuseOrAllocate(0, ctx.input(0).shape(), {0}).data<T>();
  layout.Map([=](int64_t i, int64_t c) { y[i] = (x[i] - center[c]) * factor[c] + shift[c]; });
}

// Sets an output to the running average, in the input two places on, of a batch's statistic.
void UpdateAverage(KernelContext& ctx, int output, std::vector<double> values, double correction) {
  const double weight = ctx.attrs().GetFloat("exponential_avg_factor");
  for (double& value : values) value *= weight * correction;
  if (weight != 1) {
    const std::vector<double> previous = Doubles(ctx.input(output + 2));
    for (size_t c = 0; c < values.size(); ++c) values[c] += (1 - weight) * previous[c];
  }
  ctx.set_output(output, ToTensor(values, ctx.output_type(output)));
}

// Outputs 3 and 4 are the mean and the variance that normalised the batch, for the gradient.
void FusedBatchNorm(KernelContext& ctx) {
  const Layout layout(ctx.InferShapes()[0], ctx.attrs().GetString("data_format"));
  std::vector<double> mean, variance;
  if (ctx.attrs().GetBool("is_training")) {
    const double count = layout.per_channel();
    const float* x = ctx.input(0).data<float>();
    mean = layout.Sum([=](int64_t i, int64_t) { return x[i]; });
    for (double& sum : mean) sum /= count;
    variance = layout.Sum([=, center = mean.data()](int64_t i, int64_t c) {
      return (x[i] - center[c]) * (x[i] - center[c]);
    });
    for (double& sum : variance) sum /= count;
    UpdateAverage(ctx, 1, mean, 1);
    UpdateAverage(ctx, 2, variance, count / std::max(count - 1, 1.0));
    ctx.set_output(3, ToTensor(mean, DType::kFloat32));
    ctx.set_output(4, ToTensor(variance, DType::kFloat32));
  } else {
    mean = Doubles(ctx.input(3));
    variance = Doubles(ctx.input(4));
    for (int i = 1; i < 5; ++i) ctx.set_output(i, ctx.input(4 - i % 2));
  }
  if (ctx.num_outputs() > 5) ctx.set_output(5, Tensor::Scalar(0.0f));
  const double epsilon = ctx.attrs().GetFloat("epsilon");
  Normalize<float>(ctx, layout, mean, Gains(Doubles(ctx.input(1)), variance, epsilon),
                   ctx.input(2));
}

void FusedBatchNormGrad(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Layout layout(shape, ctx.attrs().GetString("data_format"));
  const double epsilon = ctx.attrs().GetFloat("epsilon");
  const float* dy = ctx.input(0).data<float>();
  const float* x = ctx.input(1).data<float>();
  const float* mean = ctx.input(3).data<float>();
  const std::vector<double> variance = Doubles(ctx.input(4));
  const std::vector<double> gain = Gains(Doubles(ctx.input(2)), variance, epsilon);
  std::vector<double> level = layout.Sum([=](int64_t i, int64_t) { return dy[i]; });
  std::vector<double> slope =
      layout.Sum([=](int64_t i, int64_t c) { return dy[i] * (double{x[i]} - mean[c]); });
  ctx.set_output(1, ToTensor(Gains(slope, variance, epsilon), DType::kFloat32));
  ctx.set_output(2, ToTensor(level, DType::kFloat32));
  ctx.Allocate(3, {0});
  ctx.Allocate(4, {0});

  float* dx = ctx.Allocate(0, shape).data<float>();
  const double* factor = gain.data();
  if (!ctx.attrs().GetBool("is_training")) {
    return layout.Map([=](int64_t i, int64_t c) { dx[i] = static_cast<float>(dy[i] * factor[c]); });
  }
  // The batch's own statistics absorb the part of dy that is constant or linear in x.
  for (int64_t c = 0; c < layout.channels; ++c) {
    level[c] /= layout.per_channel();
    slope[c] /= layout.per_channel() * (variance[c] + epsilon);
  }
  layout.Map([=, constant = level.data(), linear = slope.data()](int64_t i, int64_t c) {
    dx[i] = static_cast<float>(factor[c] * (dy[i] - constant[c] - (x[i] - mean[c]) * linear[c]));
  });
}

void GlobalNormalization(KernelContext& ctx) {
  const Layout layout(ctx.InferShapes()[0], "NHWC");
  std::vector<double> scale(layout.channels, 1.0);
  if (ctx.attrs().GetBool("scale_after_normalization")) scale = Doubles(ctx.input(4));
  const double epsilon = ctx.attrs().GetFloat("variance_epsilon");
  const auto normalize =
      ctx.output_type(0) == DType::kFloat32 ? Normalize<float> : Normalize<double>;
  normalize(ctx, layout, Doubles(ctx.input(1)), Gains(scale, Doubles(ctx.input(2)), epsilon),
            ctx.input(3));
}

}  // namespace

TFC_KERNELS(nn, batch_norm) {
  constexpr DType kFloat = DType::kFloat32;
  TFC_KERNEL(FusedBatchNorm, FusedBatchNorm).Types("T", kFloat);
  TFC_KERNEL(FusedBatchNormV2, FusedBatchNorm).Types("T", kFloat).ViaFloat32("T");
  TFC_KERNEL(FusedBatchNormV3, FusedBatchNorm)
      .Types("T", kFloat)
      .ViaFloat32("T")
      .Types("U", kFloat);
  TFC_KERNEL(FusedBatchNormGrad, FusedBatchNormGrad).Types("T", kFloat);
  TFC_KERNEL(FusedBatchNormGradV2, FusedBatchNormGrad).Types("T", kFloat).ViaFloat32("T");
  TFC_KERNEL(FusedBatchNormGradV3, FusedBatchNormGrad).Types("T", kFloat).ViaFloat32("T");
  TFC_KERNEL(BatchNormWithGlobalNormalization, GlobalNormalization)
      .Types("T", kFloatTypes)
      .ViaFloat32("T");
}

}  // namespace tfcore
