// Each of these is a transposition, once the axes are split into blocks.
#include "core/copy.h"
#include "core/kernel.h"
#include "ops/array/padding.h"
#include "ops/common/elements.h"
#include "ops/common/strided_slice.h"

namespace tfcore {
namespace {

template <bool kToDepth>
void MoveDepth(KernelContext& ctx) {
  const std::string& format = ctx.attrs().GetString("data_format");
  if (format == "NCHW_VECT_C") Fail(Code::kUnimplemented, "the CPU does not take ", format);
  const Tensor& input = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  if (input.size() == 0) return ctx.set_output(0, Tensor(input.dtype(), shape));
  const int64_t b = ctx.attrs().GetInt("block_size");
  const Shape& deep = kToDepth ? shape : input.shape();
  const int64_t n = deep[0];
  Tensor result;
  if (format == "NHWC") {
    const int64_t run = deep[3] / b;  // one row of a block
    const Shape split =
        kToDepth ? Shape{n * deep[1], b, deep[2], run} : Shape{n * deep[1], deep[2], b, run};
    result = Transpose(input.Reshaped(split), {0, 2, 1, 3});
  } else if (const int64_t c = deep[1] / (b * b); kToDepth) {
    result = Transpose(input.Reshaped({n, c, deep[2], b, deep[3], b}), {0, 3, 5, 1, 2, 4});
  } else {
    result = Transpose(input.Reshaped({n, b, b, c, deep[2], deep[3]}), {0, 3, 4, 1, 5, 2});
  }
  ctx.set_output(0, result.Reshaped(shape));
}

// How a tensor in space form lines up with the same tensor in batch form, which is not empty.
struct Blocking {
  Blocking(const KernelContext& ctx, const Shape& batched) : padded(batched) {
    const Tensor& margins = ctx.input(ctx.num_inputs() - 1);
    const Shape block = ctx.num_inputs() == 2 ? Shape::OfRank(2, ctx.attrs().GetInt("block_size"))
                                              : ctx.input(1).ToShape();
    const int spatial = block.rank();
    before = Shape::OfRank(batched.rank(), 0);
    padded[0] /= block.num_elements();
    split = {padded[0]};
    for (int64_t i = 0; i < spatial; ++i) {
      before[i + 1] = IntAt(margins, 2 * i);
      padded[i + 1] *= block[i];
      split.Append(batched[i + 1]).Append(block[i]);
      order.Append(2 * i + 2);
    }
    split.Append(batched.num_elements(spatial + 1, batched.rank()));
    order.Append(0);
    for (int i = 0; i <= spatial; ++i) order.Append(2 * i + 1);
  }

  Shape padded;  // the space form, before cropping or after padding
  Shape before;  // where the space form proper starts in that
  Shape split;   // `padded` as [batch, size 0, block 0, size 1, block 1, ..., the rest]
  Shape order;   // the axes of `split` in batch form
};

void SpaceToBatch(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  if (shape.num_elements() == 0) return ctx.set_output(0, Tensor(input.dtype(), shape));
  const Blocking blocking(ctx, shape);
  const Tensor padded = array::Pad(input, blocking.before, blocking.padded,
                                   array::Border::kConstant, Tensor::Zeros(input.dtype(), {}));
  ctx.set_output(0,
                 Transpose(padded.Reshaped(blocking.split), blocking.order.dims()).Reshaped(shape));
}

void BatchToSpace(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  if (shape.num_elements() == 0) return ctx.set_output(0, Tensor(input.dtype(), shape));
  const Blocking blocking(ctx, input.shape());
  Shape split = blocking.split;
  Shape inverse = blocking.order;
  for (int i = 0; i < split.rank(); ++i) {
    split[i] = blocking.split[blocking.order[i]];
    inverse[blocking.order[i]] = i;
  }
  const Tensor padded = Transpose(input.Reshaped(split), inverse.dims()).Reshaped(blocking.padded);
  ctx.set_output(0, ReadWindow(padded, Window::Box(blocking.before, shape)));
}

}  // namespace

TFC_KERNELS(array, block) {
  TFC_KERNEL(SpaceToDepth, MoveDepth<true>);
  TFC_KERNEL(DepthToSpace, MoveDepth<false>);
  TFC_KERNEL(SpaceToBatch, SpaceToBatch);
  TFC_KERNEL(SpaceToBatchND, SpaceToBatch);
  TFC_KERNEL(BatchToSpace, BatchToSpace);
  TFC_KERNEL(BatchToSpaceND, BatchToSpace);
}

}  // namespace tfcore
