#include "passes/rules.h"

#include <algorithm>

#include "core/evaluate.h"
#include "core/variable.h"

namespace tfcore {
namespace {

using Kind = Step::Kind;

// Folding may not make a program hold more than this beyond what it held before.
constexpr int64_t kLargestGrowthInBytes = int64_t{8} << 20;

bool IsScalarEqualTo(Value value, float wanted) {
  const Tensor* constant = value.constant();
  return constant && constant->rank() == 0 && constant->dtype() == DType::kFloat32 &&
         *constant->data<uint32_t>() == __builtin_bit_cast(uint32_t, wanted);
}

bool GrowsTooMuch(const NodeSpec& node, std::span<Tensor> inputs, ResourceManager& resources) {
  double growth = 0;
  for (const Tensor& input : inputs) growth -= static_cast<double>(input.byte_size());
  const std::vector<Shape> shapes = InferShapesOf(node, inputs, resources);
  for (size_t i = 0; i < shapes.size(); ++i) {
    growth += static_cast<double>(shapes[i].num_elements()) *
              static_cast<double>(SizeOf(node.output_types[i]));
  }
  return growth > kLargestGrowthInBytes;
}

}  // namespace

bool RuleSite::ReplaceWith(const std::vector<Value>& values) const {
  for (const Value& value : values) {
    step.replacement.push_back(region.InsertGuarded(position, value, step.guards));
  }
  return true;
}

bool RuleSite::ReplaceWithConstants(std::vector<Tensor> values) const {
  std::vector<Value> constants;
  constants.reserve(values.size());
  for (Tensor& value : values)
    constants.push_back(region.InsertConstant(position, std::move(value)));
  return ReplaceWith(constants);
}

bool DropDeadStep(const RuleSite& site) {
  Step& step = site.step;
  const auto any_dead = [](const std::vector<Value>& values) {
    return std::any_of(values.begin(), values.end(), [](Value v) { return v.is_always_dead(); });
  };
  if (step.kind == Kind::kMerge || !(any_dead(step.inputs) || any_dead(step.guards))) return false;
  step.replacement.assign(step.num_outputs, site.region.InsertConstant(site.position, {}));
  return true;
}

bool ResolveConstantSwitch(const RuleSite& site) {
  Step& step = site.step;
  if (step.kind == Kind::kSwitch) {
    const Tensor* predicate = step.inputs[1].constant();
    if (!predicate || predicate->rank() != 0) return false;
    step.replacement.assign(2, site.region.InsertConstant(site.position, {}));
    step.replacement[*predicate->data<bool>() ? 1 : 0] =
        site.region.InsertGuarded(site.position, step.inputs[0], step.guards);
    return true;
  }
  if (step.kind != Kind::kMerge) return false;
  int live = 0, live_count = 0;
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    if (step.inputs[i].step->kind == Kind::kNextIteration) return false;
    if (step.inputs[i].is_always_dead()) continue;
    live = i;
    ++live_count;
  }
  if (live_count > 1) return false;
  const Value value = step.inputs[live];
  Step index;
  index.AddGuard(value);
  const Value constant = site.region.InsertConstant(site.position, Tensor::Scalar<int32_t>(live));
  step.replacement = {value, site.region.InsertGuarded(site.position, constant, index.guards)};
  return true;
}

bool BindVariableHandle(const RuleSite& site) {
  const Step& step = site.step;
  if (!step.Is("VarHandleOp") && !step.Is("VariableV2") && !step.Is("Variable")) return false;
  if (step.node.attrs.GetString("shared_name") == kAnonymousName) return false;
  std::vector<Tensor> handle = RunKernelOnce(step.node, {}, site.resources);
  if (auto* variable = dynamic_cast<Variable*>(handle[0].object()))
    variable->Settle(step.placement.device);
  return site.ReplaceWithConstants(std::move(handle));
}

bool FoldConstants(const RuleSite& site) {
  const Step& step = site.step;
  const auto is_constant = [](Value input) { return input.constant() != nullptr; };
  if (step.inputs.empty() || !std::all_of(step.inputs.begin(), step.inputs.end(), is_constant) ||
      !step.IsPure()) {
    return false;
  }
  // Work that was placed on an accelerator stays there, unless it is arithmetic on shapes.
  const std::vector<DType>& types = step.node.output_types;
  const auto is_index = [](DType dtype) {
    return dtype == DType::kInt32 || dtype == DType::kInt64;
  };
  if (step.UsesAccelerator() && !std::all_of(types.begin(), types.end(), is_index)) return false;
  std::vector<Tensor> inputs;
  inputs.reserve(step.inputs.size());
  for (const Value& input : step.inputs) inputs.push_back(*input.constant());
  try {
    if (GrowsTooMuch(step.node, inputs, site.resources)) return false;
    return site.ReplaceWithConstants(RunKernelOnce(step.node, inputs, site.resources));
  } catch (const std::exception&) {
    return false;  // The step may never run. If it does, it fails then.
  }
}

bool DropNeutralOperation(const RuleSite& site) {
  const Step& step = site.step;
  if (step.Is("Cast") && step.node.input_types == step.node.output_types) {
    return site.ReplaceWith(step.inputs);
  }
  if (step.Is("Mul") && IsScalarEqualTo(step.inputs[0], 1))
    return site.ReplaceWith({step.inputs[1]});
  if (((step.Is("Mul") || step.Is("RealDiv")) && IsScalarEqualTo(step.inputs[1], 1)) ||
      (step.Is("Sub") && IsScalarEqualTo(step.inputs[1], 0))) {
    return site.ReplaceWith({step.inputs[0]});
  }
  return false;
}

}  // namespace tfcore
