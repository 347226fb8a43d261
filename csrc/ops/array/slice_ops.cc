// Ops that join tensors, or cut pieces out of one.
#include "core/op_registry.h"
#include "ops/array/array_rules.h"
#include "ops/common/strided_slice.h"

namespace tfcore {
namespace {

void SetAllOutputs(ShapeContext& c, const Shape& shape) {
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, shape);
}

Shape RankOnly(const Shape& shape) {
  return shape.has_rank() ? Shape::OfRank(shape.rank()) : shape;
}

void InferConcat(ShapeContext& c, int first, const Tensor* axis_value) {
  const int end = first + c.num_inputs() - 1;
  Shape shape = Shape::Unknown();
  for (int i = first; i < end; ++i) {
    shape = Merge(shape, RankOnly(WithRankAtLeast(c.input(i), 1, "each part")), "the parts' ranks");
  }
  if (shape.has_rank() && axis_value) {
    const int axis = NormalizeAxis(array::OnlyInt(*axis_value, "axis"), shape.rank());
    int64_t total = 0;
    for (int i = first; i < end; ++i) {
      Shape part = WithRank(c.input(i), shape.rank());
      total = AddDims(total, std::exchange(part[axis], kUnknownDim));
      shape = Merge(shape, part, "the parts' shapes");
    }
    shape[axis] = total;
  }
  c.set_output(0, std::move(shape));
}

void ConcatShape(ShapeContext& c) { InferConcat(c, 1, c.value(0)); }
void ConcatV2Shape(ShapeContext& c) { InferConcat(c, 0, c.value(c.num_inputs() - 1)); }

void ConcatOffsetShape(ShapeContext& c) {
  Shape shape = Shape::OfRank(1);
  for (int i = 1; i < c.num_inputs(); ++i) shape = Merge(shape, c.input(i), "the shape vectors");
  SetAllOutputs(c, shape);
}

void ParallelConcatShape(ShapeContext& c) {
  const Shape& shape = c.attrs().GetShape("shape");
  TFC_REQUIRE(shape.is_fully_known() && shape.rank() > 0 && shape[0] == c.num_inputs(),
              "shape must be fully known and start with the number of parts, but is ", shape);
  const Shape row = shape.Slice(1).Insert(0, 1);
  for (int i = 0; i < c.num_inputs(); ++i) Merge(c.input(i), row, "a part and a row of the result");
  c.set_output(0, shape);
}

void PackShape(ShapeContext& c) {
  Shape shape = Shape::Unknown();
  for (int i = 0; i < c.num_inputs(); ++i) shape = Merge(shape, c.input(i), "the parts' shapes");
  if (!shape.has_rank()) return;
  c.set_output(
      0, shape.Insert(NormalizeAxis(c.attrs().GetInt("axis"), shape.rank() + 1), c.num_inputs()));
}

void UnpackShape(ShapeContext& c) {
  Shape shape = c.input(0);
  if (!shape.has_rank()) return;
  const int axis = NormalizeAxis(c.attrs().GetInt("axis"), shape.rank());
  MergeDims(shape[axis], c.num_outputs(), "the axis's size and num");
  SetAllOutputs(c, shape.Erase(axis));
}

void SplitShape(ShapeContext& c) {
  const std::optional<int64_t> split_dim = array::KnownInt(c, 0, "split_dim");
  Shape shape = c.input(1);
  if (!shape.has_rank() || !split_dim) return SetAllOutputs(c, RankOnly(shape));
  int64_t& size = shape[NormalizeAxis(*split_dim, shape.rank(), "split_dim")];
  if (size != kUnknownDim) {
    TFC_REQUIRE(size % c.num_outputs() == 0, "cannot split a size of ", size, " into ",
                c.num_outputs(), " equal parts");
    size /= c.num_outputs();
  }
  SetAllOutputs(c, shape);
}

void SplitVShape(ShapeContext& c) {
  Shape shape = c.input(0);
  if (!shape.has_rank() || !c.value(2)) return SetAllOutputs(c, RankOnly(shape));
  const int axis = NormalizeAxis(array::OnlyInt(*c.value(2), "split_dim"), shape.rank());
  const std::vector<int64_t> sizes =
      c.value(1) ? array::SplitSizes(shape[axis], *c.value(1), c.num_outputs())
                 : std::vector<int64_t>(c.num_outputs(), kUnknownDim);
  for (int i = 0; i < c.num_outputs(); ++i) {
    shape[axis] = sizes[i];
    c.set_output(i, shape);
  }
}

void SliceShape(ShapeContext& c) {
  const Shape lengths = WithRank(Merge(c.input(1), c.input(2), "begin and size"), 1, "begin");
  const Shape input = array::WithRankFrom(c.input(0), lengths, "begin");
  if (c.value(1) && c.value(2)) {
    return c.set_output(0, array::SliceExtent(input, *c.value(1), *c.value(2)));
  }
  c.set_output(0, Merge(RankOnly(input), c.ValueAsShape(2)));
}

void StridedSliceShape(ShapeContext& c) {
  c.set_output(0, InferStridedSlice(c, c.input(0), 1));
  c.set_handle(0, c.handle(0));
}

void StridedSliceGradShape(ShapeContext& c) { c.set_output(0, c.ValueAsShape(0)); }

OpBuilder& WithSlice(OpBuilder& op, const char* index_attr) {
  return op.In("begin: Index")
      .In("end: Index")
      .In("strides: Index")
      .Out("output: T")
      .Attr("T: type")
      .Attr(index_attr)
      .Attr("begin_mask: int = 0")
      .Attr("end_mask: int = 0")
      .Attr("ellipsis_mask: int = 0")
      .Attr("new_axis_mask: int = 0")
      .Attr("shrink_axis_mask: int = 0");
}

}  // namespace

