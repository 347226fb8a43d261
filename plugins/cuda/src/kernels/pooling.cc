// Max and average pooling. A window moves along all four axes, so the layout does not matter.
// Each element of a gradient collects from the windows over it, which fixes the order of its sum.
#include <cmath>

#include "base/registry.h"
#include "kernels/launch.h"
#include "kernels/view.h"
#include "kernels/windows.h"

namespace tfcore::gpu {
namespace {

// A block of a tensor of rank 4.
struct Block {
  TFC_DEVICE int64_t size() const { return count[0] * count[1] * count[2] * count[3]; }

  // Calls visit(index) for its elements, in row-major order.
  template <typename Visit>
  TFC_DEVICE void ForAll(Visit visit) const {
    for (int64_t a = first[0]; a < first[0] + count[0]; ++a) {
      for (int64_t b = first[1]; b < first[1] + count[1]; ++b) {
        for (int64_t c = first[2]; c < first[2] + count[2]; ++c) {
          const int64_t row = ((a * dims[1] + b) * dims[2] + c) * dims[3];
          for (int64_t d = first[3]; d < first[3] + count[3]; ++d) visit(row + d);
        }
      }
    }
  }

  int64_t dims[4], first[4], count[4];
};

struct Grid {
  // The inputs that an output's window covers.
  TFC_DEVICE Block Under(int64_t output) const {
    Block block;
    for (int i = 3; i >= 0; output /= axes[i--].output) {
      const int64_t at = output % axes[i].output;
      block.dims[i] = axes[i].input;
      block.first[i] = axes[i].First(at);
      block.count[i] = axes[i].Count(at);
    }
    return block;
  }

  // The outputs whose windows cover an input.
  TFC_DEVICE Block Over(int64_t input) const {
    Block block;
    for (int i = 3; i >= 0; input /= axes[i--].input) {
      const WindowAxis& axis = axes[i];
      const int64_t padded = input % axis.input + axis.before;
      block.dims[i] = axis.output;
      block.first[i] = padded < axis.size ? 0 : (padded - axis.size) / axis.stride + 1;
      block.count[i] = scalar::Smaller(padded / axis.stride + 1, axis.output) - block.first[i];
    }
    return block;
  }

  // The index of the first maximum under an output, or of the first NaN.
  TFC_DEVICE int64_t Winner(const float* x, int64_t output) const {
    int64_t best = -1;
    float largest = 0;
    Under(output).ForAll([&](int64_t i) {
      if (best >= 0 && (largest != largest || x[i] <= largest)) return;
      best = i;
      largest = x[i];
    });
    return best;
  }

  Dims OutputDims() const {
    return {axes[0].output, axes[1].output, axes[2].output, axes[3].output};
  }

