#include "core/copy.h"
#include "core/kernel.h"
#include "ops/common/elements.h"
#include "ops/common/gather.h"
#include "ops/common/scatter.h"

namespace tfcore {
namespace {

void GatherV1(KernelContext& ctx) { ctx.set_output(0, Gather(ctx.input(0), ctx.input(1), 0)); }

void GatherV2(KernelContext& ctx) {
  ctx.set_output(0, Gather(ctx.input(0), ctx.input(1), ctx.input(2).ToInt("axis"),
                           ctx.attrs().GetInt("batch_dims")));
}

void GatherNdKernel(KernelContext& ctx) {
  ctx.set_output(0, GatherNd(ctx.input(0), ctx.input(1), IgnoresBadIndices(ctx.attrs())));
}

void ScatterIntoZeros(KernelContext& ctx) {
  ctx.InferShapes();
  const Tensor& updates = ctx.input(1);
  ctx.set_output(0, Tensor::Zeros(updates.dtype(), ctx.input(2).ToShape()));
  Tensor& result = ctx.output(0);
  const bool ignore_bad = IgnoresBadIndices(ctx.attrs());
  if (updates.dtype() != DType::kString) {
    return ScatterNd(ScatterMode::kAdd, result, ctx.input(0), updates, ignore_bad);
  }
  // Strings add up by concatenation.
  const Shape& tuples = ctx.input(0).shape();
  const int depth = static_cast<int>(tuples.dim(-1));
  const int64_t row_size = result.shape().num_elements(depth, result.rank());
  if (row_size == 0) return;
  const std::vector<int64_t> rows =
      FlattenIndices(result.shape(), ctx.input(0), updates.size() / row_size, depth, ignore_bad);
  for (int64_t i = 0; i < updates.size(); ++i) {
    if (rows[i / row_size] < 0) continue;
    TString& text = result.data<TString>()[rows[i / row_size] * row_size + i % row_size];
    text = StrCat(text, updates.data<TString>()[i]);
  }
}

template <ScatterMode kMode>
void TensorScatter(KernelContext& ctx) {
  ctx.InferShapes();
  const Tensor indices = ctx.input(1);
  const Tensor updates = ctx.input(2);
  ctx.set_output(0, Exclusive(ctx.TakeInput(0)));
  ScatterNd(kMode, ctx.output(0), indices, updates, IgnoresBadIndices(ctx.attrs()));
}

void OneHot(KernelContext& ctx) {
  Tensor result = Filled(ctx.input(3), ctx.InferShapes()[0]);
  if (result.size() > 0) {
    const int axis = NormalizeAxis(ctx.attrs().GetInt("axis"), result.rank());
    const int64_t depth = result.shape()[axis];
    const int64_t inner = result.shape().num_elements(axis + 1, result.rank());
    std::vector<int64_t> positions = ctx.input(0).ToInts();
    for (int64_t i = 0; i < std::ssize(positions); ++i) {
      const int64_t hot = positions[i];
      positions[i] = hot >= 0 && hot < depth ? (i / inner * depth + hot) * inner + i % inner : -1;
    }
    ScatterRows(ScatterMode::kAssign, result, positions, 1, ctx.input(2));
  }
  ctx.set_output(0, std::move(result));
}

void DynamicPartition(KernelContext& ctx) {
  const Tensor& partitions = ctx.input(1);
  Shape shape = ctx.InferShapes()[0];
  shape[0] = partitions.size();
  const Tensor items = ctx.input(0).Reshaped(shape);
  std::vector<std::vector<int64_t>> members(ctx.num_outputs());
  for (int64_t i = 0; i < partitions.size(); ++i) {
    const int32_t partition = partitions.data<int32_t>()[i];
    TFC_REQUIRE(partition >= 0 && partition < ctx.num_outputs(), "partitions[", i,
                "] = ", partition, " is not in [0, ", ctx.num_outputs(), ")");
    members[partition].push_back(i);
  }
  for (int i = 0; i < ctx.num_outputs(); ++i) ctx.set_output(i, Take(items, 0, members[i]));
}

// A later item wins over an earlier one, and rows that no index names are zero.
void DynamicStitch(KernelContext& ctx) {
  Tensor result = Tensor::Zeros(ctx.output_type(0), ctx.InferShapes()[0]);
  const int count = ctx.num_inputs() / 2;
  const int64_t row_size = result.shape().num_elements(1, result.rank());
  for (int i = 0; i < count; ++i) {
    ScatterRows(ScatterMode::kAssign, result, ctx.input(i).ToInts(), row_size,
                ctx.input(count + i));
  }
  ctx.set_output(0, std::move(result));
}

void UnravelIndex(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Tensor& indices = ctx.input(0);
  const Shape dims = ctx.input(1).ToShape("dims");
  const int64_t limit = dims.num_elements();
  TFC_REQUIRE(limit > 0, "dims must be positive, but is ", dims);
  std::vector<int64_t> coordinates(shape.num_elements());
  for (int64_t i = 0; i < indices.size(); ++i) {
    int64_t index = IntAt(indices, i);
    TFC_REQUIRE(index >= 0 && index < limit, "index ", index, " is out of bounds for ", dims);
    for (int axis = dims.rank() - 1; axis >= 0; index /= dims[axis--]) {
      coordinates[axis * indices.size() + i] = index % dims[axis];
    }
  }
  ctx.set_output(0, Tensor::FromInts(indices.dtype(), coordinates, shape));
}

constexpr TypeSet kSummedTypes = kNumberTypes - kHalfTypes;

}  // namespace

TFC_KERNELS(array, index) {
  TFC_KERNEL(Gather, GatherV1);
  TFC_KERNEL(GatherV2, GatherV2);
  TFC_KERNEL(GatherNd, GatherNdKernel);
  TFC_KERNEL(ScatterNd, ScatterIntoZeros)
      .Types("T", kSummedTypes | DType::kBool | DType::kString)
      .ViaFloat32("T");
  TFC_KERNEL(TensorScatterUpdate, TensorScatter<ScatterMode::kAssign>);
  TFC_KERNEL(TensorScatterAdd, TensorScatter<ScatterMode::kAdd>)
      .Types("T", kSummedTypes)
      .ViaFloat32("T");
  TFC_KERNEL(TensorScatterSub, TensorScatter<ScatterMode::kSub>)
      .Types("T", kSummedTypes)
      .ViaFloat32("T");
  TFC_KERNEL(TensorScatterMin, TensorScatter<ScatterMode::kMin>).Types("T", kRealTypes);
  TFC_KERNEL(TensorScatterMax, TensorScatter<ScatterMode::kMax>).Types("T", kRealTypes);
  TFC_KERNEL(ScatterNdNonAliasingAdd, TensorScatter<ScatterMode::kAdd>)
      .Types("T", kSummedTypes | DType::kBool)
      .ViaFloat32("T");
  TFC_KERNEL(OneHot, OneHot);
  TFC_KERNEL(DynamicPartition, DynamicPartition);
  TFC_KERNEL(DynamicStitch, DynamicStitch);
  TFC_KERNEL(ParallelDynamicStitch, DynamicStitch);
  TFC_KERNEL(UnravelIndex, UnravelIndex);
}

}  // namespace tfcore