TFC_OPS(array, slice) {
  ops.Add("Concat")
      .In("concat_dim: int32")
      .In("values: N * T")
      .Out("output: T")
      .Attr("N: int >= 2")
      .Attr("T: type")
      .ShapeFn(ConcatShape);
  ops.Add("ConcatV2")
      .In("values: N * T")
      .In("axis: Tidx")
      .Out("output: T")
      .Attr("N: int >= 2")
      .Attr("T: type")
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .ShapeFn(ConcatV2Shape);
  ops.Add("ConcatOffset")
      .In("concat_dim: int32")
      .In("shape: N * shape_type")
      .Out("offset: N * shape_type")
      .Attr("N: int >= 2")
      .Attr("shape_type: {int32, int64} = DT_INT32")
      .ShapeFn(ConcatOffsetShape);
  ops.Add("ParallelConcat")
      .In("values: N * T")
      .Out("output: T")
      .Attr("N: int >= 1")
      .Attr("T: type")
      .Attr("shape: shape")
      .ShapeFn(ParallelConcatShape);
  ops.Add("Pack")
      .In("values: N * T")
      .Out("output: T")
      .Attr("N: int >= 1")
      .Attr("T: type")
      .Attr("axis: int = 0")
      .ShapeFn(PackShape);
  ops.Add("Unpack")
      .In("value: T")
      .Out("output: num * T")
      .Attr("num: int >= 0")
      .Attr("T: type")
      .Attr("axis: int = 0")
      .ShapeFn(UnpackShape);
  ops.Add("Split")
      .In("split_dim: int32")
      .In("value: T")
      .Out("output: num_split * T")
      .Attr("num_split: int >= 1")
      .Attr("T: type")
      .ShapeFn(SplitShape);
  ops.Add("SplitV")
      .In("value: T")
      .In("size_splits: Tlen")
      .In("split_dim: int32")
      .Out("output: num_split * T")
      .Attr("num_split: int >= 1")
      .Attr("T: type")
      .Attr("Tlen: {int8, int32, int64} = DT_INT64")
      .ShapeFn(SplitVShape);

  constexpr const char* kIndex = "Index: {int32, int64}";
  ops.Add("Slice")
      .In("input: T")
      .In("begin: Index")
      .In("size: Index")
      .Out("output: T")
      .Attr("T: type")
      .Attr(kIndex)
      .ShapeFn(SliceShape);
  WithSlice(ops.Add("StridedSlice").In("input: T"), "Index: {int16, int32, int64}")
      .ShapeFn(StridedSliceShape);
  WithSlice(ops.Add("StridedSliceGrad").In("shape: Index"), kIndex)
      .In("dy: T")
      .ShapeFn(StridedSliceGradShape);
  WithSlice(ops.Add("TensorStridedSliceUpdate").In("input: T"), kIndex)
      .In("value: T")
      .ShapeFn(shapes::Unchanged);
}

}  // namespace tfcore
