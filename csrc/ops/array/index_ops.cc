// Ops that read or write where a tensor of indices says. Their kernels rely on these checks.
#include <algorithm>

#include "core/op_registry.h"
#include "ops/array/array_rules.h"
#include "ops/common/gather.h"
#include "ops/common/scatter.h"

namespace tfcore {
namespace {

void GatherV1Shape(ShapeContext& c) { c.set_output(0, GatherShape(c.input(0), c.input(1), 0, 0)); }

void GatherV2Shape(ShapeContext& c) {
  const Shape params = WithRankAtLeast(c.input(0), 1, "params");
  const Shape& indices = c.input(1);
  const int64_t batch_dims = c.attrs().GetInt("batch_dims");
  if (const std::optional<int64_t> axis = array::KnownInt(c, 2, "axis")) {
    c.set_output(0, GatherShape(params, indices, *axis, batch_dims));
  } else if (params.has_rank() && indices.has_rank()) {
    c.set_output(0, Shape::OfRank(GatherShape(params, indices, -1, batch_dims).rank()));
  }
}

void GatherNdOpShape(ShapeContext& c) { c.set_output(0, GatherNdShape(c.input(0), c.input(1))); }

// These ops, unlike those on variables, take no vector of indices.
void InferScatter(ShapeContext& c, const Shape& target, int indices) {
  CheckScatterNd(target, WithRankAtLeast(c.input(indices), 2, "indices"), c.input(indices + 1));
  c.set_output(0, target);
}

void ScatterNdShape(ShapeContext& c) { InferScatter(c, c.ValueAsShape(2), 0); }
void TensorScatterShape(ShapeContext& c) { InferScatter(c, c.input(0), 1); }

void OneHotShape(ShapeContext& c) {
  const std::optional<int64_t> depth = array::KnownInt(c, 1, "depth");
  TFC_REQUIRE(depth.value_or(0) >= 0, "depth must not be negative, but is ", depth.value_or(0));
  WithRank(c.input(2), 0, "on_value");
  WithRank(c.input(3), 0, "off_value");
  const int64_t axis = c.attrs().GetInt("axis");
  TFC_REQUIRE(axis >= -1, "axis must be at least -1, but is ", axis);
  Shape shape = c.input(0);
  if (!shape.has_rank()) return;
  c.set_output(0, shape.Insert(NormalizeAxis(axis, shape.rank() + 1), depth.value_or(kUnknownDim)));
}

// The shape of what `data` holds for each element of `indices`.
Shape ShapeOfItems(const Shape& data, const Shape& indices) {
  if (!data.has_rank() || !indices.has_rank()) return Shape::Unknown();
  TFC_REQUIRE(data.Slice(0, indices.rank()).IsCompatibleWith(indices), "data's shape, ", data,
              ", must start with that of its indices, ", indices);
  return data.Slice(indices.rank());
}

void DynamicPartitionShape(ShapeContext& c) {
  const Shape shape = ShapeOfItems(c.input(0), c.input(1)).Insert(0, kUnknownDim);
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, shape);
}

void DynamicStitchShape(ShapeContext& c) {
  const int count = c.num_inputs() / 2;
  Shape item = Shape::Unknown();
  int64_t rows = 0;
  bool rows_known = true;
  for (int i = 0; i < count; ++i) {
    item = Merge(item, ShapeOfItems(c.input(count + i), c.input(i)), "the shapes of the items");
    rows_known = rows_known && c.value(i);
    if (!rows_known) continue;
    for (const int32_t index : c.value(i)->span<int32_t>()) {
      TFC_REQUIRE(index >= 0, "indices[", i, "] holds the negative index ", index);
      rows = std::max(rows, index + int64_t{1});
    }
  }
  c.set_output(0, item.Insert(0, rows_known ? rows : kUnknownDim));
}

void UnravelIndexShape(ShapeContext& c) {
  const int64_t rank = WithRank(c.input(1), 1, "dims")[0];
  c.set_output(0, WithRankAtMost(c.input(0), 1, "indices").Insert(0, rank));
}

}  // namespace

TFC_OPS(array, index) {
  constexpr const char* kIndices = "Tindices: {int32, int64}";
  constexpr const char* kShortIndices = "Tindices: {int16, int32, int64}";
  constexpr const char* kPolicy = "bad_indices_policy: string = ''";
  const auto gather = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("params: Tparams").In("indices: Tindices").Out("output: Tparams");
  };
  gather("Gather")
      .Attr("validate_indices: bool = true")
      .Attr("Tparams: type")
      .Attr(kIndices)
      .ShapeFn(GatherV1Shape);
  gather("GatherV2")
      .In("axis: Taxis")
      .Attr("batch_dims: int = 0")
      .Attr("Tparams: type")
      .Attr(kShortIndices)
      .Attr("Taxis: {int32, int64}")
      .ShapeFn(GatherV2Shape);
  gather("GatherNd")
      .Attr("Tparams: type")
      .Attr(kShortIndices)
      .Attr(kPolicy)
      .ShapeFn(GatherNdOpShape);

  ops.Add("ScatterNd")
      .In("indices: Tindices")
      .In("updates: T")
      .In("shape: Tindices")
      .Out("output: T")
      .Attr("T: type")
      .Attr(kShortIndices)
      .Attr(kPolicy)
      .ShapeFn(ScatterNdShape);
  const auto scatter = [&](const char* name, const char* target, const char* types,
                           const char* indices) {
    ops.Add(name)
        .In(target)
        .In("indices: Tindices")
        .In("updates: T")
        .Out("output: T")
        .Attr(types)
        .Attr(indices)
        .Attr(kPolicy)
        .ShapeFn(TensorScatterShape);
  };
  scatter("TensorScatterUpdate", "tensor: T", "T: type", "Tindices: {int16, int32, int64, uint16}");
  for (const char* name :
       {"TensorScatterAdd", "TensorScatterSub", "TensorScatterMin", "TensorScatterMax"}) {
    scatter(name, "tensor: T", "T: type", kIndices);
  }
  scatter("ScatterNdNonAliasingAdd", "input: T", "T: {numbertype, bool}", kIndices);

  ops.Add("OneHot")
      .In("indices: TI")
      .In("depth: int32")
      .In("on_value: T")
      .In("off_value: T")
      .Out("output: T")
      .Attr("axis: int = -1")
      .Attr("T: type")
      .Attr("TI: {uint8, int8, int32, int64} = DT_INT64")
      .ShapeFn(OneHotShape);
  ops.Add("DynamicPartition")
      .In("data: T")
      .In("partitions: int32")
      .Out("outputs: num_partitions * T")
      .Attr("num_partitions: int >= 1")
      .Attr("T: type")
      .ShapeFn(DynamicPartitionShape);
  for (const char* name : {"DynamicStitch", "ParallelDynamicStitch"}) {
    ops.Add(name)
        .In("indices: N * int32")
        .In("data: N * T")
        .Out("merged: T")
        .Attr("N: int >= 1")
        .Attr("T: type")
        .ShapeFn(DynamicStitchShape);
  }
  ops.Add("UnravelIndex")
      .In("indices: Tidx")
      .In("dims: Tidx")
      .Out("output: Tidx")
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .ShapeFn(UnravelIndexShape);
}

}  // namespace tfcore
