// Local rewrites. Simplify offers each step to each rule, after it has dealt with the step's
// inputs. A rule that applies sets the step's `replacement`, one value for each output, and returns
// true.
#pragma once

#include "core/resources.h"
#include "passes/program.h"

namespace tfcore {

struct RuleSite {
  // Replaces the step by these values, keeping its guards.
  bool ReplaceWith(const std::vector<Value>& values) const;
  bool ReplaceWithConstants(std::vector<Tensor> values) const;

  Region& region;
  Region::Position position;
  Step& step;
  ResourceManager& resources;
  const PassSwitches& passes;
};

// A step with an input that is always dead never runs.
bool DropDeadStep(const RuleSite& site);
// A Switch on a constant has one live output, and a Merge with one live input is that input.
bool ResolveConstantSwitch(const RuleSite& site);
// A named variable's handle is the same on every run.
bool BindVariableHandle(const RuleSite& site);
bool FoldConstants(const RuleSite& site);
// x * 1, x / 1, x - 0 and a cast to the same type.
bool DropNeutralOperation(const RuleSite& site);
// Builds the constant inputs of a branch, and the constant invariants of a loop, into its regions.
bool SpecializeRegions(const RuleSite& site);

}  // namespace tfcore
