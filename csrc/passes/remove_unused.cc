#include "passes/passes.h"

namespace tfcore {

void RemoveUnusedSteps(Region& region) {
  std::vector<Step*> pending;
  const auto keep = [&](Step* step) {
    if (!std::exchange(step->mark, 1)) pending.push_back(step);
  };
  for (Step& step : region.steps) step.mark = 0;
  for (Step& step : region.steps) {
    const bool is_wanted = step.is_pinned && step.kind != Step::Kind::kConstant;
    if (is_wanted || step.kind == Step::Kind::kParameter || step.HasEffects()) keep(&step);
  }
  for (const Value& result : region.results) keep(result.step);
  while (!pending.empty()) {
    Step* step = pending.back();
    pending.pop_back();
    for (const Value& input : step->inputs) keep(input.step);
    for (const Value& guard : step->guards) keep(guard.step);
    for (Region& inner : step->regions) RemoveUnusedSteps(inner);
  }
  region.steps.remove_if([](const Step& step) { return !step.mark; });
}

}  // namespace tfcore
