// Ops with a parameter for each channel: biases and batch normalisation.
#include "base/registry.h"
#include "kernels/map.h"
#include "kernels/reduce.h"

namespace tfcore::gpu {
namespace {

struct Channels {
  Channels(const Tensor& x, int axis)
      : count(x.dims[axis]), inner(CountOf(Part(x.dims, axis + 1))) {}

  TFC_DEVICE int64_t Of(int64_t element) const { return element / inner % count; }
  const float* Parameter(const Tensor& tensor, const char* name) const {
    TFC_REQUIRE(tensor.dims == Dims{count}, name, " must be a vector for ", count,
                " channels, but has shape ", tensor.dims);
    return tensor.data<float>();
  }

  int64_t count, inner;
};

Reduction AllAxesBut(const Tensor& x, int axis) {
  std::vector<bool> is_reduced(x.rank(), true);
  is_reduced[axis] = false;
  return Reduction::Of(x, is_reduced);
}

// BiasAdd and its gradient.
struct Bias {
  explicit Bias(Attrs attrs) : is_channels_first(attrs.String("data_format") == "NCHW") {}

  void operator()(Context& ctx) const {
    const Tensor x = ctx.Input(0);
    TFC_REQUIRE(x.rank() >= 2, "the input must have rank 2 or more, but has shape ", x.dims);
    const int axis = is_channels_first ? 1 : x.rank() - 1;
    if (ctx.num_inputs() == 1) {
      SumOf(ctx, AllAxesBut(x, axis), x.data<float>(), ctx.Output(0, {x.dims[axis]}).data<float>());
      return;
    }
    const Tensor bias = ctx.Input(1);
    Channels(x, axis).Parameter(bias, "the bias");
    Dims dims = bias.dims;
    dims.resize(x.rank() - axis, 1);
    AddOrSubtract(ctx, false, x, View(bias, dims), ctx.Output(0, x.dims));
  }

  bool is_channels_first;
};

struct NormAttrs {
  explicit NormAttrs(Attrs attrs)
      : format(attrs.String("data_format")),
        epsilon(attrs.Float("epsilon")),
        is_training(attrs.Bool("is_training")) {}

  int AxisOf(const Tensor& x) const {
    x.WithRank(static_cast<int>(format.size()), "x");
    return static_cast<int>(format.find('C'));
  }

  std::string format;
  float epsilon;
  bool is_training;
};

// Sets outputs 1 and 2 to the running averages, and 3 and 4 to the batch's mean and variance.
void MeasureBatch(Context& ctx, const Tensor& input, int axis, float weight, const float*& mean_out,
                  const float*& variance_out) {
  const Channels channels(input, axis);
  const Reduction plan = AllAxesBut(input, axis);
  const auto count = static_cast<float>(plan.reduced.size);
  for (const int i : {3, 4}) ctx.Input(i).WithRank(1, "a running average");
  const bool blends = weight != 1;
  const float* old_mean = blends ? channels.Parameter(ctx.Input(3), "mean") : nullptr;
  const float* old_variance = blends ? channels.Parameter(ctx.Input(4), "variance") : nullptr;
  const Dims dims = {channels.count};
  float* new_mean = ctx.Output(1, dims).data<float>();
  float* new_variance = ctx.Output(2, dims).data<float>();
  const float* x = input.data<float>();
  float* mean = SumOf(ctx, plan, x, ctx.Output(3, dims).data<float>());
  float* variance = Reduce<SumOp>(
      ctx, plan,
      [=] TFC_DEVICE(Element e) {
        return scalar::SquaredDifference()(x[e.offset], mean[e.result] / count);
      },
      ctx.Output(4, dims).data<float>());
  const float unbias = count / scalar::Larger(count - 1, 1.0F);
  ForEach(ctx, channels.count, [=] TFC_DEVICE(int64_t c) {
    mean[c] /= count;
    variance[c] /= count;
    new_mean[c] = weight * mean[c] + (blends ? (1 - weight) * old_mean[c] : 0);
    new_variance[c] = weight * unbias * variance[c] + (blends ? (1 - weight) * old_variance[c] : 0);
  });
  mean_out = mean;
  variance_out = variance;
}

struct BatchNorm : NormAttrs {
  explicit BatchNorm(Attrs attrs)
      : NormAttrs(attrs), weight(attrs.Float("exponential_avg_factor")) {}

