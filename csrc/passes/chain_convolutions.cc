// A depthwise convolution does so little with each value that its time goes to memory. It becomes
// one step with the convolution before it and the pointwise one after it, which can run in bands.
#include "core/kernel.h"
#include "core/op_registry.h"
#include "passes/passes.h"

namespace tfcore {
namespace {

constexpr char kDense[] = "_Conv2DFused";
constexpr char kDepthwise[] = "_DepthwiseConv2DFused";

// Whether the step is that fused op or could be, and has a constant filter.
bool IsStage(const Step& step, std::string_view fused) {
  const OpDef* form = step.Is(fused) ? step.node.op : FusedFormOf(step);
  const Tensor* filter = form && form->name == fused ? step.inputs[1].constant() : nullptr;
  return filter && filter->rank() == 4;
}

bool IsPointwise(const Step& step) {
  return IsStage(step, kDense) && step.inputs[1].constant()->shape().num_elements(0, 2) == 1;
}

// Whether `next` alone reads the step's result, as its image, and runs as often.
bool FeedsOnly(const Step& step, const Step& next) {
  const AttrValue* has_residual = step.node.attrs.Find("has_residual");
  return step.uses == 1 && next.inputs[0].step == &step && next.loop == step.loop &&
         !(has_residual && has_residual->as_bool());
}

// The last step becomes the chain: there, all of its inputs have been computed.
void Emit(const std::vector<Step*>& steps) {
  Step& last = *steps.back();
  std::vector<AttrValue> stages;
  std::vector<Value> inputs{steps[0]->inputs[0]};
  for (Step* step : steps) {
    FunctionName stage{IsStage(*step, kDense) ? kDense : kDepthwise, step->node.attrs};
    stage.attrs.Set("num_args", std::ssize(step->inputs) - 2);
    stages.emplace_back(std::move(stage));
    inputs.insert(inputs.end(), step->inputs.begin() + 1, step->inputs.end());
    if (step == &last) break;
    for (const Value& guard : step->guards) last.AddGuard(guard);
    last.is_pinned |= std::exchange(step->is_pinned, false);
  }
  last.node = NodeSpec(
      OpRegistry::Global().Get("_ConvChain"),
      {{"stages", AttrValue::List(std::move(stages))}, {"num_args", std::ssize(inputs) - 1}},
      steps[0]->node.name);
  last.inputs = std::move(inputs);
}

}  // namespace

void ChainConvolutions(Region& region) {
  region.CountUses();
  for (Step& step : region.steps) {
    for (Region& inner : step.regions) ChainConvolutions(inner);
    if (!IsStage(step, kDepthwise)) continue;
    std::vector<Step*> steps{&step};
    Step *before = step.inputs[0].step, *after = step.user;
    if (IsStage(*before, kDense) && FeedsOnly(*before, step)) steps.insert(steps.begin(), before);
    if (after && IsPointwise(*after) && FeedsOnly(step, *after)) steps.push_back(after);
    if (steps.size() > 1 && !KernelRegistry::Global().KernelsOf("_ConvChain").empty()) Emit(steps);
  }
}

}  // namespace tfcore
