#include "core/op_registry.h"

namespace tfcore {
namespace {

constexpr const char* kFloats = "T: {half, bfloat16, float, double}";

void SoftmaxShape(ShapeContext& context) {
  context.set_output(0, WithRankAtLeast(context.input(0), 1, "the logits"));
}

void SetLossShapes(ShapeContext& context, const Shape& logits) {
  context.set_output(0, {logits[0]});
  context.set_output(1, logits);
}

void CrossEntropyShape(ShapeContext& context) {
  const Shape both = Broadcast(context.input(0), context.input(1));
  SetLossShapes(context, WithRank(both, 2, "the broadcast of the features and labels"));
}

void SparseCrossEntropyShape(ShapeContext& context) {
  Shape logits = WithRank(context.input(0), 2, "the features");
  logits[0] = MergeDims(logits[0], WithRank(context.input(1), 1, "the labels")[0],
                        "the batch sizes of the features and labels");
  SetLossShapes(context, logits);
}

OpBuilder& CrossEntropy(OpBuilder& op, const char* labels) {
  return op.In("features: T").In(labels).Out("loss: T").Out("backprop: T").Attr(kFloats);
}

}  // namespace

TFC_OPS(activation, softmax) {
  ops.Add("Softmax").In("logits: T").Out("softmax: T").Attr(kFloats).ShapeFn(SoftmaxShape);
  ops.Add("LogSoftmax").In("logits: T").Out("logsoftmax: T").Attr(kFloats).ShapeFn(SoftmaxShape);
  CrossEntropy(ops.Add("SoftmaxCrossEntropyWithLogits"), "labels: T").ShapeFn(CrossEntropyShape);
  CrossEntropy(ops.Add("SparseSoftmaxCrossEntropyWithLogits"), "labels: Tlabels")
      .Attr("Tlabels: {int32, int64} = DT_INT64")
      .ShapeFn(SparseCrossEntropyShape);
}

}  // namespace tfcore
