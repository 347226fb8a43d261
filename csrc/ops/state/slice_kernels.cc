#include "ops/common/gather.h"
#include "ops/common/scatter.h"
#include "ops/common/strided_slice.h"
#include "ops/common/variable_inputs.h"
#include "ops/state/slice_rules.h"

namespace tfcore {
namespace {

void GatherRows(KernelContext& ctx) {
  const int64_t batch_dims = ctx.attrs().GetInt("batch_dims");
  TFC_REQUIRE(batch_dims >= 0, "batch_dims must not be negative, but is ", batch_dims);
  const Tensor value = InputVariable(ctx, 0, ctx.output_type(0)).Read();
  ctx.set_output(0, Gather(value, ctx.input(1), batch_dims, batch_dims));
}

void GatherSlices(KernelContext& ctx) {
  ctx.set_output(0, GatherNd(InputVariable(ctx, 0, ctx.output_type(0)).Read(), ctx.input(1)));
}

// The last input holds what is written.
void Edit(KernelContext& ctx, FunctionRef<void(Tensor& value)> edit) {
  InputVariable(ctx, 0, ctx.input(ctx.num_inputs() - 1).dtype()).Update(edit);
  ForwardReference(ctx);
}

template <ScatterMode kMode>
void Rows(KernelContext& ctx) {
  const Tensor& indices = ctx.input(1);
  const Tensor& updates = ctx.input(2);
  Edit(ctx, [&](Tensor& value) {
    CheckRowUpdates(value.shape(), indices.shape(), updates.shape());
    ScatterRows(kMode, value, FlattenIndices(value.shape(), indices, indices.size(), 1),
                value.shape().num_elements(1, value.rank()), updates);
  });
}

template <ScatterMode kMode>
void Slices(KernelContext& ctx) {
  Edit(ctx, [&](Tensor& value) {
    ScatterNd(kMode, value, ctx.input(1), ctx.input(2), IgnoresBadIndices(ctx.attrs()));
  });
}

void SliceAssign(KernelContext& ctx) {
  Edit(ctx, [&](Tensor& value) {
    const Window window = ResolveStridedSlice(value.shape(), SliceMasks(ctx.attrs()), ctx.input(1),
                                              ctx.input(2), ctx.input(3));
    WriteWindow(value, window, ctx.input(4));
  });
}

}  // namespace

TFC_KERNELS(state, slice) {
  using enum ScatterMode;

  TFC_KERNEL(ResourceGather, GatherRows);
  TFC_KERNEL(ResourceGatherNd, GatherSlices);

  TFC_KERNEL(ResourceScatterUpdate, Rows<kAssign>);
  TFC_KERNEL(ResourceScatterAdd, Rows<kAdd>).Types("dtype", kNumberTypes);
  TFC_KERNEL(ResourceScatterSub, Rows<kSub>).Types("dtype", kNumberTypes);
  TFC_KERNEL(ResourceScatterMul, Rows<kMul>).Types("dtype", kNumberTypes);
  TFC_KERNEL(ResourceScatterDiv, Rows<kDiv>).Types("dtype", kNumberTypes);
  TFC_KERNEL(ResourceScatterMin, Rows<kMin>).Types("dtype", kRealTypes);
  TFC_KERNEL(ResourceScatterMax, Rows<kMax>).Types("dtype", kRealTypes);
  TFC_KERNEL(ResourceScatterNdUpdate, Slices<kAssign>);
  TFC_KERNEL(ResourceScatterNdAdd, Slices<kAdd>).Types("T", kNumberTypes | DType::kBool);
  TFC_KERNEL(ResourceScatterNdSub, Slices<kSub>).Types("T", kNumberTypes | DType::kBool);
  TFC_KERNEL(ResourceScatterNdMin, Slices<kMin>).Types("T", kRealTypes);
  TFC_KERNEL(ResourceScatterNdMax, Slices<kMax>).Types("T", kRealTypes);
  TFC_KERNEL(ResourceStridedSliceAssign, SliceAssign);

  TFC_KERNEL(ScatterUpdate, Rows<kAssign>);
  TFC_KERNEL(ScatterAdd, Rows<kAdd>).Types("T", kNumberTypes);
  TFC_KERNEL(ScatterSub, Rows<kSub>).Types("T", kNumberTypes);
  TFC_KERNEL(ScatterMul, Rows<kMul>).Types("T", kNumberTypes);
  TFC_KERNEL(ScatterDiv, Rows<kDiv>).Types("T", kNumberTypes);
  TFC_KERNEL(ScatterMin, Rows<kMin>).Types("T", kRealTypes);
  TFC_KERNEL(ScatterMax, Rows<kMax>).Types("T", kRealTypes);
  TFC_KERNEL(ScatterNdUpdate, Slices<kAssign>);
  TFC_KERNEL(ScatterNdAdd, Slices<kAdd>).Types("T", kNumberTypes | DType::kBool);
  TFC_KERNEL(ScatterNdSub, Slices<kSub>).Types("T", kNumberTypes | DType::kBool);
  TFC_KERNEL(ScatterNdMin, Slices<kMin>).Types("T", kRealTypes);
  TFC_KERNEL(ScatterNdMax, Slices<kMax>).Types("T", kRealTypes);
  TFC_KERNEL(StridedSliceAssign, SliceAssign);
}

}  // namespace tfcore
