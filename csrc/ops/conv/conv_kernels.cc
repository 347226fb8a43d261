#include "ops/conv/forward_kernel.h"

namespace tfcore {
namespace {

class Conv : public ForwardKernel {
 public:
  explicit Conv(KernelSetup& setup) : ForwardKernel(setup) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = OutputShape(ctx);
    if (shape.num_elements() == 0 || HasEmptyOperand(ctx)) {
      return ctx.set_output(0, Tensor::Zeros(ctx.output_type(0), shape));
    }
    Tensor result(ctx.output_type(0), ChannelsLastShape(rule(), shape));
    Convolve(ctx, shape, result);
    ctx.set_output(0, FromChannelsLast(rule(), result));
  }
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
