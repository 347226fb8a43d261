#include "core/convert.h"
#include "core/kernel.h"
#include "ops/array/array_rules.h"
#include "ops/common/elements.h"

namespace tfcore {
namespace {

void ShapeOfEach(KernelContext& ctx) {
  for (int i = 0; i < ctx.num_inputs(); ++i) {
    ctx.set_output(i, Tensor::FromInts(ctx.output_type(i), ctx.input(i).shape().dims()));
  }
}

void Size(KernelContext& ctx) {
  const int64_t size = ctx.input(0).size();
  ctx.set_output(0, Tensor::FromInts(ctx.output_type(0), {&size, 1}, {}));
}

void Rank(KernelContext& ctx) { ctx.set_output(0, Tensor::Scalar<int32_t>(ctx.input(0).rank())); }

void Reshape(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  ctx.set_output(0, input.Reshaped(array::ReshapedShape(input.shape(), ctx.input(1))));
}

void ExpandDims(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  ctx.set_output(0, input.Reshaped(array::ExpandedShape(input.shape(), ctx.input(1))));
}

class Squeeze : public Kernel {
 public:
  explicit Squeeze(KernelSetup& setup) : axes_(setup.attrs().GetInts("squeeze_dims")) {}

  void Compute(KernelContext& ctx) override {
    const Tensor& input = ctx.input(0);
    ctx.set_output(0, input.Reshaped(array::SqueezedShape(input.shape(), axes_)));
  }

 private:
  std::vector<int64_t> axes_;
};

void EnsureShape(KernelContext& ctx) {
  const Shape& wanted = ctx.attrs().GetShape("shape");
  TFC_REQUIRE(ctx.input(0).shape().IsCompatibleWith(wanted), "the input has shape ",
              ctx.input(0).shape(), ", which does not fit ", wanted);
  ctx.set_output(0, ctx.TakeInput(0));
}

void Bitcast(KernelContext& ctx) {
  ctx.set_output(0, ctx.input(0).Bitcast(ctx.output_type(0), ctx.InferShapes()[0]));
}

void BroadcastArgs(KernelContext& ctx) {
  const Shape shape = Broadcast(ctx.input(0).ToShape("s0"), ctx.input(1).ToShape("s1"));
  ctx.set_output(0, Tensor::FromInts(ctx.output_type(0), shape.dims()));
}

// The axes to sum a gradient over: where an operand has size 1, or no axis at all.
void BroadcastGradientArgs(KernelContext& ctx) {
  const Shape operands[] = {ctx.input(0).ToShape("s0"), ctx.input(1).ToShape("s1")};
  const int rank = operands[0] == operands[1] ? 0 : Broadcast(operands[0], operands[1]).rank();
  for (int i = 0; i < 2; ++i) {
    const int missing = rank - operands[i].rank();
    Shape axes;
    for (int axis = 0; axis < rank; ++axis) {
      if (axis < missing || operands[i][axis - missing] == 1) axes.Append(axis);
    }
    ctx.set_output(i, Tensor::FromInts(ctx.output_type(i), axes.dims()));
  }
}

// Old graphs may give a scalar for `dims`, and a vector of one for `value`.
void Fill(KernelContext& ctx) {
  const Tensor& dims = ctx.input(0);
  const Tensor& value = ctx.input(1);
  TFC_REQUIRE(value.rank() <= 1 && value.size() == 1, "value must be a scalar, but has shape ",
              value.shape());
  ctx.set_output(0, Filled(value, (dims.rank() == 0 ? dims.Reshaped({1}) : dims).ToShape("dims")));
}

// Zeros even without `init`, so that no output shows what memory held before.
void Empty(KernelContext& ctx) {
  ctx.set_output(0, Tensor::Zeros(ctx.output_type(0), ctx.input(0).ToShape()));
}

void ZerosLike(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  Tensor zeros = Tensor::Zeros(input.dtype(), input.shape());
  for (int64_t i = 0; input.dtype() == DType::kVariant && i < input.size(); ++i) {
    const Ref<Object>& object = input.data<Ref<Object>>()[i];
    if (object) zeros.data<Ref<Object>>()[i] = object->ZerosLike();
  }
  ctx.set_output(0, std::move(zeros));
}

void OnesLike(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  ctx.set_output(0, Filled(Convert(Tensor::Scalar<int32_t>(1), input.dtype()), input.shape()));
}

void DeepCopy(KernelContext& ctx) { ctx.set_output(0, ctx.input(0).Clone()); }

}  // namespace

TFC_KERNELS(array, shape) {
  TFC_KERNEL(Shape, ShapeOfEach);
  TFC_KERNEL(ShapeN, ShapeOfEach);
  TFC_KERNEL(Size, Size);
  TFC_KERNEL(Rank, Rank);
  TFC_KERNEL(Reshape, Reshape);
  TFC_KERNEL(ExpandDims, ExpandDims);
  TFC_KERNEL(Squeeze, Make<Squeeze>);
  TFC_KERNEL(EnsureShape, EnsureShape);
  TFC_KERNEL(Bitcast, Bitcast);
  TFC_KERNEL(BroadcastArgs, BroadcastArgs);
  TFC_KERNEL(BroadcastGradientArgs, BroadcastGradientArgs);
  TFC_KERNEL(Fill, Fill);
  TFC_KERNEL(Empty, Empty).Types("dtype", kAllTypes - kObjectTypes);
  TFC_KERNEL(ZerosLike, ZerosLike).Types("T", kAllTypes - DType::kResource);
  TFC_KERNEL(OnesLike, OnesLike);
  TFC_KERNEL(DeepCopy, DeepCopy);
}

}  // namespace tfcore
