// Ops that all processes of a job run together. docs/distributed.md describes them.
#include "core/op_registry.h"
#include "ops/collective/collective_rules.h"

namespace tfcore {
namespace {

// Of a tensor that is joined or split along its first axis.
Shape RowsOf(const ShapeContext& c) { return WithRankAtLeast(c.input(0), 1); }

void GatherShape(ShapeContext& c) {
  Shape shape = RowsOf(c);
  const Tensor* size = c.value(1);
  if (shape.has_rank()) shape[0] = size ? MulDims(shape[0], GroupSize(*size)) : kUnknownDim;
  c.set_output(0, shape);
}

void ScatterShape(ShapeContext& c) {
  Shape shape = RowsOf(c);
  if (!shape.has_rank()) return;
  if (c.value(1) && shape[0] != kUnknownDim) {
    const int64_t parts = GroupSize(*c.value(1));
    TFC_REQUIRE(shape[0] % parts == 0, "the input's ", shape[0],
                " rows cannot be shared equally by a group of ", parts);
    shape[0] /= parts;
  } else {
    shape[0] = kUnknownDim;
  }
  c.set_output(0, shape);
}

void ReceiveShape(ShapeContext& c) { c.set_output(0, c.ValueAsShape(3)); }

OpBuilder& InGroup(OpBuilder& op) {
  op.In("group_size: int32").In("group_key: int32").In("instance_key: int32");
  return op.Out("data: T").Stateful();
}

OpBuilder& Hints(OpBuilder& op) {
  return op.Attr("communication_hint: string = 'auto'").Attr("timeout_seconds: float = 0");
}

OpBuilder& Ordering(OpBuilder& op) {
  Hints(op).In("ordering_token: Nordering_token * resource").Attr("is_stateless: bool = false");
  return op.Attr("Nordering_token: int >= 0 = 0");
}

OpBuilder& Reduction(OpBuilder& op) {
  InGroup(op.In("input: T"))
      .Attr("T: {bfloat16, float, half, double, int32, int64}")
      .Attr("merge_op: {'Min', 'Max', 'Mul', 'Add'}")
      .Attr("final_op: {'Id', 'Div'}");
  return Ordering(op).Attr("max_subdivs_per_device: int = -1");
}

}  // namespace

TFC_OPS(collective, collective) {
  Reduction(ops.Add("CollectiveReduceV2")).ShapeFn(shapes::Unchanged);
  Reduction(ops.Add("CollectiveReduceScatterV2")).ShapeFn(ScatterShape);
  Ordering(InGroup(ops.Add("CollectiveGatherV2").In("input: T"))
               .Attr("T: {float, half, double, int32, int64}"))
      .ShapeFn(GatherShape);

  constexpr const char* kSentTypes = "T: {bool, float, half, double, int32, int64}";
  Hints(InGroup(ops.Add("CollectiveBcastSendV2").In("input: T")).Attr(kSentTypes))
      .ShapeFn(shapes::Unchanged);
  Hints(InGroup(ops.Add("CollectiveBcastRecvV2"))
            .In("shape: Tshape")
            .Attr(kSentTypes)
            .Attr("Tshape: {int32, int64} = DT_INT32"))
      .ShapeFn(ReceiveShape);

  // These two have kernels only on devices that exchange tensors among themselves.
  ops.Add("_CollectiveNewId").Out("id: uint8").Stateful().ShapeFn(shapes::Unknown);
  ops.Add("_CollectiveJoin")
      .In("id: uint8")
      .In("rank: int32")
      .In("group_size: int32")
      .In("group_key: int32")
      .Stateful()
      .ShapeFn(shapes::Unknown);
}

}  // namespace tfcore
