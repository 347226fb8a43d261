#include "passes/rules.h"

#include <algorithm>

#include "core/evaluate.h"
#include "core/kernel.h"
#include "core/op_registry.h"
#include "core/variable.h"

namespace tfcore {
namespace {

using Kind = Step::Kind;

// Folding may not make a program hold more than this beyond what it held before.
constexpr int64_t kLargestGrowthInBytes = int64_t{8} << 20;

bool HasOnlyBuiltInKernels(std::string_view op) {
  const std::vector<const KernelDef*> kernels = KernelRegistry::Global().KernelsOf(op);
  const auto is_of_plugin = [](const KernelDef* kernel) {
    return kernel->factory_with_data && kernel->device == "CPU";
  };
  const auto is_built_in = [](const KernelDef* kernel) { return !kernel->factory_with_data; };
  return std::any_of(kernels.begin(), kernels.end(), is_built_in) &&
         std::none_of(kernels.begin(), kernels.end(), is_of_plugin);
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

bool RuleSite::ReplaceWithOutputs(Step& source) const {
  std::vector<Value> outputs(source.num_outputs);
  for (int i = 0; i < source.num_outputs; ++i) outputs[i] = {&source, i};
  return ReplaceWith(outputs);
}

bool RuleSite::MayAdd(std::string_view op) const {
  return !step.placement.device && !step.node.attrs.Has("_kernel") &&
         HasOnlyBuiltInKernels(step.node.op->name) && HasOnlyBuiltInKernels(op);
}

Step& RuleSite::Add(std::string_view op, AttrMap attrs, std::vector<Value> inputs) const {
  NodeSpec node(OpRegistry::Global().Get(op), std::move(attrs), step.node.name);
  const int num_outputs = static_cast<int>(node.output_types.size());
  return region.Insert(position, {.node = std::move(node),
                                  .num_outputs = num_outputs,
                                  .inputs = std::move(inputs),
                                  .guards = step.guards,
                                  .placement = step.placement,
                                  .is_pinned = step.is_pinned,
                                  .jit = step.jit});
}

const Step* Producer(Value value, std::string_view op) {
  return value.step->Is(op) && value.step->guards.empty() ? value.step : nullptr;
}

std::vector<int64_t> ConstantOrder(const Step& transpose) {
  const Tensor* constant = transpose.inputs[1].constant();
  if (!constant || constant->rank() != 1 || constant->size() > kMaxRank) return {};
  std::vector<int64_t> order = constant->ToInts();
  for (int64_t axis = 0; axis < std::ssize(order); ++axis) {
    if (std::find(order.begin(), order.end(), axis) == order.end()) return {};
  }
  return order;
}

std::vector<int64_t> OrderOfTranspose(Value value) {
  const Step* transpose = Producer(value, "Transpose");
  return transpose ? ConstantOrder(*transpose) : std::vector<int64_t>();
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

}  // namespace tfcore
