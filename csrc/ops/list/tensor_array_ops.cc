// Tensor arrays and stacks, the containers of V1 loops. Files record their handles' shape as [2].
#include "core/op_registry.h"

namespace tfcore {
namespace {

void HandleShape(ShapeContext& c) {
  if (c.num_inputs() > 0) WithRank(c.input(0), 0, "the size");
  c.set_output(0, {2});
}

void NewArrayShape(ShapeContext& c) {
  shapes::Scalars(c);
  HandleShape(c);
  c.set_handle(0, {c.attrs().GetType("dtype"), c.attrs().GetShape("element_shape")});
}

void GradientShape(ShapeContext& c) {
  shapes::Scalars(c);
  c.set_output(0, {2});
  HandleInfo elements = c.handle(0);
  if (c.num_inputs() > 2) elements.shape = c.ValueAsShape(2).Append(elements.shape);
  c.set_handle(0, std::move(elements));
}

Shape ElementShape(const ShapeContext& c, const Shape& required) {
  return Merge(c.handle(0).shape, required, "element shapes");
}

void WriteShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "index");
  WithRank(c.input(3), 0, "flow_in");
  ElementShape(c, c.input(2));
  c.set_output(0, {});
}

void ReadShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "index");
  WithRank(c.input(2), 0, "flow_in");
  c.set_output(0, c.handle(0).shape);
}

void GatherShape(ShapeContext& c) {
  const int64_t count = WithRank(c.input(1), 1, "indices")[0];
  WithRank(c.input(2), 0, "flow_in");
  c.set_output(0, ElementShape(c, c.attrs().GetShape("element_shape")).Insert(0, count));
}

void ScatterShape(ShapeContext& c) {
  const Shape value = WithRankAtLeast(c.input(2), 1, "value");
  MergeDims(WithRank(c.input(1), 1, "indices")[0], value.dim(0),
            "the numbers of indices and of rows");
  WithRank(c.input(3), 0, "flow_in");
  ElementShape(c, value.Slice(1));
  c.set_output(0, {});
}

void ConcatShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "flow_in");
  c.set_output(0, Shape(c.attrs().GetShape("element_shape_except0")).Insert(0, kUnknownDim));
  c.set_output(1, {kUnknownDim});
}

void SplitShape(ShapeContext& c) {
  WithRank(c.input(2), 1, "lengths");
  WithRank(c.input(3), 0, "flow_in");
  c.set_output(0, {});
}

void PushShape(ShapeContext& c) { c.set_output(0, c.input(1)); }

OpBuilder& DeclareNewArray(OpRegistry& ops, const char* name) {
  return ops.Add(name)
      .In("size: int32")
      .Attr("dtype: type")
      .Attr("element_shape: shape = { unknown_rank: true }")
      .Attr("dynamic_size: bool = false")
      .Attr("clear_after_read: bool = true")
      .Stateful()
      .ShapeFn(NewArrayShape);
}

// The V2 ops differ from the V3 ones in the dtype of the handle.
void DeclareAccessors(OpRegistry& ops, int version) {
  const auto add = [&](const char* verb, bool deprecated_in_v2 = true) -> OpBuilder& {
    OpBuilder& op = ops.Add(StrCat("TensorArray", verb, "V", version));
    if (version == 2 && deprecated_in_v2) op.Deprecated(26, StrCat("Use TensorArray", verb, "V3"));
    return op.In(version == 2 ? "handle: string" : "handle: resource");
  };
  add("Write")
      .In("index: int32")
      .In("value: T")
      .In("flow_in: float")
      .Out("flow_out: float")
      .Attr("T: type")
      .ShapeFn(WriteShape);
  add("Read")
      .In("index: int32")
      .In("flow_in: float")
      .Out("value: dtype")
      .Attr("dtype: type")
      .ShapeFn(ReadShape);
  add("Gather")
      .In("indices: int32")
      .In("flow_in: float")
      .Out("value: dtype")
      .Attr("dtype: type")
      .Attr("element_shape: shape = { unknown_rank: true }")
      .ShapeFn(GatherShape);
  add("Scatter")
      .In("indices: int32")
      .In("value: T")
      .In("flow_in: float")
      .Out("flow_out: float")
      .Attr("T: type")
      .ShapeFn(ScatterShape);
  add("Concat", false)
      .In("flow_in: float")
      .Out("value: dtype")
      .Out("lengths: int64")
      .Attr("dtype: type")
      .Attr("element_shape_except0: shape = { unknown_rank: true }")
      .ShapeFn(ConcatShape);
  add("Split")
      .In("value: T")
      .In("lengths: int64")
      .In("flow_in: float")
      .Out("flow_out: float")
      .Attr("T: type")
      .ShapeFn(SplitShape);
  add("Size").In("flow_in: float").Out("size: int32").ShapeFn(shapes::Scalars);
  add("Close").ShapeFn(shapes::Scalars);
  OpBuilder& gradient =
      add("Grad").In("flow_in: float").Attr("source: string").Stateful().ShapeFn(GradientShape);
  if (version == 2) {
    gradient.Out("grad_handle: string");
  } else {
    gradient.Out("grad_handle: resource").Out("flow_out: float");
  }
}

void DeclareStack(OpRegistry& ops, bool is_v2) {
  const char* suffix = is_v2 ? "V2" : "";
  const char* handle = is_v2 ? "handle: resource" : "handle: Ref(string)";
  OpBuilder& stack = ops.Add(StrCat("Stack", suffix))
                         .Out(handle)
                         .Attr("elem_type: type")
                         .Attr("stack_name: string = ''")
                         .Stateful()
                         .ShapeFn(HandleShape);
  if (is_v2) stack.In("max_size: int32");
  ops.Add(StrCat("StackPush", suffix))
      .In(handle)
      .In("elem: T")
      .Out("output: T")
      .Attr("T: type")
      .Attr("swap_memory: bool = false")
      .ShapeFn(PushShape);
  ops.Add(StrCat("StackPop", suffix))
      .In(handle)
      .Out("elem: elem_type")
      .Attr("elem_type: type")
      .ShapeFn(shapes::Unknown);
  ops.Add(StrCat("StackClose", suffix)).In(handle).ShapeFn(shapes::Scalars);
}

}  // namespace

TFC_OPS(list, tensor_array) {
  DeclareNewArray(ops, "TensorArrayV2")
      .Out("handle: string")
      .Attr("tensor_array_name: string = ''")
      .Deprecated(26, "Use TensorArrayV3");
  DeclareNewArray(ops, "TensorArrayV3")
      .Out("handle: resource")
      .Out("flow: float")
      .Attr("identical_element_shapes: bool = false")
      .Attr("tensor_array_name: string = ''");
  DeclareAccessors(ops, 2);
  DeclareAccessors(ops, 3);
  ops.Add("TensorArrayGradWithShape")
      .In("handle: resource")
      .In("flow_in: float")
      .In("shape_to_prepend: int32")
      .Out("grad_handle: resource")
      .Out("flow_out: float")
      .Attr("source: string")
      .ShapeFn(GradientShape);
  DeclareStack(ops, false);
  DeclareStack(ops, true);
}

}  // namespace tfcore
