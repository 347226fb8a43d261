// Making, reading and assigning variables, of the resource kind and of the V1 reference kind.
#include "core/op_registry.h"
#include "ops/common/variable_inputs.h"

namespace tfcore {
namespace {

void HandleShape(ShapeContext& c) {
  c.set_output(0, {});
  c.set_handle(0, {c.attrs().GetType("dtype"), c.attrs().GetShape("shape")});
}

// The oldest files write an unknown shape as a scalar's.
void LegacyVariableShape(ShapeContext& c) {
  if (c.attrs().GetShape("shape").rank() > 0) shapes::FromAttr(c);
}

void ReadShape(ShapeContext& c) {
  c.set_output(0, VariableShape(c, 0, c.attrs().GetType("dtype")));
}

void ShapeShape(ShapeContext& c) { c.set_output(0, {c.handle(0).shape.rank()}); }

void UpdateShape(ShapeContext& c) {
  SetReferenceShape(c, Merge(VariableShape(c, 0, c.node().input_types[1]), c.input(1),
                             "the shapes of the variable and of the value"));
}

void AssignShape(ShapeContext& c) {
  if (c.attrs().GetBool("validate_shape")) return UpdateShape(c);
  c.set_output(0, c.input(1));
}

void CountShape(ShapeContext& c) {
  c.set_output(0, WithRank(VariableShape(c, 0, c.attrs().GetType("T")), 0, "the counter"));
}

void DeclareResourceOps(OpRegistry& ops) {
  const auto add = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("resource: resource");
  };
  const auto update = [&](const char* name) -> OpBuilder& {
    return add(name).In("value: dtype").Attr("dtype: type").ShapeFn(UpdateShape);
  };
  ops.Add("VarHandleOp")
      .Out("resource: resource")
      .Attr("container: string = ''")
      .Attr("shared_name: string = ''")
      .Attr("debug_name: string = ''")
      .Attr("dtype: type")
      .Attr("shape: shape")
      .Attr("allowed_devices: list(string) = []")
      .ShapeFn(HandleShape);
  add("ReadVariableOp").Out("value: dtype").Attr("dtype: type").ShapeFn(ReadShape);
  update("AssignVariableOp").Attr("validate_shape: bool = false");
  update("AssignAddVariableOp");
  update("AssignSubVariableOp");
  add("VarIsInitializedOp").Out("is_initialized: bool").ShapeFn(shapes::Scalars);
  add("DestroyResourceOp").Attr("ignore_lookup_error: bool = true").ShapeFn(shapes::Scalars);
  add("DisableCopyOnRead").ShapeFn(shapes::Scalars);
  add("ResourceCountUpTo")
      .Out("output: T")
      .Attr("limit: int")
      .Attr("T: {int32, int64}")
      .ShapeFn(CountShape);
  ops.Add("VariableShape")
      .In("input: resource")
      .Out("output: out_type")
      .Attr("out_type: {int32, int64} = DT_INT32")
      .ShapeFn(ShapeShape);
}

void DeclareReferenceOps(OpRegistry& ops) {
  const auto variable = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).Out("ref: Ref(dtype)").Attr("shape: shape").Attr("dtype: type").Stateful();
  };
  const auto update = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("ref: Ref(T)").In("value: T").Out("output_ref: Ref(T)");
  };
  variable("Variable")
      .Attr("container: string = ''")
      .Attr("shared_name: string = ''")
      .ShapeFn(LegacyVariableShape);
  variable("VariableV2")
      .Attr("container: string = ''")
      .Attr("shared_name: string = ''")
      .ShapeFn(shapes::FromAttr);
  variable("TemporaryVariable").Attr("var_name: string = ''").ShapeFn(shapes::FromAttr);
  ops.Add("DestroyTemporaryVariable")
      .In("ref: Ref(T)")
      .Out("value: T")
      .Attr("T: type")
      .Attr("var_name: string")
      .ShapeFn(shapes::Unchanged);
  ops.Add("IsVariableInitialized")
      .In("ref: Ref(dtype)")
      .Out("is_initialized: bool")
      .Attr("dtype: type")
      .AllowsUninitializedInput()
      .ShapeFn(shapes::Scalars);
  update("Assign")
      .Attr("T: type")
      .Attr("validate_shape: bool = true")
      .Attr("use_locking: bool = true")
      .AllowsUninitializedInput()
      .ShapeFn(AssignShape);
  for (const char* name : {"AssignAdd", "AssignSub"}) {
    update(name).Attr("T: numbertype").Attr("use_locking: bool = false").ShapeFn(UpdateShape);
  }
  ops.Add("CountUpTo")
      .In("ref: Ref(T)")
      .Out("output: T")
      .Attr("limit: int")
      .Attr("T: {int32, int64}")
      .ShapeFn(CountShape);
}

}  // namespace

TFC_OPS(state, variable) {
  DeclareResourceOps(ops);
  DeclareReferenceOps(ops);
}

}  // namespace tfcore