  WindowAxis axes[4];
};

void MaxPool(Context& ctx, const Grid& grid, const Tensor& result) {
  const float* x = ctx.Input(0).data<float>();
  float* y = result.data<float>();
  ForEach(ctx, result.size(), [=] TFC_DEVICE(int64_t i) { y[i] = x[grid.Winner(x, i)]; });
}

void AvgPool(Context& ctx, const Grid& grid, const Tensor& result) {
  const float* x = ctx.Input(0).data<float>();
  float* y = result.data<float>();
  ForEach(ctx, result.size(), [=] TFC_DEVICE(int64_t i) {
    const Block window = grid.Under(i);
    float sum = 0;
    window.ForAll([&](int64_t j) { sum += x[j]; });
    y[i] = sum / static_cast<float>(window.size());
  });
}

void MaxPoolGrad(Context& ctx, const Grid& grid, const Tensor& result) {
  const Tensor gradient = ctx.Input(2);
  const float *x = ctx.Input(0).data<float>(), *dy = gradient.data<float>();
  int64_t* winners = ctx.Scratch<int64_t>(gradient.size());
  ForEach(ctx, gradient.size(), [=] TFC_DEVICE(int64_t i) { winners[i] = grid.Winner(x, i); });
  float* dx = result.data<float>();
  ForEach(ctx, result.size(), [=] TFC_DEVICE(int64_t i) {
    float sum = 0;
    grid.Over(i).ForAll([&](int64_t j) { sum += winners[j] == i ? dy[j] : 0; });
    dx[i] = sum;
  });
}

void AvgPoolGrad(Context& ctx, const Grid& grid, const Tensor& result) {
  const Tensor gradient = ctx.Input(1);
  const float* dy = gradient.data<float>();
  float* shares = ctx.Scratch<float>(gradient.size());
  ForEach(ctx, gradient.size(), [=] TFC_DEVICE(int64_t i) {
    shares[i] = dy[i] / static_cast<float>(grid.Under(i).size());
  });
  float* dx = result.data<float>();
  ForEach(ctx, result.size(), [=] TFC_DEVICE(int64_t i) {
    float sum = 0;
    grid.Over(i).ForAll([&](int64_t j) { sum += shares[j]; });
    dx[i] = sum;
  });
}

template <void (*kPool)(Context&, const Grid&, const Tensor&)>
class Pooling {
 public:
  explicit Pooling(Attrs attrs) : windows_(attrs), sizes_(Windows::List(attrs, "ksize", 4, 1)) {
    int moving_axes = 0;
    for (int64_t i = 0; i < 4; ++i) {
      moving_axes += !IsIdle(i);
      TFC_REQUIRE(windows_.paddings[2 * i] < sizes_[i] && windows_.paddings[2 * i + 1] < sizes_[i],
                  "explicit_paddings must be smaller than the window, but is ", windows_.paddings);
    }
    const int channels = windows_.channel_axis;
    const bool may_pool_channels =
        kPool == MaxPool && moving_axes == 1 && sizes_[channels] == windows_.strides[channels];
    if (!IsIdle(0) || !(IsIdle(channels) || may_pool_channels)) {
      Fail(TF_UNIMPLEMENTED, {"cannot pool over the batch or the channels with the sizes ", sizes_,
                              " and the strides ", windows_.strides});
    }
  }

  void operator()(Context& ctx) const {
    const Tensor first = ctx.Input(0);
    const Dims input = first.type == TF_FLOAT ? first.dims : first.Vector("orig_input_shape");
    TFC_REQUIRE(RankOf(input) == 4, "the input must have rank 4, not shape ", input);
    const int channels = windows_.channel_axis;
    if (input[channels] % sizes_[channels] != 0) {
      Fail(TF_UNIMPLEMENTED,
           {input[channels], " channels cannot be pooled in groups of ", sizes_[channels]});
    }
    const bool is_empty = CountOf(input) == 0;
    Grid grid;
    for (int i = 0; i < 4; ++i) grid.axes[i] = windows_.Along(i, input[i], sizes_[i]);
    const Dims pooled = grid.OutputDims();
    for (int i = 1; i < ctx.num_inputs(); ++i) {
      const Dims dims = ctx.Input(i).dims;
      TFC_REQUIRE(dims == pooled, "input ", i, " has shape ", dims, ", but pooling gives ", pooled);
    }
    const Tensor result = ctx.Output(0, ctx.num_inputs() > 1 ? input : pooled);
    is_empty ? void(FillWithZeros(ctx, result)) : kPool(ctx, grid, result);
  }

 private:
  bool IsIdle(int64_t axis) const { return sizes_[axis] == 1 && windows_.strides[axis] == 1; }

  Windows windows_;
  Dims sizes_;
};

}  // namespace

void RegisterPoolingKernels() {
  Register<Pooling<MaxPool>>("MaxPool", {{"T", kFloat}});
  Register<Pooling<AvgPool>>("AvgPool", {{"T", kFloat}});
  Register<Pooling<MaxPoolGrad>>("MaxPoolGrad", {{"T", kFloat}});
  Register<Pooling<AvgPoolGrad>>("AvgPoolGrad", {{"T", kFloat}}, {"orig_input_shape"});
}

}  // namespace tfcore::gpu
