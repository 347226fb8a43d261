#include "ops/activation/bias_rules.h"
#include "ops/common/elementwise.h"
#include "ops/common/reduce_axes.h"

namespace tfcore {
namespace {

// The shape with every axis but that of the channels set to 1.
Shape ChannelsOnly(const Shape& shape, int axis) {
  Shape channels = Shape::OfRank(shape.rank(), 1);
  channels[NormalizeAxis(axis, shape.rank())] = shape.dim(axis);
  return channels;
}

class BiasAdd : public ElementwiseKernel {
 public:
  explicit BiasAdd(const KernelSetup& setup)
      : ElementwiseKernel(setup, ChooseLoop<kAddFunction, kWideNumbers, &Loops::add>(setup)),
        axis_(BiasAxis(setup.attrs())) {}

  void Compute(KernelContext& ctx) override {
    const Tensor &value = ctx.input(0), &bias = ctx.input(1);
    if (value.rank() < 2 || bias.rank() != 1 || bias.size() != value.dim(axis_)) {
      ctx.InferShapes();  // Throws, and says why.
    }
    const Tensor spread =
        axis_ == -1 ? Tensor() : bias.Reshaped(ChannelsOnly(value.shape(), axis_));
    const Tensor* inputs[] = {&value, spread.valid() ? &spread : &bias};
    Apply(ctx, inputs, value.shape());
  }

 private:
  int axis_;
};

void BiasAddGrad(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Shape kept = ChannelsOnly(ctx.input(0).shape(), BiasAxis(ctx.attrs()));
  ctx.set_output(0, ReduceAxes(Reduction::kSum, ctx.input(0), kept, shape));
}

}  // namespace

TFC_KERNELS(activation, bias) {
  TFC_KERNEL(BiasAdd, Make<BiasAdd>).Types("T", kNumberTypes);
  TFC_KERNEL(BiasAddV1, Make<BiasAdd>).Types("T", kNumberTypes);
  TFC_KERNEL(BiasAddGrad, BiasAddGrad).Types("T", kNumberTypes);
}

}  // namespace tfcore
