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
  bool ReplaceWithOutputs(Step& source) const;

  // Whether the op may do some of the step's work. Both must run on the host by built-in kernels,
  // which a model-sized build may lack and a plugin may have replaced.
  bool MayAdd(std::string_view op) const;
  // These insert before the step. A new op has its name, guards and placement.
  Step& Add(std::string_view op, AttrMap attrs, std::vector<Value> inputs) const;
  Value AddConstant(Tensor value) const {
    return region.InsertConstant(position, std::move(value));
  }

  Region& region;
  Region::Position position;
  Step& step;
  ResourceManager& resources;
  const PassSwitches& passes;
};

// The step that makes the value, if it is this op and a rule may read its inputs instead.
const Step* Producer(Value value, std::string_view op);
// The order of axes of a Transpose, and of such a producer. Empty unless it is a valid constant.
std::vector<int64_t> ConstantOrder(const Step& transpose);
std::vector<int64_t> OrderOfTranspose(Value value);

// A step with an input that is always dead never runs.
bool DropDeadStep(const RuleSite& site);
// A Switch on a constant has one live output, and a Merge with one live input is that input.
bool ResolveConstantSwitch(const RuleSite& site);
// A named variable's handle is the same on every run.
bool BindVariableHandle(const RuleSite& site);
bool FoldConstants(const RuleSite& site);
// Builds the constant inputs of a branch, and the constant invariants of a loop, into its regions.
bool SpecializeRegions(const RuleSite& site);

// x * 1, x / 1, x - 0, x + -0 and a cast to the same type.
bool DropNeutralOperation(const RuleSite& site);
// -(-x), abs(abs(x)) and their kind.
bool DropRepeatedOperation(const RuleSite& site);
// x + (-y) and x - (-y).
bool AbsorbNegation(const RuleSite& site);
// By a power of two, whose reciprocal is exact.
bool MultiplyInsteadOfDividing(const RuleSite& site);
bool AbsorbTransposeIntoProduct(const RuleSite& site);
// Two transposes are one, or none.
bool MergeTransposes(const RuleSite& site);

// The two halves of passes/layout.cc.
bool PutChannelsLast(const RuleSite& site);
bool SinkTranspose(const RuleSite& site);

}  // namespace tfcore