  void operator()(Context& ctx) const {
    const Tensor input = ctx.Input(0);
    const int axis = AxisOf(input);
    const Channels channels(input, axis);
    const float* scale = channels.Parameter(ctx.Input(1), "scale");
    const float* offset = channels.Parameter(ctx.Input(2), "offset");
    const float *mean = nullptr, *variance = nullptr;
    if (is_training) {
      MeasureBatch(ctx, input, axis, weight, mean, variance);
    } else {
      mean = channels.Parameter(ctx.Input(3), "mean");
      variance = channels.Parameter(ctx.Input(4), "variance");
      for (int i = 1; i < 5; ++i) ctx.SetOutput(i, ctx.Input(4 - i % 2));
    }
    if (ctx.num_outputs() > 5) FillWithZeros(ctx, ctx.Output(5, {}));
    const float *x = input.data<float>(), small = epsilon;
    float* y = ctx.Output(0, input.dims).data<float>();
    ForEach(ctx, input.size(), [=] TFC_DEVICE(int64_t i) {
      const int64_t c = channels.Of(i);
      y[i] = (x[i] - mean[c]) * (scale[c] / std::sqrt(variance[c] + small)) + offset[c];
    });
  }

  float weight;
};

struct BatchNormGradient : NormAttrs {
  using NormAttrs::NormAttrs;

  void operator()(Context& ctx) const {
    const Tensor gradient = ctx.Input(0), input = ctx.Input(1);
    TFC_REQUIRE(gradient.dims == input.dims, "y_backprop has shape ", gradient.dims,
                ", but x has shape ", input.dims);
    const int axis = AxisOf(input);
    const Channels channels(input, axis);
    const float* scale = channels.Parameter(ctx.Input(2), "scale");
    const float* mean = channels.Parameter(ctx.Input(3), "reserve_space_1");
    const float* variance = channels.Parameter(ctx.Input(4), "reserve_space_2");
    const float *dy = gradient.data<float>(), *x = input.data<float>(), small = epsilon;
    const Reduction plan = AllAxesBut(input, axis);
    const float* dscale = Reduce<SumOp>(
        ctx, plan,
        [=] TFC_DEVICE(Element e) {
          return dy[e.offset] * (x[e.offset] - mean[e.result]) /
                 std::sqrt(variance[e.result] + small);
        },
        ctx.Output(1, {channels.count}).data<float>());
    const float* doffset = SumOf(ctx, plan, dy, ctx.Output(2, {channels.count}).data<float>());
    ctx.Output(3, {0});
    ctx.Output(4, {0});
    // The batch's own statistics absorb the part of dy that is constant or linear in x.
    const bool absorbs = is_training;
    const auto count = static_cast<float>(plan.reduced.size);
    float* dx = ctx.Output(0, input.dims).data<float>();
    ForEach(ctx, input.size(), [=] TFC_DEVICE(int64_t i) {
      const int64_t c = channels.Of(i);
      const float deviation = std::sqrt(variance[c] + small);
      const float absorbed =
          absorbs ? (doffset[c] + (x[i] - mean[c]) / deviation * dscale[c]) / count : 0;
      dx[i] = scale[c] / deviation * (dy[i] - absorbed);
    });
  }
};

}  // namespace

void RegisterChannelKernels() {
  for (const char* op : {"BiasAdd", "BiasAddGrad"}) Register<Bias>(op, {{"T", kFloat}});
  Register<BatchNorm>("FusedBatchNorm", {{"T", kFloat}});
  Register<BatchNormGradient>("FusedBatchNormGrad", {{"T", kFloat}});
  for (const char* op : {"FusedBatchNormV2", "FusedBatchNormV3"})
    Register<BatchNorm>(op, {{"T", kFloat}, {"U", kFloat}});
  for (const char* op : {"FusedBatchNormGradV2", "FusedBatchNormGradV3"})
    Register<BatchNormGradient>(op, {{"T", kFloat}, {"U", kFloat}});
}

}  // namespace tfcore::gpu
