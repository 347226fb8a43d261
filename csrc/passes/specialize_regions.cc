#include "passes/passes.h"
#include "passes/rules.h"

namespace tfcore {
namespace {

template <typename T>
void EraseFlagged(std::vector<T>& items, const std::vector<bool>& flags, size_t offset = 0) {
  size_t kept = offset;
  for (size_t i = offset; i < items.size(); ++i) {
    if (!flags[i - offset]) items[kept++] = items[i];
  }
  items.resize(kept);
}

// Looks through the loops that pass a value on unchanged.
Value Origin(Value value) {
  while (value.step->kind == Step::Kind::kWhile) {
    const Region& body = value.step->regions[1];
    if (Origin(body.results[value.index]) != Value{body.parameters[value.index]}) break;
    value = value.step->inputs[value.index];
  }
  return value;
}

// Turns the flagged parameters into the constants passed for them, which it drops from the inputs.
void BuildIn(Step& step, const std::vector<bool>& flags, size_t first_argument) {
  for (Region& region : step.regions) {
    for (size_t i = 0; i < flags.size(); ++i) {
      if (!flags[i]) continue;
      region.parameters[i]->kind = Step::Kind::kConstant;
      region.parameters[i]->constant = *step.inputs[first_argument + i].constant();
    }
    EraseFlagged(region.parameters, flags);
  }
  EraseFlagged(step.inputs, flags, first_argument);
}

bool SpecializeLoop(const RuleSite& site) {
  Step& step = site.step;
  Region& body = step.regions[1];
  std::vector<Value> outputs = step.inputs;
  std::vector<bool> is_fixed(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    is_fixed[i] = outputs[i].constant() && Origin(body.results[i]) == Value{body.parameters[i]};
  }
  BuildIn(step, is_fixed, 0);
  EraseFlagged(body.results, is_fixed);
  for (Region& region : step.regions) Simplify(region, site.resources, site.passes);
  if (step.inputs.size() == outputs.size()) return false;

  // The loop has fewer outputs now, so a new step takes its place.
  Step& loop = site.region.Insert(site.position, std::exchange(step, Step{}));
  loop.num_outputs = static_cast<int>(loop.inputs.size());
  Step liveness{.guards = loop.guards};
  for (const Value& input : loop.inputs) liveness.AddGuard(input);
  for (int i = 0, next = 0; i < std::ssize(outputs); ++i) {
    outputs[i] = is_fixed[i] ? site.region.InsertGuarded(site.position, outputs[i], liveness.guards)
                             : Value{&loop, next++};
  }
  step.replacement = std::move(outputs);
  return true;
}

}  // namespace

bool SpecializeRegions(const RuleSite& site) {
  Step& step = site.step;
  if (step.kind == Step::Kind::kWhile) return SpecializeLoop(site);
  if (step.kind != Step::Kind::kBranch) return false;
  std::vector<bool> is_constant;
  for (size_t i = 1; i < step.inputs.size(); ++i) {
    is_constant.push_back(step.inputs[i].constant() != nullptr);
  }
  BuildIn(step, is_constant, 1);
  for (Region& region : step.regions) Simplify(region, site.resources, site.passes);
  return false;
}

}  // namespace tfcore
