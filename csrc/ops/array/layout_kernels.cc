#include "core/copy.h"
#include "core/kernel.h"
#include "ops/array/padding.h"
#include "ops/common/elements.h"
#include "ops/common/gather.h"
#include "ops/common/scatter.h"
#include "ops/common/strided_slice.h"

namespace tfcore {
namespace {

// The axes that a vector names, each in [0, rank). It may name none twice.
Shape DistinctAxes(const Tensor& axes, int rank, const char* what) {
  TFC_REQUIRE(axes.rank() == 1, what, " must be a vector, but has shape ", axes.shape());
  Shape seen = Shape::OfRank(rank, 0);
  Shape normalized;
  for (int64_t i = 0; i < axes.size(); ++i) {
    const int axis = NormalizeAxis(IntAt(axes, i), rank, what);
    TFC_REQUIRE(seen[axis]++ == 0, what, " names axis ", axis, " twice");
    normalized.Append(axis);
  }
  return normalized;
}

Tensor Transposed(const KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  TFC_REQUIRE(ctx.input(1).size() == input.rank(), "perm has shape ", ctx.input(1).shape(),
              ", but needs one entry for each axis of shape ", input.shape());
  return Transpose(input, DistinctAxes(ctx.input(1), input.rank(), "perm").dims());
}

void TransposeKernel(KernelContext& ctx) { ctx.set_output(0, Transposed(ctx)); }

template <typename Real>
Tensor Conjugated(Tensor tensor) {
  tensor = Exclusive(std::move(tensor));
  Real* parts = tensor.data<Real>();
  for (int64_t i = 0; i < tensor.size(); ++i) parts[2 * i + 1] = -parts[2 * i + 1];
  return tensor;
}

void ConjugateTranspose(KernelContext& ctx) {
  Tensor result = Transposed(ctx);
  if (result.dtype() == DType::kComplex64) result = Conjugated<float>(std::move(result));
  if (result.dtype() == DType::kComplex128) result = Conjugated<double>(std::move(result));
  ctx.set_output(0, std::move(result));
}

void InvertPermutation(KernelContext& ctx) {
  const Tensor& x = ctx.input(0);
  WithRank(x.shape(), 1, "x");
  std::vector<int64_t> inverse(x.size(), -1);
  for (int64_t i = 0; i < x.size(); ++i) {
    const int64_t value = IntAt(x, i);
    TFC_REQUIRE(value >= 0 && value < x.size() && inverse[value] < 0, "x is not a permutation: x[",
                i, "] = ", value, " is out of range or repeated");
    inverse[value] = i;
  }
  ctx.set_output(0, Tensor::FromInts(x.dtype(), inverse));
}

// Tiling is broadcasting, with a new axis for the repeats in front of each axis.
void Tile(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  if (shape.num_elements() == 0) return ctx.set_output(0, Tensor(input.dtype(), shape));
  Shape from;
  Shape to;
  for (int axis = 0; axis < input.rank(); ++axis) {
    from.Append(1).Append(input.shape()[axis]);
    to.Append(IntAt(ctx.input(1), axis)).Append(input.shape()[axis]);
  }
  ctx.set_output(0, BroadcastTo(input.Reshaped(from), to).Reshaped(shape));
}

void BroadcastToKernel(KernelContext& ctx) {
  ctx.set_output(0, BroadcastTo(ctx.input(0), ctx.input(1).ToShape()));
}

void PadWith(KernelContext& ctx, array::Border border) {
  const Tensor& input = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  Shape before;
  for (int64_t axis = 0; axis < input.rank(); ++axis) before.Append(IntAt(ctx.input(1), 2 * axis));
  const Tensor constant = ctx.num_inputs() == 3 ? ctx.input(2) : Tensor::Zeros(input.dtype(), {});
  ctx.set_output(0, array::Pad(input, before, shape, border, constant));
}

bool Reflects(const KernelContext& ctx) { return ctx.attrs().GetString("mode") == "REFLECT"; }

void Pad(KernelContext& ctx) { PadWith(ctx, array::Border::kConstant); }

void MirrorPad(KernelContext& ctx) {
  PadWith(ctx, Reflects(ctx) ? array::Border::kReflect : array::Border::kSymmetric);
}

// Adds each border back onto what it mirrors, one axis at a time.
void MirrorPadGrad(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  Tensor value = ctx.input(0);
  if (shape.num_elements() == 0) return ctx.set_output(0, Tensor(value.dtype(), shape));
  const int64_t skip = Reflects(ctx) ? 1 : 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t size = shape[axis];
    const int64_t padded = value.shape()[axis];
    if (size == padded) continue;
    const int64_t before = IntAt(ctx.input(1), int64_t{2} * axis);
    std::vector<int64_t> rows(shape.num_elements(0, axis) * padded);
    for (int64_t i = 0; i < std::ssize(rows); ++i) {
      int64_t position = i % padded - before;
      if (position < 0) position = skip - 1 - position;
      if (position >= size) position = 2 * size - 1 - skip - position;
      rows[i] = i / padded * size + position;
    }
    Shape folded_shape = value.shape();
    folded_shape[axis] = size;
    Tensor folded = Tensor::Zeros(value.dtype(), folded_shape);
    ScatterRows(ScatterMode::kAdd, folded, rows, value.size() / std::ssize(rows), value);
    value = std::move(folded);
  }
  ctx.set_output(0, std::move(value));
}

Tensor Reversed(const Tensor& input, const Shape& axes) {
  Window window = Window::Box(Shape::OfRank(input.rank(), 0), input.shape());
  for (const int64_t axis : axes) {
    window.begin[axis] = input.shape()[axis] - 1;
    window.step[axis] = -1;
  }
  return ReadWindow(input, window);
}

void Reverse(KernelContext& ctx) {
  const int rank = ctx.InferShapes()[0].rank();
  Shape axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (ctx.input(1).data<bool>()[axis]) axes.Append(axis);
  }
  ctx.set_output(0, Reversed(ctx.input(0), axes));
}

