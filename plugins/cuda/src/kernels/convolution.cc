// 2-D convolutions, plain, grouped and depthwise, and their gradients. This file brings the
// operands into cuDNN's form, and the result back.
#include "base/registry.h"
#include "kernels/view.h"
#include "kernels/windows.h"
#include "nvidia/dnn.h"

namespace tfcore::gpu {
namespace {

template <bool kIsDepthwise, Unknown kUnknown>
class Conv {
 public:
  explicit Conv(Attrs attrs) : windows_(attrs) {
    for (const int axis : {0, windows_.channel_axis}) {
      TFC_REQUIRE(windows_.strides[axis] == 1 && windows_.dilations[axis] == 1,
                  "strides and dilations must be 1 for the batch and the channels");
    }
    order_ = windows_.channel_axis == 1 ? Dims{0, 1, 2, 3} : Dims{0, 3, 1, 2};
  }

  void operator()(Context& ctx) const {
    Tensor input = ctx.Input(0), filter = ctx.Input(1);
    const Dims filter_dims =
        kUnknown == Unknown::kFilter ? filter.Vector("filter_sizes") : filter.dims;
    TFC_REQUIRE(RankOf(filter_dims) == 4, "the filter must have rank 4, not shape ", filter_dims);
    const Dims input_dims = kUnknown == Unknown::kInput ? InputDims(ctx, filter_dims) : input.dims;
    const Plan plan = MakePlan(input_dims, filter_dims);
    const Tensor output = kUnknown == Unknown::kOutput ? ctx.Output(0, plan.output) : ctx.Input(2);
    TFC_REQUIRE(output.dims == plan.output, "out_backprop has shape ", output.dims,
                ", but an input of shape ", input_dims, " and a filter of shape ", filter_dims,
                " give ", plan.output);
    if (kUnknown == Unknown::kInput) input = ctx.Output(0, input_dims);
    if (kUnknown == Unknown::kFilter) filter = ctx.Output(0, filter_dims);
    if (input.size() == 0 || filter.size() == 0 || output.size() == 0) {
      FillWithZeros(ctx, kUnknown == Unknown::kInput    ? input
                         : kUnknown == Unknown::kFilter ? filter
                                                        : output);
      return;
    }

    // A depthwise filter [height, width, channels, multiplier] has one input to each group.
    const Convolution& c = plan.convolution;
    const View taps(filter, {c.filter[2], c.filter[3], c.filter[1], c.filter[0]});
    const Dims corner(4);
    const Staged x(ctx, View(input).Permuted(order_), c.input, plan.margin,
                   kUnknown == Unknown::kInput);
    const Staged w(ctx, taps.Permuted({3, 2, 0, 1}), c.filter, corner,
                   kUnknown == Unknown::kFilter);
    const Staged y(ctx, View(output).Permuted(order_), c.output, corner,
                   kUnknown == Unknown::kOutput);
    Convolve(ctx, c, kUnknown, x.dense.floats(), w.dense.floats(), y.dense.floats());
    (kUnknown == Unknown::kInput ? x : kUnknown == Unknown::kFilter ? w : y).CopyBack(ctx);
  }

 private:
  // A view's elements inside a dense array, which has zeros around them if it is larger.
  struct Staged {
    Staged(Context& ctx, const View& view, const Dims& dims, const Dims& corner, bool is_result)
        : original(view), dense(view), inside(view) {
      if (view.dims == dims && view.IsDense()) return;
      const Tensor copy = ctx.Temporary(TF_FLOAT, dims);
      dense = copy;
      inside = dense.Box(corner, view.dims);
      if (is_result) return;
      if (view.dims != dims) FillWithZeros(ctx, copy);
      Copy(ctx, inside, view);
    }

    void CopyBack(Context& ctx) const {
      if (dense.memory != original.memory) Copy(ctx, original, inside);
    }

    View original, dense, inside;
  };

  struct Plan {
    Dims output;  // in the op's format
    Convolution convolution;
    Dims margin = {0, 0};  // where the image starts in the convolution's input
  };

  // Conv2DBackpropInput may be given height and width alone.
  Dims InputDims(Context& ctx, const Dims& filter) const {
    Dims sizes = ctx.Input(0).Vector("input_sizes");
    if (kIsDepthwise || sizes.size() != 2) return sizes;
    sizes.insert(sizes.begin(), ctx.Input(2).WithRank(4, "out_backprop").dims[0]);
    sizes.insert(sizes.begin() + windows_.channel_axis, filter[2]);
    return sizes;
  }

  Plan MakePlan(const Dims& input, const Dims& filter) const {
    TFC_REQUIRE(RankOf(input) == 4, "the input must have rank 4, not shape ", input);
    CountOf(input);
    CountOf(filter);
    const int64_t channels = input[windows_.channel_axis];
    TFC_REQUIRE(kIsDepthwise ? channels == filter[2]
                             : channels > 0 && filter[2] > 0 && channels % filter[2] == 0 &&
                                   filter[3] % (channels / filter[2]) == 0,
                "a filter of shape ", filter, " does not fit an input with ", channels,
                " channels");
    const int64_t outputs = kIsDepthwise ? CheckedMul(channels, filter[3]) : filter[3];
    Plan plan{input,
              {{input[0], channels},
               {outputs, kIsDepthwise ? 1 : filter[2], filter[0], filter[1]},
               {input[0], outputs}}};
    plan.output[windows_.channel_axis] = outputs;
    Convolution& c = plan.convolution;
    for (int i = 0; i < 2; ++i) {
      const int64_t axis = order_[2 + i];
      const WindowAxis window = windows_.Along(axis, input[axis], filter[i]);
      // cuDNN pads both sides alike, and some algorithms only by less than the filter. We add the
      // rest. `after` is the padding that the last window reads, and `spare` what more would not
      // yet make room for another.
      const int64_t after = window.Position(window.output - 1, window.size - 1) + 1 - window.input;
      const int64_t spare = window.stride - 1;
      const int64_t padding =
          scalar::Smaller(scalar::Smaller(window.before, after + spare), window.Extent() - 1);
      plan.margin.push_back(window.before - padding);
      c.input.push_back(window.before - padding + window.input +
                        scalar::Larger<int64_t>(after - padding, 0));
      c.output.push_back(plan.output[axis] = window.output);
      c.padding.push_back(padding);
      c.strides.push_back(window.stride);
      c.dilations.push_back(window.dilation);
    }
    return plan;
  }

  Windows windows_;
  Dims order_;  // from the op's format to channels first
};

template <bool kIsDepthwise>
void RegisterWithGradients(const std::string& op) {
  Register<Conv<kIsDepthwise, Unknown::kOutput>>(op.c_str(), {{"T", kFloat}});
  Register<Conv<kIsDepthwise, Unknown::kInput>>((op + "BackpropInput").c_str(), {{"T", kFloat}},
                                                {"input_sizes"});
  Register<Conv<kIsDepthwise, Unknown::kFilter>>((op + "BackpropFilter").c_str(), {{"T", kFloat}},
                                                 {"filter_sizes"});
}

}  // namespace

void RegisterConvolutionKernels() {
  RegisterWithGradients<false>("Conv2D");
  RegisterWithGradients<true>("DepthwiseConv2dNative");
}

}  // namespace tfcore::gpu
