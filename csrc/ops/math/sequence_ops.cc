#include "core/op_registry.h"
#include "ops/math/sequence_rules.h"

namespace tfcore {
namespace {

void RangeShape(ShapeContext& context) {
  for (int i = 0; i < 3; ++i) {
    if (context.input(i).rank() == 1 && context.input(i)[0] == 1) continue;
    WithRank(context.input(i), 0, context.node().InputArg(i).name.c_str());
  }
  const Tensor *start = context.value(0), *limit = context.value(1), *delta = context.value(2);
  context.set_output(0,
                     {start && limit && delta ? RangeLength(*start, *limit, *delta) : kUnknownDim});
}

void LinSpaceShape(ShapeContext& context) {
  WithRank(context.input(0), 0, "start");
  WithRank(context.input(1), 0, "stop");
  WithRank(context.input(2), 0, "num");
  const Tensor* num = context.value(2);
  context.set_output(0, {num ? LinSpaceLength(*num) : kUnknownDim});
}

}  // namespace

TFC_OPS(math, sequence) {
  ops.Add("Range")
      .In("start: Tidx")
      .In("limit: Tidx")
      .In("delta: Tidx")
      .Out("output: Tidx")
      .Attr(
          "Tidx: {bfloat16, half, float, double, int8, int16, int32, int64, uint16, uint32, uint64}"
          " = DT_INT32")
      .ShapeFn(RangeShape);
  ops.Add("LinSpace")
      .In("start: T")
      .In("stop: T")
      .In("num: Tidx")
      .Out("output: T")
      .Attr("T: {bfloat16, half, float, double}")
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .ShapeFn(LinSpaceShape);
}

}  // namespace tfcore
