// Reading and writing parts of a variable.
#include "core/op_registry.h"
#include "ops/common/gather.h"
#include "ops/common/scatter.h"
#include "ops/common/variable_inputs.h"
#include "ops/state/slice_rules.h"

namespace tfcore {
namespace {

void ResourceGatherShape(ShapeContext& c) {
  const int64_t batch_dims = c.attrs().GetInt("batch_dims");
  TFC_REQUIRE(batch_dims >= 0, "batch_dims must not be negative, but is ", batch_dims);
  const Shape variable = VariableShape(c, 0, c.attrs().GetType("dtype"));
  c.set_output(0, GatherShape(variable, c.input(1), batch_dims, batch_dims));
}

void ResourceGatherNdShape(ShapeContext& c) {
  c.set_output(0, GatherNdShape(VariableShape(c, 0, c.attrs().GetType("dtype")), c.input(1)));
}

template <auto kCheck>
void ScatterShape(ShapeContext& c) {
  const Shape variable = VariableShape(c, 0, c.node().input_types[2]);
  kCheck(variable, c.input(1), c.input(2));
  SetReferenceShape(c, variable);
}

void SliceAssignShape(ShapeContext& c) {
  SetReferenceShape(c, VariableShape(c, 0, c.attrs().GetType("T")));
}

OpBuilder& DeclareWrite(OpRegistry& ops, std::string_view name, bool is_resource) {
  if (is_resource) return ops.Add(StrCat("Resource", name)).In("ref: resource");
  return ops.Add(name).In("ref: Ref(T)").Out("output_ref: Ref(T)");
}

void DeclareScatter(OpRegistry& ops, std::string_view verb) {
  const bool assigns = verb == "Update";
  const bool compares = verb == "Min" || verb == "Max";
  const char* types = assigns ? "type" : "numbertype";
  ops.Add(StrCat("ResourceScatter", verb))
      .In("resource: resource")
      .In("indices: Tindices")
      .In("updates: dtype")
      .Attr(StrCat("dtype: ", types))
      .Attr("Tindices: {int32, int64}")
      .ShapeFn(ScatterShape<CheckRowUpdates>);
  DeclareWrite(ops, StrCat("Scatter", verb), false)
      .In("indices: Tindices")
      .In("updates: T")
      .Attr(StrCat("T: ", compares ? "{half, bfloat16, float, double, int32, int64}" : types))
      .Attr("Tindices: {int32, int64}")
      .Attr(StrCat("use_locking: bool = ", assigns))
      .ShapeFn(ScatterShape<CheckRowUpdates>);
}

void DeclareScatterNd(OpRegistry& ops, std::string_view verb, bool is_resource) {
  const bool is_general = is_resource || verb == "Update";
  DeclareWrite(ops, StrCat("ScatterNd", verb), is_resource)
      .In("indices: Tindices")
      .In("updates: T")
      .Attr(is_general ? "T: type" : "T: numbertype")
      .Attr("Tindices: {int32, int64}")
      .Attr(StrCat("use_locking: bool = ", is_general))
      .Attr("bad_indices_policy: string = ''")
      .ShapeFn(ScatterShape<CheckScatterNd>);
}

void DeclareSliceAssign(OpRegistry& ops, bool is_resource) {
  OpBuilder& op = DeclareWrite(ops, "StridedSliceAssign", is_resource)
                      .In("begin: Index")
                      .In("end: Index")
                      .In("strides: Index")
                      .In("value: T")
                      .Attr("T: type")
                      .Attr("Index: {int32, int64}")
                      .ShapeFn(SliceAssignShape);
  for (const char* mask : {"begin", "end", "ellipsis", "new_axis", "shrink_axis"}) {
    op.Attr(StrCat(mask, "_mask: int = 0"));
  }
}

}  // namespace

TFC_OPS(state, slice) {
  ops.Add("ResourceGather")
      .In("resource: resource")
      .In("indices: Tindices")
      .Out("output: dtype")
      .Attr("batch_dims: int = 0")
      .Attr("validate_indices: bool = true")
      .Attr("dtype: type")
      .Attr("Tindices: {int32, int64}")
      .ShapeFn(ResourceGatherShape);
  ops.Add("ResourceGatherNd")
      .In("resource: resource")
      .In("indices: Tindices")
      .Out("output: dtype")
      .Attr("dtype: type")
      .Attr("Tindices: {int32, int64}")
      .ShapeFn(ResourceGatherNdShape);
  for (const char* verb : {"Update", "Add", "Sub", "Mul", "Div", "Min", "Max"}) {
    DeclareScatter(ops, verb);
  }
  for (bool is_resource : {false, true}) {
    for (const char* verb : {"Update", "Add", "Sub", "Min", "Max"}) {
      DeclareScatterNd(ops, verb, is_resource);
    }
    DeclareSliceAssign(ops, is_resource);
  }
}

}  // namespace tfcore