void ReverseV2(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  ctx.set_output(0, Reversed(input, DistinctAxes(ctx.input(1), input.rank(), "axis")));
}

void ReverseSequence(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  const int64_t seq_dim = ctx.attrs().GetInt("seq_dim");
  const int64_t batch_dim = ctx.attrs().GetInt("batch_dim");
  Tensor result = input.Clone();
  const Shape strides = input.size() > 0 ? StridesOf(shape) : shape;
  Shape backwards = strides;
  backwards[seq_dim] = -strides[seq_dim];
  Shape extent = shape;
  extent[batch_dim] = 1;
  for (int64_t item = 0; item < shape[batch_dim]; ++item) {
    const int64_t length = extent[seq_dim] = IntAt(ctx.input(1), item);
    TFC_REQUIRE(length >= 0 && length <= shape[seq_dim], "seq_lengths[", item, "] = ", length,
                " is not in [0, ", shape[seq_dim], "]");
    if (length < 2 || input.size() == 0) continue;
    const int64_t first = item * strides[batch_dim];
    CopyStrided(input.dtype(), extent.dims(),
                ElementAt(input, first + (length - 1) * strides[seq_dim]), backwards.dims(),
                ElementAt(result, first), strides.dims());
  }
  ctx.set_output(0, std::move(result));
}

void Roll(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  Tensor result = ctx.input(0);
  for (int64_t i = 0; i < ctx.input(1).size(); ++i) {
    const int axis = NormalizeAxis(IntAt(ctx.input(2), i), shape.rank());
    if (result.size() == 0) continue;
    const int64_t size = shape[axis];
    const int64_t shift = IntAt(ctx.input(1), i) % size;
    std::vector<int64_t> sources(size);
    for (int64_t j = 0; j < size; ++j) sources[j] = (j - shift + size) % size;
    if (shift != 0) result = Take(result, axis, sources);
  }
  ctx.set_output(0, std::move(result));
}

}  // namespace

TFC_KERNELS(array, layout) {
  TFC_KERNEL(Transpose, TransposeKernel);
  TFC_KERNEL(ConjugateTranspose, ConjugateTranspose);
  TFC_KERNEL(InvertPermutation, InvertPermutation);
  TFC_KERNEL(Tile, Tile);
  TFC_KERNEL(BroadcastTo, BroadcastToKernel);
  TFC_KERNEL(Pad, Pad);
  TFC_KERNEL(PadV2, Pad);
  TFC_KERNEL(MirrorPad, MirrorPad);
  TFC_KERNEL(MirrorPadGrad, MirrorPadGrad).Types("T", kNumberTypes - kHalfTypes).ViaFloat32("T");
  TFC_KERNEL(Reverse, Reverse);
  TFC_KERNEL(ReverseV2, ReverseV2);
  TFC_KERNEL(ReverseSequence, ReverseSequence);
  TFC_KERNEL(Roll, Roll);
}

}  // namespace tfcore
