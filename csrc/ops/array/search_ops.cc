// Ops that look for values in a tensor. Their kernels rely on these checks.
#include "core/op_registry.h"
#include "ops/array/array_rules.h"

namespace tfcore {
namespace {

void WhereShape(ShapeContext& c) { c.set_output(0, {kUnknownDim, c.input(0).rank()}); }

// The V2 ops take an `axis`: a vector that is empty, for a vector `x`, or holds one axis.
void UniqueShape(ShapeContext& c) {
  const int64_t axes = c.num_inputs() == 2 ? WithRank(c.input(1), 1, "axis")[0] : 0;
  TFC_REQUIRE(axes <= 1, "axis must hold at most one axis, but holds ", axes);
  Shape shape = axes == 0 ? WithRank(c.input(0), 1, "x") : WithRankAtLeast(c.input(0), 1, "x");
  int64_t length = kUnknownDim;
  if (axes == 0 || (shape.has_rank() && c.value(1))) {
    const int64_t axis = axes == 0 ? 0 : array::OnlyInt(*c.value(1), "axis");
    std::swap(length, shape[NormalizeAxis(axis, shape.rank())]);
  } else if (shape.has_rank()) {
    shape = Shape::OfRank(shape.rank());
  }
  c.set_output(0, std::move(shape));
  c.set_output(1, {length});
  if (c.num_outputs() == 3) c.set_output(2, {kUnknownDim});
}

void ListDiffShape(ShapeContext& c) {
  WithRank(c.input(0), 1, "x");
  WithRank(c.input(1), 1, "y");
  c.set_output(0, {kUnknownDim});
  c.set_output(1, {kUnknownDim});
}

void BoundShape(ShapeContext& c) {
  Shape shape = WithRank(c.input(1), 2, "values");
  shape[0] = MergeDims(shape[0], WithRank(c.input(0), 2, "sorted_inputs")[0],
                       "the batch sizes of values and sorted_inputs");
  c.set_output(0, std::move(shape));
}

}  // namespace

TFC_OPS(array, search) {
  ops.Add("Where")
      .In("input: T")
      .Out("index: int64")
      .Attr("T: {numbertype, bool} = DT_BOOL")
      .ShapeFn(WhereShape);

  constexpr const char* kOutIndex = "out_idx: {int32, int64} = DT_INT32";
  const auto unique = [&](const char* name, bool has_axis) -> OpBuilder& {
    OpBuilder& op = ops.Add(name).In("x: T").Out("y: T").Out("idx: out_idx").Attr("T: type");
    if (has_axis) op.In("axis: Taxis").Attr("Taxis: {int32, int64} = DT_INT64");
    return op.Attr(kOutIndex).ShapeFn(UniqueShape);
  };
  unique("Unique", false);
  unique("UniqueV2", true);
  unique("UniqueWithCounts", false).Out("count: out_idx");
  unique("UniqueWithCountsV2", true).Out("count: out_idx");
  ops.Add("ListDiff")
      .In("x: T")
      .In("y: T")
      .Out("out: T")
      .Out("idx: out_idx")
      .Attr("T: type")
      .Attr(kOutIndex)
      .ShapeFn(ListDiffShape);

  for (const char* name : {"UpperBound", "LowerBound"}) {
    ops.Add(name)
        .In("sorted_inputs: T")
        .In("values: T")
        .Out("output: out_type")
        .Attr("T: type")
        .Attr("out_type: {int32, int64} = DT_INT32")
        .ShapeFn(BoundShape);
  }
}

}  // namespace tfcore
