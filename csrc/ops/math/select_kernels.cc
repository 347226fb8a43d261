#include <array>

#include "core/kernel.h"
#include "ops/common/broadcast_loop.h"

namespace tfcore {
namespace {

template <typename T>
void SelectLoop(const void* const* inputs, unsigned repeated, void* out, int64_t count) {
  const auto* condition = static_cast<const bool*>(inputs[0]);
  const auto* x = static_cast<const T*>(inputs[1]);
  const auto* y = static_cast<const T*>(inputs[2]);
  const auto step = [repeated](int input) -> int64_t { return repeated >> input & 1 ? 0 : 1; };
  for (int64_t i = 0; i < count; ++i) {
    static_cast<T*>(out)[i] = *(condition[i * step(0)] ? x + i * step(1) : y + i * step(2));
  }
}

simd::Loop LoopFor(DType dtype) {
  if (dtype == DType::kString) return SelectLoop<TString>;
  if (kObjectTypes.Has(dtype)) return SelectLoop<Ref<Object>>;
  switch (SizeOf(dtype)) {
    case 1:
      return SelectLoop<std::array<char, 1>>;
    case 2:
      return SelectLoop<std::array<char, 2>>;
    case 4:
      return TFCORE_ISA_TABLE(kElementwiseLoops).select;
    case 8:
      return SelectLoop<std::array<char, 8>>;
    default:
      return SelectLoop<std::array<char, 16>>;
  }
}

void SelectWith(KernelContext& ctx, const Tensor& condition, const Shape& shape) {
  if (condition.size() == 1) {
    const int chosen = *condition.data<bool>() ? 1 : 2;
    if (ctx.input(chosen).shape() == shape) return ctx.set_output(0, ctx.TakeInput(chosen));
  }
  const Tensor* inputs[] = {&condition, &ctx.input(1), &ctx.input(2)};
  const DType dtype = ctx.output_type(0);
  Tensor& output =
      kPlainTypes.Has(dtype) ? ctx.ReuseOrAllocate(0, shape, {1, 2}) : ctx.Allocate(0, shape);
  BroadcastLoop(LoopFor(dtype), 0.5, inputs, output);
}

void Select(KernelContext& ctx) {
  const Tensor& condition = ctx.input(0);
  const Shape shape = ctx.input(1).shape();
  if (shape == ctx.input(2).shape() && (condition.rank() == 0 || condition.shape() == shape)) {
    return SelectWith(ctx, condition, shape);
  }
  ctx.InferShapes();  // All that it still accepts is a condition that picks whole rows.
  Shape column = Shape::OfRank(shape.rank(), 1);
  column[0] = condition.size();
  SelectWith(ctx, condition.Reshaped(column), shape);
}

void SelectV2(KernelContext& ctx) {
  const Shape branches = Broadcast(ctx.input(1).shape(), ctx.input(2).shape());
  SelectWith(ctx, ctx.input(0), Broadcast(ctx.input(0).shape(), branches));
}

}  // namespace

TFC_KERNELS(math, select) {
  TFC_KERNEL(Select, Select);
  TFC_KERNEL(SelectV2, SelectV2);
}

}  // namespace tfcore
