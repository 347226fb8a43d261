// Ops that combine tensors of one shape, with no broadcasting.
#include "core/op_registry.h"

namespace tfcore {
namespace {

void AddNShape(ShapeContext& context) {
  shapes::Merged(context);
  if (context.node().output_types[0] != DType::kVariant) return;
  HandleInfo contents = context.handle(0);
  for (int i = 1; i < context.num_inputs(); ++i) {
    contents.shape = Relax(contents.shape, context.handle(i).shape);
  }
  context.set_handle(0, contents);
}

void AccumulateShape(ShapeContext& context) {
  shapes::Merged(context);
  context.set_output(0, Merge(context.outputs()[0], context.attrs().GetShape("shape"),
                              "the shape of the inputs and the attribute `shape`"));
}

void CrossShape(ShapeContext& context) {
  Shape shape = WithRankAtLeast(Merge(context.input(0), context.input(1)), 1);
  if (shape.has_rank()) {
    shape[shape.rank() - 1] = MergeDims(shape.dim(-1), 3, "the last dimension and a 3-vector's");
  }
  context.set_output(0, shape);
}

OpBuilder& SumOfInputs(OpBuilder& op) {
  return op.In("inputs: N * T").Out("sum: T").Attr("N: int >= 1").Commutative().Aggregate();
}

}  // namespace

TFC_OPS(math, combine) {
  SumOfInputs(ops.Add("AddN")).Attr("T: {numbertype, variant}").ShapeFn(AddNShape);
  SumOfInputs(ops.Add("AccumulateNV2"))
      .Attr("T: numbertype")
      .Attr("shape: shape")
      .ShapeFn(AccumulateShape);
  ops.Add("Cross")
      .In("a: T")
      .In("b: T")
      .Out("product: T")
      .Attr("T: realnumbertype")
      .ShapeFn(CrossShape);
}

}  // namespace tfcore
