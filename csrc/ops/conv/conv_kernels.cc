#include "ops/common/fused_epilogue.h"
#include "ops/conv/convolver.h"

namespace tfcore {
namespace {

// The base of the forward kernels: it prepares a constant filter once.
class ForwardKernel : public Kernel {
 protected:
  explicit ForwardKernel(KernelSetup& setup) : rule_(setup.node()) {
    const Tensor* filter = setup.constant(1);
    if (!filter || filter->size() == 0 || filter->rank() != rule_.spatial_rank() + 2) return;
    constant_.emplace(*filter, filter->dim(-1) * (rule_.is_depthwise() ? filter->dim(-2) : 1),
                      true);
    constant_shape_ = filter->shape();
    setup.ReleaseConstant(1);
  }

  const Shape& FilterShape(const KernelContext& ctx) const {
    return constant_ ? constant_shape_ : ctx.input(1).shape();
  }

  Shape OutputShape(const KernelContext& ctx) const {
    return rule_.OutputShape(ctx.input(0).shape(), FilterShape(ctx));
  }

  // An output can have elements although these have none, thanks to padding.
  bool HasEmptyOperand(const KernelContext& ctx) const {
    return ctx.input(0).size() == 0 || FilterShape(ctx).num_elements() == 0;
  }

  // `target` is a Tensor or a simd::Output, channels-last.
  template <typename Target>
  void Convolve(const KernelContext& ctx, const Shape& output, Target& target) const {
    const simd::ConvGeometry geometry =
        MakeGeometry(rule_, ctx.input(0).shape(), FilterShape(ctx), output);
    const Tensor input = ToChannelsLast(rule_, ctx.input(0));
    if (constant_) return constant_->Apply(geometry, input, target);
    Convolver(ctx.input(1), geometry.out_channels, false).Apply(geometry, input, target);
  }

  const ConvRule rule_;

 private:
  std::optional<Convolver> constant_;
  Shape constant_shape_;
};

class Conv : public ForwardKernel {
 public:
  explicit Conv(KernelSetup& setup) : ForwardKernel(setup) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = OutputShape(ctx);
    if (shape.num_elements() == 0 || HasEmptyOperand(ctx)) {
      return ctx.set_output(0, Tensor::Zeros(ctx.output_type(0), shape));
    }
    Tensor result(ctx.output_type(0), ChannelsLastShape(rule_, shape));
    Convolve(ctx, shape, result);
    ctx.set_output(0, FromChannelsLast(rule_, result));
  }
};

class FusedConv : public ForwardKernel {
 public:
  explicit FusedConv(KernelSetup& setup) : ForwardKernel(setup), epilogue_(setup.node()) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = OutputShape(ctx);
    const Shape& filter = FilterShape(ctx);
    // One tap, and no chance of being depthwise: see simd/conv.h.
    const bool may_overwrite = !rule_.is_depthwise() && filter[0] * filter[1] == 1 && filter[2] > 1;
    epilogue_.Run(ctx, shape, may_overwrite, [&](const simd::Output<float>& out) {
      if (!HasEmptyOperand(ctx)) return Convolve(ctx, shape, out);
      simd::Gemm<float>(shape.num_elements(0, 3), shape[3], 0, {}, {}, out);
    });
  }

 private:
  const FusedEpilogue epilogue_;
};

}  // namespace

TFC_KERNELS(conv, conv) {
  TFC_KERNEL(Conv, Make<Conv>).Types("T", kFloatTypes | DType::kInt32).ViaFloat32("T");
  TFC_KERNEL(Conv2D, Make<Conv>).Types("T", kFloatTypes | DType::kInt32).ViaFloat32("T");
  TFC_KERNEL(Conv3D, Make<Conv>).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(DepthwiseConv2dNative, Make<Conv>).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(_Conv2DFused, Make<FusedConv>);
  TFC_KERNEL(_DepthwiseConv2DFused, Make<FusedConv>);
}

}  // namespace tfcore
