// Constants, placeholders and the ops that pass a value on unchanged.
#include "core/op_registry.h"

namespace tfcore {
namespace {

void ConstShape(ShapeContext& c) { c.set_output(0, c.attrs().Get("value").tensor_shape()); }

void DefaultShape(ShapeContext& c) {
  Merge(c.input(0), c.attrs().GetShape("shape"), "the default's shape and the declared one");
  shapes::FromAttr(c);
}

void EachUnchanged(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) {
    c.set_output(i, c.input(i));
    c.set_handle(i, c.handle(i));
  }
}

}  // namespace

TFC_OPS(control, basic) {
  for (const char* name : {"Const", "HostConst"}) {
    ops.Add(name)
        .Out("output: dtype")
        .Attr("value: tensor")
        .Attr("dtype: type")
        .ShapeFn(ConstShape);
  }
  ops.Add("Placeholder")
      .Out("output: dtype")
      .Attr("dtype: type")
      .Attr("shape: shape = { unknown_rank: true }")
      .ShapeFn(shapes::FromAttr);
  ops.Add("PlaceholderV2")
      .Out("output: dtype")
      .Attr("dtype: type")
      .Attr("shape: shape")
      .Deprecated(23, "Use Placeholder.")
      .ShapeFn(shapes::FromAttr);
  ops.Add("PlaceholderWithDefault")
      .In("input: dtype")
      .Out("output: dtype")
      .Attr("dtype: type")
      .Attr("shape: shape")
      .ShapeFn(DefaultShape);
  ops.Add("NoOp").ShapeFn(shapes::Unknown);
  for (const char* name : {"Identity", "StopGradient", "Snapshot"}) {
    ops.Add(name).In("input: T").Out("output: T").Attr("T: type").ShapeFn(shapes::Unchanged);
  }
  ops.Add("PreventGradient")
      .In("input: T")
      .Out("output: T")
      .Attr("T: type")
      .Attr("message: string = ''")
      .ShapeFn(shapes::Unchanged);
  ops.Add("IdentityN").In("input: T").Out("output: T").Attr("T: list(type)").ShapeFn(EachUnchanged);
  ops.Add("RefIdentity")
      .In("input: Ref(T)")
      .Out("output: Ref(T)")
      .Attr("T: type")
      .AllowsUninitializedInput()
      .ShapeFn(shapes::Unchanged);
  // Lowering puts this between a reference and each consumer that wants its value.
  ops.Add("_Dereference")
      .In("ref: Ref(T)")
      .Out("value: T")
      .Attr("T: type")
      .ShapeFn(shapes::Unchanged);
  ops.Add("GuaranteeConst")
      .In("input: T")
      .Out("output: T")
      .Attr("T: type")
      .Stateful()
      .ShapeFn(shapes::Unchanged);
  ops.Add("FakeParam")
      .Out("output: dtype")
      .Attr("dtype: type")
      .Attr("shape: shape")
      .ShapeFn(shapes::FromAttr);
  ops.Add("ToBool").In("input: T").Out("output: bool").Attr("T: type").ShapeFn(shapes::Scalars);
  ops.Add("DeviceIndex")
      .Out("index: int32")
      .Attr("device_names: list(string)")
      .Stateful()
      .ShapeFn(shapes::Scalars);
}

}  // namespace tfcore
