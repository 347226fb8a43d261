// Ops that rearrange, repeat or surround a tensor's elements. Their kernels rely on these checks.
#include "core/op_registry.h"
#include "ops/array/array_rules.h"
#include "ops/common/elements.h"

namespace tfcore {
namespace {

void TransposeShape(ShapeContext& c) {
  const Shape input = array::WithRankFrom(c.input(0), WithRank(c.input(1), 1, "perm"), "perm");
  if (!input.has_rank()) return;
  Shape shape = Shape::OfRank(input.rank());
  if (const Tensor* perm = c.value(1)) {
    for (int i = 0; i < input.rank(); ++i) {
      shape[i] = input[NormalizeAxis(IntAt(*perm, i), input.rank(), "an entry of perm")];
    }
  }
  c.set_output(0, std::move(shape));
}

void InvertPermutationShape(ShapeContext& c) { c.set_output(0, WithRank(c.input(0), 1, "x")); }

void TileShape(ShapeContext& c) {
  Shape shape = array::WithRankFrom(c.input(0), WithRank(c.input(1), 1, "multiples"), "multiples");
  const Shape multiples = c.value(1) ? c.value(1)->ToShape("multiples") : c.ValueAsShape(1);
  for (int i = 0; i < shape.rank(); ++i) {
    shape[i] = shape[i] == 0 || multiples.dim(i) == 0 ? 0 : MulDims(shape[i], multiples.dim(i));
  }
  c.set_output(0, std::move(shape));
}

void BroadcastToShape(ShapeContext& c) {
  Shape shape = c.ValueAsShape(1);
  const Shape& input = c.input(0);
  if (shape.has_rank() && input.has_rank()) {
    const int added = shape.rank() - input.rank();
    TFC_REQUIRE(added >= 0, "cannot broadcast ", input, " to ", shape);
    for (int i = 0; i < input.rank(); ++i) {
      if (input[i] != 1) shape[added + i] = MergeDims(shape[added + i], input[i]);
    }
  }
  c.set_output(0, std::move(shape));
}

// Input 0 with `resize(dim, before, after)` applied to each known dimension.
template <typename Resize>
void InferPadded(ShapeContext& c, Resize resize) {
  const Shape pairs = Merge(c.input(1), {kUnknownDim, 2}, "the actual and due shapes of paddings");
  Shape shape = array::WithRankFrom(c.input(0), pairs, "paddings");
  const Tensor* paddings = c.value(1);
  for (int64_t i = 0; i < shape.rank(); ++i) {
    const int64_t before = paddings ? IntAt(*paddings, 2 * i) : 0;
    const int64_t after = paddings ? IntAt(*paddings, 2 * i + 1) : 0;
    TFC_REQUIRE(before >= 0 && after >= 0, "paddings must not be negative, but those of axis ", i,
                " are ", before, " and ", after);
    shape[i] = paddings && shape[i] != kUnknownDim ? resize(shape[i], before, after) : kUnknownDim;
  }
  c.set_output(0, std::move(shape));
}

int64_t Padded(int64_t dim, int64_t before, int64_t after) {
  return CheckedAdd(dim, CheckedAdd(before, after));
}

void PadShape(ShapeContext& c) {
  if (c.num_inputs() == 3) WithRank(c.input(2), 0, "constant_values");
  InferPadded(c, Padded);
}

void CheckMirror(const ShapeContext& c, int64_t dim, int64_t before, int64_t after) {
  const std::string& mode = c.attrs().GetString("mode");
  const int64_t limit = mode == "REFLECT" ? dim - 1 : dim;
  TFC_REQUIRE(before <= limit && after <= limit, "paddings of ", before, " and ", after,
              " are too large for a size of ", dim, " in mode ", mode);
}

void MirrorPadShape(ShapeContext& c) {
  InferPadded(c, [&](int64_t dim, int64_t before, int64_t after) {
    CheckMirror(c, dim, before, after);
    return Padded(dim, before, after);
  });
}

void MirrorPadGradShape(ShapeContext& c) {
  InferPadded(c, [&](int64_t dim, int64_t before, int64_t after) {
    const int64_t inner = dim - CheckedAdd(before, after);
    CheckMirror(c, inner, before, after);
    return inner;
  });
}

void ReverseShape(ShapeContext& c) {
  c.set_output(0, array::WithRankFrom(c.input(0), WithRank(c.input(1), 1, "dims"), "dims"));
}

void ReverseSequenceShape(ShapeContext& c) {
  const int64_t seq_dim = c.attrs().GetInt("seq_dim");
  const int64_t batch_dim = c.attrs().GetInt("batch_dim");
  const int64_t count = WithRank(c.input(1), 1, "seq_lengths")[0];
  Shape shape = c.input(0);
  if (!shape.has_rank()) return;
  TFC_REQUIRE(seq_dim != batch_dim && seq_dim >= 0 && seq_dim < shape.rank() && batch_dim >= 0 &&
                  batch_dim < shape.rank(),
              "seq_dim (", seq_dim, ") and batch_dim (", batch_dim,
              ") must be two different axes of shape ", shape);
  shape[batch_dim] = MergeDims(shape[batch_dim], count, "the batch size and seq_lengths' size");
  c.set_output(0, std::move(shape));
}

void RollShape(ShapeContext& c) {
  WithRankAtMost(Merge(c.input(1), c.input(2), "the shapes of shift and axis"), 1, "shift");
  c.set_output(0, WithRankAtLeast(c.input(0), 1));
}

}  // namespace

TFC_OPS(array, layout) {
  for (const char* name : {"Transpose", "ConjugateTranspose"}) {
    ops.Add(name)
        .In("x: T")
        .In("perm: Tperm")
        .Out("y: T")
        .Attr("T: type")
        .Attr("Tperm: {int32, int64} = DT_INT32")
        .ShapeFn(TransposeShape);
  }
  ops.Add("InvertPermutation")
      .In("x: T")
      .Out("y: T")
      .Attr("T: {int32, int64} = DT_INT32")
      .ShapeFn(InvertPermutationShape);
  ops.Add("Tile")
      .In("input: T")
      .In("multiples: Tmultiples")
      .Out("output: T")
      .Attr("T: type")
      .Attr("Tmultiples: {int32, int64} = DT_INT32")
      .ShapeFn(TileShape);
  ops.Add("BroadcastTo")
      .In("input: T")
      .In("shape: Tidx")
      .Out("output: T")
      .Attr("T: type")
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .ShapeFn(BroadcastToShape);

  const auto pad = [&](const char* name) -> OpBuilder& {
    return ops.Add(name)
        .In("input: T")
        .In("paddings: Tpaddings")
        .Out("output: T")
        .Attr("T: type")
        .Attr("Tpaddings: {int32, int64} = DT_INT32");
  };
  constexpr const char* kMode = "mode: {'REFLECT', 'SYMMETRIC'}";
  pad("Pad").ShapeFn(PadShape);
  pad("PadV2").In("constant_values: T").ShapeFn(PadShape);
  pad("MirrorPad").Attr(kMode).ShapeFn(MirrorPadShape);
  pad("MirrorPadGrad").Attr(kMode).ShapeFn(MirrorPadGradShape);

  ops.Add("Reverse")
      .In("tensor: T")
      .In("dims: bool")
      .Out("output: T")
      .Attr(
          "T: {uint8, int8, uint16, int16, uint32, int32, uint64, int64, bool, bfloat16, half, "
          "float, double, complex64, complex128, string}")
      .ShapeFn(ReverseShape);
  ops.Add("ReverseV2")
      .In("tensor: T")
      .In("axis: Tidx")
      .Out("output: T")
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .Attr(
          "T: {uint8, int8, uint16, int16, int32, uint32, int64, uint64, bool, bfloat16, half, "
          "float, double, complex64, complex128, string}")
      .ShapeFn(shapes::Unchanged);
  ops.Add("ReverseSequence")
      .In("input: T")
      .In("seq_lengths: Tlen")
      .Out("output: T")
      .Attr("seq_dim: int")
      .Attr("batch_dim: int = 0")
      .Attr("T: type")
      .Attr("Tlen: {int32, int64} = DT_INT64")
      .ShapeFn(ReverseSequenceShape);
  ops.Add("Roll")
      .In("input: T")
      .In("shift: Tshift")
      .In("axis: Taxis")
      .Out("output: T")
      .Attr("T: type")
      .Attr("Tshift: {int32, int64}")
      .Attr("Taxis: {int32, int64}")
      .ShapeFn(RollShape);
}

}  // namespace tfcore
