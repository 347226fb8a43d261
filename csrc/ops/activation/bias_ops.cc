#include "core/op_registry.h"
#include "ops/activation/bias_rules.h"

namespace tfcore {
namespace {

void BiasAddShape(ShapeContext& context) {
  Shape shape = WithRankAtLeast(context.input(0), 2, "the value");
  const Shape bias = WithRank(context.input(1), 1, "the bias");
  if (shape.has_rank()) {
    int64_t& channels = shape[NormalizeAxis(BiasAxis(context.attrs()), shape.rank())];
    channels = MergeDims(channels, bias[0], "the number of channels and the length of the bias");
  }
  context.set_output(0, shape);
}

void BiasAddGradShape(ShapeContext& context) {
  context.set_output(0, {WithRankAtLeast(context.input(0), 2).dim(BiasAxis(context.attrs()))});
}

OpBuilder& BiasAdd(OpBuilder& op) {
  return op.In("value: T")
      .In("bias: T")
      .Out("output: T")
      .Attr("T: numbertype")
      .ShapeFn(BiasAddShape);
}

}  // namespace

TFC_OPS(activation, bias) {
  constexpr const char* kFormat = "data_format: {'NHWC', 'NCHW'} = 'NHWC'";
  BiasAdd(ops.Add("BiasAdd")).Attr(kFormat);
  BiasAdd(ops.Add("BiasAddV1"));
  ops.Add("BiasAddGrad")
      .In("out_backprop: T")
      .Out("output: T")
      .Attr("T: numbertype")
      .Attr(kFormat)
      .ShapeFn(BiasAddGradShape);
}

}  // namespace tfcore
