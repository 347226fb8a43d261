// One step of an optimizer, on a variable and its slots.
#include "core/op_registry.h"
#include "ops/common/variable_inputs.h"
#include "ops/training/apply_rules.h"

namespace tfcore {
namespace {

void ApplyShape(ShapeContext& c) {
  Shape shape = Shape::Unknown();
  for (int i = 0; i < c.num_inputs(); ++i) {
    const ArgDef& input = c.node().InputArg(i);
    const ApplyInput role = RoleOf(input);
    if (role == ApplyInput::kScalar) {
      WithRank(c.input(i), 0, input.name.c_str());
    } else {
      const bool is_variable = role == ApplyInput::kVariable;
      shape = Merge(shape, is_variable ? VariableShape(c, i, c.attrs().GetType("T")) : c.input(i),
                    "the shapes of the variable, its slots and its gradient");
    }
  }
  SetReferenceShape(c, shape);
}

struct Optimizer {
  const char* name;
  std::vector<const char*> slots;
  std::vector<const char*> inputs;
  const char* flag = nullptr;
};

void Declare(OpRegistry& ops, const Optimizer& optimizer, bool is_resource,
             const char* prefix = "") {
  OpBuilder& op = ops.Add(StrCat(prefix, is_resource ? "ResourceApply" : "Apply", optimizer.name));
  const char* variable_type = is_resource ? ": resource" : ": Ref(T)";
  op.In(StrCat("var", variable_type));
  for (const char* slot : optimizer.slots) op.In(StrCat(slot, variable_type));
  for (const char* input : optimizer.inputs) op.In(StrCat(input, ": T"));
  if (!is_resource) op.Out("out: Ref(T)");
  op.Attr("T: numbertype").Attr("use_locking: bool = false").ShapeFn(ApplyShape);
  if (optimizer.flag) op.Attr(optimizer.flag);
}

}  // namespace

TFC_OPS(training, apply) {
  const char* nesterov = "use_nesterov: bool = false";
  const char* update_slots = "update_slots: bool = true";
  const char* scale_linear = "multiply_linear_by_lr: bool = false";
  const std::vector momentum = {"lr", "grad", "momentum"};
  const std::vector adam = {"beta1_power", "beta2_power", "lr",  "beta1",
                            "beta2",       "epsilon",     "grad"};
  const std::vector rms_prop = {"lr", "rho", "momentum", "epsilon", "grad"};

  const auto both = [&](const Optimizer& optimizer) {
    Declare(ops, optimizer, false);
    Declare(ops, optimizer, true);
  };
  both({"GradientDescent", {}, {"alpha", "delta"}});
  both({"Momentum", {"accum"}, momentum, nesterov});
  both({"Adam", {"m", "v"}, adam, nesterov});
  both({"AdaMax", {"m", "v"}, {"beta1_power", "lr", "beta1", "beta2", "epsilon", "grad"}});
  both({"Adagrad", {"accum"}, {"lr", "grad"}, update_slots});
  both({"AdagradV2", {"accum"}, {"lr", "epsilon", "grad"}, update_slots});
  both({"Adadelta", {"accum", "accum_update"}, {"lr", "rho", "epsilon", "grad"}});
  both({"RMSProp", {"ms", "mom"}, rms_prop});
  both({"CenteredRMSProp", {"mg", "ms", "mom"}, rms_prop});
  both({"Ftrl", {"accum", "linear"}, {"grad", "lr", "l1", "l2", "lr_power"}, scale_linear});
  both({"FtrlV2",
        {"accum", "linear"},
        {"grad", "lr", "l1", "l2", "l2_shrinkage", "lr_power"},
        scale_linear});
  Declare(ops, {"KerasMomentum", {"accum"}, momentum, nesterov}, true);
  Declare(ops, {"AdamWithAmsgrad", {"m", "v", "vhat"}, adam}, true);
  // Keras 3's updates that TensorFlow has no op for. They are used eagerly, and never in a graph.
  Declare(ops, {"Lion", {"m"}, {"lr", "beta1", "beta2", "grad"}}, true, "_");
  Declare(ops, {"RootScaled", {"accum"}, {"lr", "decay", "weight", "epsilon", "grad"}}, true, "_");
}

}  // namespace tfcore
