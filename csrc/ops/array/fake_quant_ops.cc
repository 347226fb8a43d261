// Ops that round floats as quantizing them would. Their kernels rely on these checks.
#include "core/op_registry.h"

namespace tfcore {
namespace {

void WholeTensorShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "min");
  WithRank(c.input(2), 0, "max");
  c.set_output(0, c.input(0));
}

void PerChannelShape(ShapeContext& c) {
  Shape shape = WithRankAtLeast(c.input(0), 1, "inputs");
  const Shape limits =
      WithRank(Merge(c.input(1), c.input(2), "the shapes of min and max"), 1, "min");
  const int64_t channels = MergeDims(shape.dim(-1), limits[0], "the channels of inputs and min");
  c.set_output(0, shape.Slice(0, -1).Append(channels));
}

OpBuilder& WithLevels(OpBuilder& op) {
  return op.Out("outputs: float").Attr("num_bits: int = 8").Attr("narrow_range: bool = false");
}

}  // namespace

TFC_OPS(array, fake_quant) {
  const auto add = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("inputs: float");
  };
  WithLevels(add("FakeQuantWithMinMaxArgs").Attr("min: float = -6.0").Attr("max: float = 6.0"))
      .ShapeFn(shapes::Unchanged);
  WithLevels(add("FakeQuantWithMinMaxVars").In("min: float").In("max: float"))
      .ShapeFn(WholeTensorShape);
  WithLevels(add("FakeQuantWithMinMaxVarsPerChannel").In("min: float").In("max: float"))
      .ShapeFn(PerChannelShape);
}

}  // namespace tfcore
