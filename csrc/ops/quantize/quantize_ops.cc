// Between floats and quantized integers. The kernels rely on these checks.
#include "core/op_registry.h"

namespace tfcore {
namespace {

// Inputs 1 and 2 are the range: scalars, or one value for each position of `axis`.
void RangeShape(ShapeContext& c) {
  const int64_t axis = c.attrs().GetInt("axis");
  TFC_REQUIRE(axis >= -1 && axis < kMaxRank, "axis must be -1 or an axis, but is ", axis);
  Shape range = Merge(c.input(1), c.input(2), "the shapes of the minimum and the maximum");
  range = WithRank(range, axis < 0 ? 0 : 1, "the range");
  if (axis >= 0) {
    const Shape input = WithRankAtLeast(c.input(0), static_cast<int>(axis) + 1);
    range[0] = MergeDims(range[0], input.dim(axis), "the lengths of the range and of the axis");
  }
  for (Shape& output : c.outputs()) output = range;
  c.set_output(0, c.input(0));
}

// The range may be anything if it is not used.
void RoundTripShape(ShapeContext& c) {
  if (c.num_inputs() > 3) WithRank(c.input(3), 0, "num_bits");
  if (c.attrs().GetBool("range_given")) return RangeShape(c);
  const int64_t axis = c.attrs().GetInt("axis");
  TFC_REQUIRE(axis >= -1 && axis < kMaxRank, "axis must be -1 or an axis, but is ", axis);
  WithRankAtLeast(c.input(0), static_cast<int>(axis) + 1);
  c.set_output(0, c.input(0));
}

}  // namespace

TFC_OPS(quantize, quantize) {
  constexpr char kQuantized[] = "T: {qint8, quint8, qint32, qint16, quint16}";
  constexpr char kMode[] = "mode: {'MIN_COMBINED', 'MIN_FIRST', 'SCALED'} = 'MIN_COMBINED'";
  ops.Add("QuantizeV2")
      .In("input: float")
      .In("min_range: float")
      .In("max_range: float")
      .Out("output: T")
      .Out("output_min: float")
      .Out("output_max: float")
      .Attr(kQuantized)
      .Attr(kMode)
      .Attr("round_mode: {'HALF_AWAY_FROM_ZERO', 'HALF_TO_EVEN'} = 'HALF_AWAY_FROM_ZERO'")
      .Attr("narrow_range: bool = false")
      .Attr("axis: int = -1")
      .Attr("ensure_minimum_range: float = 0.01")
      .ShapeFn(RangeShape);
  ops.Add("Dequantize")
      .In("input: T")
      .In("min_range: float")
      .In("max_range: float")
      .Out("output: dtype")
      .Attr(kQuantized)
      .Attr(kMode)
      .Attr("narrow_range: bool = false")
      .Attr("axis: int = -1")
      .Attr("dtype: {bfloat16, float} = DT_FLOAT")
      .ShapeFn(RangeShape);

  const auto round_trip = [&](const char* name) -> OpBuilder& {
    return ops.Add(name)
        .In("input: T")
        .In("input_min: T")
        .In("input_max: T")
        .Out("output: T")
        .Attr("signed_input: bool = true")
        .ShapeFn(RoundTripShape);
  };
  constexpr char kFloats[] = "T: {bfloat16, half, float, double}";
  for (const char* name : {"QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4"}) {
    round_trip(name)
        .Attr("num_bits: int = 8")
        .Attr("range_given: bool = false")
        .Attr(kFloats)
        .Attr("round_mode: {'HALF_TO_EVEN', 'HALF_UP'} = 'HALF_TO_EVEN'")
        .Attr("narrow_range: bool = false")
        .Attr("axis: int = -1");
  }
  round_trip("QuantizeAndDequantizeV3")
      .In("num_bits: int32")
      .Attr("range_given: bool = true")
      .Attr(kFloats)
      .Attr("narrow_range: bool = false")
      .Attr("axis: int = -1");
}

}  // namespace tfcore
