#include "core/kernel.h"
#include "ops/array/array_rules.h"
#include "ops/common/concat.h"
#include "ops/common/elements.h"
#include "ops/common/strided_slice.h"

namespace tfcore {
namespace {

void ConcatInputs(KernelContext& ctx, int first, int count, int64_t axis) {
  const auto part = [&](int64_t i) -> const Tensor& {
    return ctx.input(first + static_cast<int>(i));
  };
  ctx.set_output(0, ConcatTensors(count, part, axis));
}

void Concat(KernelContext& ctx) {
  ConcatInputs(ctx, 1, ctx.num_inputs() - 1, array::OnlyInt(ctx.input(0), "concat_dim"));
}

void ConcatV2(KernelContext& ctx) {
  const int count = ctx.num_inputs() - 1;
  ConcatInputs(ctx, 0, count, array::OnlyInt(ctx.input(count), "axis"));
}

void ParallelConcat(KernelContext& ctx) {
  ctx.InferShapes();
  ConcatInputs(ctx, 0, ctx.num_inputs(), 0);
}

void ConcatOffset(KernelContext& ctx) {
  const Shape first = ctx.input(1).ToShape();
  const int axis = NormalizeAxis(ctx.input(0).ToInt("concat_dim"), first.rank(), "concat_dim");
  Shape offset = Shape::OfRank(first.rank(), 0);
  for (int i = 0; i < ctx.num_outputs(); ++i) {
    const Shape shape = ctx.input(i + 1).ToShape();
    TFC_REQUIRE(
        shape.rank() == first.rank() && Shape(shape).Erase(axis) == Shape(first).Erase(axis),
        "shapes ", first, " and ", shape, " cannot be concatenated along axis ", axis);
    ctx.set_output(i, Tensor::FromInts(ctx.output_type(i), offset.dims()));
    offset[axis] = CheckedAdd(offset[axis], shape[axis]);
  }
}

class Pack : public Kernel {
 public:
  explicit Pack(KernelSetup& setup) : axis_(setup.attrs().GetInt("axis")) {}

  void Compute(KernelContext& ctx) override {
    const auto part = [&](int64_t i) -> const Tensor& { return ctx.input(static_cast<int>(i)); };
    ctx.set_output(0, StackTensors(ctx.num_inputs(), part, axis_));
  }

 private:
  int64_t axis_;
};

class Unpack : public Kernel {
 public:
  explicit Unpack(KernelSetup& setup) : axis_(setup.attrs().GetInt("axis")) {}

  void Compute(KernelContext& ctx) override {
    const Tensor& input = ctx.input(0);
    const int axis = NormalizeAxis(axis_, input.rank());
    TFC_REQUIRE(input.shape()[axis] == ctx.num_outputs(), "cannot unpack axis ", axis, " of shape ",
                input.shape(), " into ", ctx.num_outputs(), " tensors");
    const Shape shape = Shape(input.shape()).Erase(axis);
    for (int i = 0; i < ctx.num_outputs(); ++i) {
      ctx.set_output(i, SliceAxis(input, axis, i, 1).Reshaped(shape));
    }
  }

 private:
  int64_t axis_;
};

void Split(KernelContext& ctx) {
  const Tensor& input = ctx.input(1);
  const int axis = NormalizeAxis(ctx.input(0).ToInt("split_dim"), input.rank(), "split_dim");
  const int count = ctx.num_outputs();
  TFC_REQUIRE(input.shape()[axis] % count == 0, "cannot split axis ", axis, " of shape ",
              input.shape(), " into ", count, " equal parts");
  const int64_t size = input.shape()[axis] / count;
  for (int i = 0; i < count; ++i) ctx.set_output(i, SliceAxis(input, axis, i * size, size));
}

void SplitV(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const int axis = NormalizeAxis(array::OnlyInt(ctx.input(2), "split_dim"), input.rank());
  const std::vector<int64_t> sizes =
      array::SplitSizes(input.shape()[axis], ctx.input(1), ctx.num_outputs());
  int64_t begin = 0;
  for (int i = 0; i < ctx.num_outputs(); begin += sizes[i++]) {
    ctx.set_output(i, SliceAxis(input, axis, begin, sizes[i]));
  }
}

void Slice(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const Shape extent = array::SliceExtent(input.shape(), ctx.input(1), ctx.input(2));
  ctx.set_output(0, ReadWindow(input, Window::Box(ctx.input(1).ToShape("begin"), extent)));
}

// The ops whose inputs 1 to 3 are `begin`, `end` and `strides`.
class SlicingKernel : public Kernel {
 public:
  explicit SlicingKernel(KernelSetup& setup) : masks_(setup.attrs()) {}

 protected:
  Window Resolve(const KernelContext& ctx, const Shape& shape) const {
    return ResolveStridedSlice(shape, masks_, ctx.input(1), ctx.input(2), ctx.input(3));
  }

 private:
  SliceMasks masks_;
};

class StridedSlice : public SlicingKernel {
 public:
  using SlicingKernel::SlicingKernel;

  void Compute(KernelContext& ctx) override {
    ctx.set_output(0, ReadWindow(ctx.input(0), Resolve(ctx, ctx.input(0).shape())));
  }
};

class StridedSliceGrad : public SlicingKernel {
 public:
  using SlicingKernel::SlicingKernel;

  void Compute(KernelContext& ctx) override {
    const Shape shape = ctx.input(0).ToShape();
    const Window window = Resolve(ctx, shape);
    const Tensor& dy = ctx.input(4);
    TFC_REQUIRE(dy.shape() == window.shape, "dy has shape ", dy.shape(), ", but the slice has ",
                window.shape);
    ctx.set_output(0, Tensor::Zeros(dy.dtype(), shape));
    WriteWindow(ctx.output(0), window, dy);
  }
};

class TensorStridedSliceUpdate : public SlicingKernel {
 public:
  using SlicingKernel::SlicingKernel;

  void Compute(KernelContext& ctx) override {
    const Window window = Resolve(ctx, ctx.input(0).shape());
    const Tensor value = ctx.input(4);
    ctx.set_output(0, Exclusive(ctx.TakeInput(0)));
    WriteWindow(ctx.output(0), window, value);
  }
};

}  // namespace

TFC_KERNELS(array, slice) {
  TFC_KERNEL(Concat, Concat);
  TFC_KERNEL(ConcatV2, ConcatV2);
  TFC_KERNEL(ConcatOffset, ConcatOffset);
  TFC_KERNEL(ParallelConcat, ParallelConcat);
  TFC_KERNEL(Pack, Make<Pack>);
  TFC_KERNEL(Unpack, Make<Unpack>);
  TFC_KERNEL(Split, Split);
  TFC_KERNEL(SplitV, SplitV);
  TFC_KERNEL(Slice, Slice);
  TFC_KERNEL(StridedSlice, Make<StridedSlice>);
  TFC_KERNEL(StridedSliceGrad, Make<StridedSliceGrad>);
  TFC_KERNEL(TensorStridedSliceUpdate, Make<TensorStridedSliceUpdate>);
}

}  // namespace tfcore
