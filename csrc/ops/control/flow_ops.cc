// Control flow and function calls. The executor runs these itself, so they have no kernels.
#include "core/op_registry.h"

namespace tfcore {
namespace {

void SwitchShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "the predicate");
  for (int i = 0; i < 2; ++i) {
    c.set_output(i, c.input(0));
    c.set_handle(i, c.handle(0));
  }
}

void MergeShape(ShapeContext& c) {
  Shape shape = c.input(0);
  for (int i = 1; i < c.num_inputs(); ++i) shape = Relax(shape, c.input(i));
  c.set_output(0, shape);
  c.set_output(1, {});
}

void ConditionShape(ShapeContext& c) { c.set_output(0, WithRank(c.input(0), 0, "the condition")); }

void DeclaredShapes(ShapeContext& c) {
  const std::vector<Shape> declared = c.attrs().GetShapes("output_shapes");
  if (declared.empty()) return;
  TFC_REQUIRE(std::ssize(declared) == c.num_outputs(), "output_shapes lists ", declared.size(),
              " shapes for ", c.num_outputs(), " outputs");
  c.outputs() = declared;
}

// Declares a V1 op and its form for references. `declare` gets the builder and the data's type.
template <typename Declare>
void AddWithRefForm(OpRegistry& ops, const char* name, Declare declare) {
  declare(ops.Add(name).Attr("T: type"), std::string("T"));
  declare(ops.Add(StrCat("Ref", name)).Attr("T: type"), std::string("Ref(T)"));
}

void DeclareV1(OpRegistry& ops) {
  AddWithRefForm(ops, "Switch", [](OpBuilder& op, const std::string& type) {
    op.In("data: " + type)
        .In("pred: bool")
        .Out("output_false: " + type)
        .Out("output_true: " + type);
    op.AllowsUninitializedInput(type != "T").ShapeFn(SwitchShape);
  });
  AddWithRefForm(ops, "Merge", [](OpBuilder& op, const std::string& type) {
    op.In(type == "T" ? "inputs: N * T" : "inputs: Ref(N * T)").Attr("N: int >= 1");
    op.Out("output: " + type).Out("value_index: int32").ShapeFn(MergeShape);
  });
  const auto passing = [](OpBuilder& op, const std::string& type) {
    op.In("data: " + type).Out("output: " + type).ShapeFn(shapes::Unchanged);
  };
  AddWithRefForm(ops, "Enter", [&](OpBuilder& op, const std::string& type) {
    op.Attr("frame_name: string")
        .Attr("is_constant: bool = false")
        .Attr("parallel_iterations: int = 10");
    passing(op, type);
  });
  AddWithRefForm(ops, "Exit", passing);
  AddWithRefForm(ops, "NextIteration", passing);
  ops.Add("LoopCond").In("input: bool").Out("output: bool").ShapeFn(ConditionShape);
  ops.Add("ControlTrigger").ShapeFn(shapes::Unknown);
}

void DeclareV2(OpRegistry& ops, bool stateful) {
  const auto add = [&](const char* name) -> OpBuilder& {
    return ops.Add(StrCat(stateful ? "" : "Stateless", name))
        .Stateful(stateful)
        .ShapeFn(DeclaredShapes);
  };
  add("If")
      .In("cond: Tcond")
      .In("input: Tin")
      .Out("output: Tout")
      .Attr("Tcond: type")
      .Attr("Tin: list(type) >= 0")
      .Attr("Tout: list(type) >= 0")
      .Attr("then_branch: func")
      .Attr("else_branch: func")
      .Attr("output_shapes: list(shape) = []");
  add("Case")
      .In("branch_index: int32")
      .In("input: Tin")
      .Out("output: Tout")
      .Attr("Tin: list(type) >= 0")
      .Attr("Tout: list(type) >= 0")
      .Attr("branches: list(func) >= 1")
      .Attr("output_shapes: list(shape) = []");
  add("While")
      .In("input: T")
      .Out("output: T")
      .Attr("T: list(type) >= 0")
      .Attr("cond: func")
      .Attr("body: func")
      .Attr("output_shapes: list(shape) = []")
      .Attr("parallel_iterations: int = 10");
  ops.Add(stateful ? "StatefulPartitionedCall" : "PartitionedCall")
      .In("args: Tin")
      .Out("output: Tout")
      .Attr("Tin: list(type) >= 0")
      .Attr("Tout: list(type) >= 0")
      .Attr("f: func")
      .Attr("config: string = ''")
      .Attr("config_proto: string = ''")
      .Attr("executor_type: string = ''")
      .Stateful(stateful)
      .ShapeFn(shapes::Unknown);
}

}  // namespace

TFC_OPS(control, flow) {
  DeclareV1(ops);
  DeclareV2(ops, true);
  DeclareV2(ops, false);
}

}  // namespace tfcore
