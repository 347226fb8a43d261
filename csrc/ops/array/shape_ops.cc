// Ops that read or change a shape without moving data, and ops that make a tensor from a shape.
#include <algorithm>

#include "core/op_registry.h"
#include "ops/array/array_rules.h"

namespace tfcore {
namespace {

void ShapeVectors(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) c.set_output(i, {c.input(i).rank()});
}

void ReshapeShape(ShapeContext& c) {
  const Shape& input = c.input(0);
  c.set_handle(0, c.handle(0));
  if (c.value(1) && input.is_fully_known()) {
    return c.set_output(0, array::ReshapedShape(input, *c.value(1)));
  }
  if (c.input(1).is_scalar()) return c.set_output(0, {input.num_elements()});
  Shape shape = c.ValueAsShape(1);
  if (std::count(shape.begin(), shape.end(), kUnknownDim) == 1) {
    const auto open = std::find(shape.begin(), shape.end(), kUnknownDim) - shape.begin();
    const int64_t total = input.num_elements();
    const int64_t rest = Shape(shape).Erase(static_cast<int>(open)).num_elements();
    if (total != kUnknownDim && rest > 0) {
      TFC_REQUIRE(total % rest == 0, "cannot reshape ", input, " to ", shape);
      shape[open] = total / rest;
    }
  }
  c.set_output(0, std::move(shape));
}

void ExpandDimsShape(ShapeContext& c) {
  const Shape& input = c.input(0);
  if (c.value(1)) {
    c.set_output(0, array::ExpandedShape(input, *c.value(1)));
  } else if (input.has_rank()) {
    c.set_output(0, Shape::OfRank(input.rank() + 1));
  }
}

void SqueezeShape(ShapeContext& c) {
  c.set_output(0, array::SqueezedShape(c.input(0), c.attrs().GetInts("squeeze_dims")));
}

void EnsureShapeShape(ShapeContext& c) {
  c.set_output(0, Merge(c.input(0), c.attrs().GetShape("shape"), "the actual and ensured shapes"));
}

void BitcastShape(ShapeContext& c) {
  const auto from = static_cast<int64_t>(SizeOf(c.attrs().GetType("T")));
  const auto to = static_cast<int64_t>(SizeOf(c.attrs().GetType("type")));
  Shape shape = c.input(0);
  if (from > to) shape.Append(from / to);
  if (from < to) {
    MergeDims(WithRankAtLeast(shape, 1).dim(-1), to / from,
              "the last dimension and the ratio of the element sizes");
    shape = shape.Slice(0, -1);
  }
  c.set_output(0, std::move(shape));
}

void BroadcastArgsShape(ShapeContext& c) {
  const int64_t a = WithRank(c.input(0), 1, "s0")[0];
  const int64_t b = WithRank(c.input(1), 1, "s1")[0];
  c.set_output(0, {a == kUnknownDim || b == kUnknownDim ? kUnknownDim : std::max(a, b)});
}

void BroadcastGradientArgsShape(ShapeContext& c) {
  WithRank(c.input(0), 1, "s0");
  WithRank(c.input(1), 1, "s1");
  c.set_output(0, {kUnknownDim});
  c.set_output(1, {kUnknownDim});
}

void FillShape(ShapeContext& c) {
  c.set_handle(0, c.handle(1));
  if (!c.input(0).is_scalar()) c.set_output(0, c.ValueAsShape(0));
}

void EmptyShape(ShapeContext& c) { c.set_output(0, c.ValueAsShape(0)); }

}  // namespace

TFC_OPS(array, shape) {
  constexpr const char* kOutType = "out_type: {int32, int64} = DT_INT32";
  ops.Add("Shape")
      .In("input: T")
      .Out("output: out_type")
      .Attr("T: type")
      .Attr(kOutType)
      .ShapeFn(ShapeVectors);
  ops.Add("ShapeN")
      .In("input: N * T")
      .Out("output: N * out_type")
      .Attr("N: int >= 1")
      .Attr("T: type")
      .Attr(kOutType)
      .ShapeFn(ShapeVectors);
  ops.Add("Size")
      .In("input: T")
      .Out("output: out_type")
      .Attr("T: type")
      .Attr(kOutType)
      .ShapeFn(shapes::Scalars);
  ops.Add("Rank").In("input: T").Out("output: int32").Attr("T: type").ShapeFn(shapes::Scalars);

  ops.Add("Reshape")
      .In("tensor: T")
      .In("shape: Tshape")
      .Out("output: T")
      .Attr("T: type")
      .Attr("Tshape: {int32, int64} = DT_INT32")
      .ShapeFn(ReshapeShape);
  ops.Add("ExpandDims")
      .In("input: T")
      .In("dim: Tdim")
      .Out("output: T")
      .Attr("T: type")
      .Attr("Tdim: {int32, int64} = DT_INT32")
      .ShapeFn(ExpandDimsShape);
  ops.Add("Squeeze")
      .In("input: T")
      .Out("output: T")
      .Attr("T: type")
      .Attr("squeeze_dims: list(int) >= 0 = []")
      .ShapeFn(SqueezeShape);
  ops.Add("EnsureShape")
      .In("input: T")
      .Out("output: T")
      .Attr("shape: shape")
      .Attr("T: type")
      .ShapeFn(EnsureShapeShape);
  constexpr const char* kBitcastTypes =
      "{bfloat16, half, float, double, int64, int32, uint8, uint16, uint32, uint64, int8, int16, "
      "complex64, complex128, qint8, quint8, qint16, quint16, qint32}";
  ops.Add("Bitcast")
      .In("input: T")
      .Out("output: type")
      .Attr(StrCat("T: ", kBitcastTypes))
      .Attr(StrCat("type: ", kBitcastTypes))
      .ShapeFn(BitcastShape);

  ops.Add("BroadcastArgs")
      .In("s0: T")
      .In("s1: T")
      .Out("r0: T")
      .Attr("T: {int32, int64} = DT_INT32")
      .ShapeFn(BroadcastArgsShape);
  ops.Add("BroadcastGradientArgs")
      .In("s0: T")
      .In("s1: T")
      .Out("r0: T")
      .Out("r1: T")
      .Attr("T: {int32, int64} = DT_INT32")
      .ShapeFn(BroadcastGradientArgsShape);

  ops.Add("Fill")
      .In("dims: index_type")
      .In("value: T")
      .Out("output: T")
      .Attr("T: type")
      .Attr("index_type: {int32, int64} = DT_INT32")
      .ShapeFn(FillShape);
  ops.Add("Empty")
      .In("shape: int32")
      .Out("output: dtype")
      .Attr("dtype: type")
      .Attr("init: bool = false")
      .Stateful()
      .ShapeFn(EmptyShape);
  ops.Add("ZerosLike").In("x: T").Out("y: T").Attr("T: type").ShapeFn(shapes::Unchanged);
  ops.Add("OnesLike")
      .In("x: T")
      .Out("y: T")
      .Attr(
          "T: {bfloat16, half, float, double, int8, uint8, int16, uint16, int32, uint32, int64, "
          "uint64, complex64, complex128, bool}")
      .ShapeFn(shapes::Unchanged);
  ops.Add("DeepCopy").In("x: T").Out("y: T").Attr("T: type").Stateful().ShapeFn(shapes::Unchanged);
}

}  // namespace tfcore
