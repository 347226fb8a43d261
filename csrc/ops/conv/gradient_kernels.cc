#include "core/kernel.h"
#include "ops/conv/transposed_convolver.h"

namespace tfcore {
namespace {

class InputGradient : public Kernel {
 public:
  explicit InputGradient(KernelSetup& setup) : rule_(setup.node()) {
    const Tensor* filter = setup.constant(1);
    if (!filter || filter->size() == 0 || filter->rank() != rule_.spatial_rank() + 2) return;
    // The filter is not released, since input_sizes may yet ask for another number of groups.
    constant_groups_ = rule_.is_depthwise() ? filter->dim(-2) : 1;
    constant_.emplace(rule_, *filter, constant_groups_, true);
  }

  void Compute(KernelContext& ctx) override {
    const Tensor& filter = ctx.input(1);
    const Shape& gradient_shape = ctx.input(2).shape();
    const Shape shape =
        rule_.InputShape(ctx.input(0).ToShape("input_sizes"), filter.shape(), gradient_shape);
    if (shape.num_elements() == 0 || filter.size() == 0 || ctx.input(2).size() == 0) {
      return ctx.set_output(0, Tensor::Zeros(filter.dtype(), shape));
    }
    const simd::ConvGeometry forward = MakeGeometry(rule_, shape, filter.shape(), gradient_shape);
    const Tensor gradient = ToChannelsLast(rule_, ctx.input(2));
    const auto apply = [&](const TransposedConvolver& convolver) {
      const Tensor result = convolver.Apply(forward, gradient, ChannelsLastShape(rule_, shape));
      ctx.set_output(0, FromChannelsLast(rule_, result));
    };
    if (constant_ && forward.groups == constant_groups_) return apply(*constant_);
    apply({rule_, filter, forward.groups, false});
  }

 private:
  const ConvRule rule_;
  std::optional<TransposedConvolver> constant_;
  int64_t constant_groups_ = 0;
};

template <typename T>
void ComputeFilterGradient(simd::ConvGeometry g, const Tensor& input, const Tensor& gradient,
                           T* result) {
  if (!IsDepthwise(g))
    return simd::ConvFilterGradient(g, input.data<T>(), gradient.data<T>(), result);
  const Tensor repeated = RepeatChannels(input, g);
  simd::DepthwiseFilterGradient(g, repeated.data<T>(), gradient.data<T>(), result);
}

class FilterGradient : public Kernel {
 public:
  explicit FilterGradient(KernelSetup& setup) : rule_(setup.node()) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = ctx.input(1).ToShape("filter_sizes");
    const Tensor& input = ctx.input(0);
    const Tensor& gradient = ctx.input(2);
    rule_.CheckGradient(input.shape(), shape, gradient.shape());
    if (shape.num_elements() == 0 || input.size() == 0 || gradient.size() == 0) {
      return ctx.set_output(0, Tensor::Zeros(input.dtype(), shape));
    }
    const simd::ConvGeometry geometry = MakeGeometry(rule_, input.shape(), shape, gradient.shape());
    const Tensor x = ToChannelsLast(rule_, input);
    const Tensor dy = ToChannelsLast(rule_, gradient);
    Tensor& result = ctx.Allocate(0, shape);
    if (result.dtype() == DType::kFloat32) {
      ComputeFilterGradient(geometry, x, dy, result.data<float>());
    } else {
      ComputeFilterGradient(geometry, x, dy, result.data<double>());
    }
  }

 private:
  const ConvRule rule_;
};

}  // namespace

TFC_KERNELS(conv, gradient) {
  TFC_KERNEL(Conv2DBackpropInput, Make<InputGradient>)
      .Types("T", kFloatTypes | DType::kInt32)
      .ViaFloat32("T");
  TFC_KERNEL(Conv3DBackpropInputV2, Make<InputGradient>).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(DepthwiseConv2dNativeBackpropInput, Make<InputGradient>)
      .Types("T", kFloatTypes)
      .ViaFloat32("T");
  TFC_KERNEL(Conv2DBackpropFilter, Make<FilterGradient>).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(Conv3DBackpropFilterV2, Make<FilterGradient>).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(DepthwiseConv2dNativeBackpropFilter, Make<FilterGradient>)
      .Types("T", kFloatTypes)
      .ViaFloat32("T");
}

}  // namespace tfcore
