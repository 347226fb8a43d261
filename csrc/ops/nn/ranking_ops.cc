// Ops that pick the best entries along the last axis.
#include "core/op_registry.h"

namespace tfcore {
namespace {

// Reads an argument that is input 1 if there is one, and else an attribute. kUnknownDim if unknown.
int64_t Count(const ShapeContext& context, const char* name) {
  if (context.num_inputs() == 1) return context.attrs().GetInt(name);
  WithRank(context.input(1), 0, name);
  if (!context.value(1)) return kUnknownDim;
  const int64_t count = context.value(1)->ToInt(name);
  TFC_REQUIRE(count >= 0, name, " must not be negative, but is ", count);
  return count;
}

void TopKShape(ShapeContext& context) {
  Shape shape = WithRankAtLeast(context.input(0), 1);
  const int64_t k = Count(context, "k");
  TFC_REQUIRE(shape.dim(-1) == kUnknownDim || k <= shape.dim(-1), "k = ", k,
              " exceeds the last dimension of an input of shape ", shape);
  if (shape.has_rank()) shape[shape.rank() - 1] = k;
  context.outputs() = {shape, shape};
}

void NthElementShape(ShapeContext& context) {
  const Shape shape = WithRankAtLeast(context.input(0), 1);
  const int64_t n = Count(context, "n");
  TFC_REQUIRE(shape.dim(-1) == kUnknownDim || n < shape.dim(-1), "n = ", n,
              " is beyond the last axis of an input of shape ", shape);
  if (shape.has_rank()) context.set_output(0, shape.Slice(0, -1));
}

void InTopKShape(ShapeContext& context) {
  if (context.num_inputs() > 2) WithRank(context.input(2), 0, "k");
  context.set_output(0, {MergeDims(WithRank(context.input(0), 2, "predictions")[0],
                                   WithRank(context.input(1), 1, "targets")[0],
                                   "the numbers of predictions and targets")});
}

}  // namespace

TFC_OPS(nn, ranking) {
  constexpr char kTargetTypes[] = "T: {int32, int64} = DT_INT32";
  ops.Add("TopK")
      .In("input: T")
      .Out("values: T")
      .Out("indices: int32")
      .Attr("k: int >= 0")
      .Attr("sorted: bool = true")
      .Attr("T: realnumbertype")
      .Deprecated(7, "Use TopKV2")
      .ShapeFn(TopKShape);
  ops.Add("TopKV2")
      .In("input: T")
      .In("k: Tk")
      .Out("values: T")
      .Out("indices: index_type")
      .Attr("sorted: bool = true")
      .Attr("T: realnumbertype")
      .Attr("Tk: {int16, int32, int64} = DT_INT32")
      .Attr("index_type: {int16, int32, int64} = DT_INT32")
      .ShapeFn(TopKShape);
  ops.Add("NthElement")
      .In("input: T")
      .In("n: int32")
      .Out("values: T")
      .Attr("reverse: bool = false")
      .Attr("T: realnumbertype")
      .ShapeFn(NthElementShape);
  ops.Add("InTopK")
      .In("predictions: float")
      .In("targets: T")
      .Out("precision: bool")
      .Attr("k: int")
      .Attr(kTargetTypes)
      .ShapeFn(InTopKShape);
  ops.Add("InTopKV2")
      .In("predictions: float")
      .In("targets: T")
      .In("k: T")
      .Out("precision: bool")
      .Attr(kTargetTypes)
      .ShapeFn(InTopKShape);
}

}  // namespace tfcore
