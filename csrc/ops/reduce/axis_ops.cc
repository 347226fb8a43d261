// Reductions and scans along axes.
#include "core/op_registry.h"
#include "ops/reduce/axis_rules.h"

namespace tfcore {
namespace {

constexpr const char* kAxisType = "Tidx: {int32, int64} = DT_INT32";
constexpr const char* kFloats = "T: {half, bfloat16, float, double}";

void ReductionShape(ShapeContext& context) {
  Shape shape = context.input(0);
  if (!shape.has_rank()) return;
  const bool keep_dims = context.attrs().GetBool("keep_dims");
  if (const Tensor* axes = context.value(1)) {
    context.set_output(0, ShapeAfterReducing(shape, axes->ToInts(), keep_dims));
  } else if (keep_dims) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] != 1) shape[axis] = kUnknownDim;
    }
    context.set_output(0, shape);
  } else if (context.input(1).is_fully_known()) {
    const int64_t count = context.input(1).num_elements();
    if (count <= shape.rank()) context.set_output(0, Shape::OfRank(shape.rank() - count));
  }
}

// Checks the scalar axis in input 1, and returns it, or -1 if it is not known.
int SingleAxis(const ShapeContext& context) {
  const Shape shape = WithRankAtLeast(context.input(0), 1);
  WithRank(context.input(1), 0, "the axis");
  const Tensor* axis = context.value(1);
  return axis && shape.has_rank() ? NormalizeAxis(axis->ToInt(), shape.rank()) : -1;
}

void ArgShape(ShapeContext& context) {
  const int axis = SingleAxis(context);
  Shape shape = context.input(0);
  if (!shape.has_rank()) return;
  context.set_output(0, axis < 0 ? Shape::OfRank(shape.rank() - 1) : shape.Erase(axis));
}

void ScanShape(ShapeContext& context) {
  SingleAxis(context);
  context.set_output(0, context.input(0));
}

// With no `types`, a reduction of bools.
void DeclareReduction(OpBuilder& op, const char* types = nullptr) {
  op.In(types ? "input: T" : "input: bool").In("reduction_indices: Tidx");
  op.Out(types ? "output: T" : "output: bool").Attr("keep_dims: bool = false");
  if (types) op.Attr(types);
  op.Attr(kAxisType).ShapeFn(ReductionShape);
}

void DeclareArg(OpBuilder& op, const char* axis_type, const char* output_type) {
  op.In("input: T")
      .In("dimension: Tidx")
      .Out("output: output_type")
      .Attr("T: {realnumbertype, quantizedtype, bool}")
      .Attr(axis_type)
      .Attr(output_type)
      .ShapeFn(ArgShape);
}

void DeclareScan(OpBuilder& op, const char* types) {
  op.In("x: T")
      .In("axis: Tidx")
      .Out("out: T")
      .Attr("exclusive: bool = false")
      .Attr("reverse: bool = false")
      .Attr(types)
      .Attr(kAxisType)
      .ShapeFn(ScanShape);
}

}  // namespace

TFC_OPS(reduce, axis) {
  for (const char* name : {"Sum", "Mean", "Prod", "EuclideanNorm"}) {
    DeclareReduction(ops.Add(name), "T: numbertype");
  }
  for (const char* name : {"Min", "Max"}) {
    DeclareReduction(ops.Add(name), "T: {realnumbertype, quantizedtype}");
  }
  for (const char* name : {"All", "Any"}) DeclareReduction(ops.Add(name));
  ops.Add("L2Loss").In("t: T").Out("output: T").Attr(kFloats).ShapeFn(shapes::Scalars);

  DeclareArg(ops.Add("ArgMax"), "Tidx: {int16, int32, int64} = DT_INT32",
             "output_type: {int16, uint16, int32, int64} = DT_INT64");
  DeclareArg(ops.Add("ArgMin"), kAxisType, "output_type: {int32, int64} = DT_INT64");

  for (const char* name : {"Cumsum", "Cumprod"}) DeclareScan(ops.Add(name), "T: numbertype");
  DeclareScan(ops.Add("CumulativeLogsumexp"), kFloats);
}

}  // namespace tfcore
