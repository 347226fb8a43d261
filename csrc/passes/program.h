// The form that passes rewrite and the executor compiles: steps in the order in which they run.
//
// Since the order is fixed, control edges are gone. What is left of them is `is_pinned`, which
// keeps a step, and `guards`, which carry V1 deadness. V2 control flow has nested regions. A V1
// loop is the steps between two marks, repeated while any of its kNextIteration steps is live.
#pragma once

#include <list>

#include "core/op_def.h"
#include "passes/placer.h"

namespace tfcore {

struct Step;

struct Value {
  // Its value if it comes from a kConstant step, or else null.
  const Tensor* constant() const;
  // Whether it can be dead, and whether it always is.
  bool may_be_dead() const;
  bool is_always_dead() const;
  bool operator==(const Value&) const = default;

  Step* step = nullptr;
  int index = 0;
};

struct Region {
  using Position = std::list<Step>::iterator;

  // These insert before `at`. A constant with no value is a value that is always dead.
  Step& Insert(Position at, Step step);
  Value InsertConstant(Position at, Tensor value);
  // `source`, but dead when a guard is.
  Value InsertGuarded(Position at, Value source, const std::vector<Value>& guards);

  // Sets each step's `uses`, `user` and `loop`.
  void CountUses();

  std::list<Step> steps;
  std::vector<Step*> parameters;
  std::vector<Value> results;
};

struct Step {
  enum class Kind : uint8_t {
    kKernel,
    kParameter,
    kConstant,
    kIdentity,  // of its one input
    kBranch,    // If or Case: input 0 picks one of the regions, which gets the other inputs
    kWhile,     // the regions are the condition and the body
    kSwitch,
    kMerge,
    kEnter,  // only those that feed the first iteration; a loop invariant is a kIdentity
    kExit,
    kNextIteration,
    kLoopBegin,
    kLoopEnd,
    kCluster,  // fused ops, which are the steps of its region
  };

  bool Is(std::string_view op) const { return kind == Kind::kKernel && node.op->name == op; }
  // Whether running it does more than give its outputs. Reading a variable does not.
  bool HasEffects() const;
  // Whether it gives the same outputs for the same inputs, and has no effects.
  bool IsPure() const;
  // Whether it is a kernel that works on an accelerator, or is asked to put its result there.
  bool UsesAccelerator() const;
  void AddGuard(Value guard);
  void UpdateMayBeDead();

  Kind kind = Kind::kKernel;
  NodeSpec node;  // `op` is set only for steps that stand for a node
  int num_outputs = 1;
  std::vector<Value> inputs;
  std::vector<Value> guards;  // if one is dead, so is the step; a kMerge has none
  Tensor constant;
  Placement placement;  // of a kKernel
  std::vector<Region> regions;
  bool is_pinned = false;  // runs even if nothing uses its outputs
  bool may_be_dead = false;
  Jit jit = Jit::kDefault;

  // Filled by Region::CountUses, and stale after any rewrite that does not maintain them.
  int uses = 0;                // of all outputs together, as inputs, guards and results
  Step* user = nullptr;        // the last step that uses one
  const Step* loop = nullptr;  // the mark that begins the innermost V1 loop around it

  // Scratch space for the pass that is running.
  std::vector<Value> replacement;
  int mark = 0;
};

// Whether the op only looks at the variable in its first input.
bool OnlyReadsVariable(const Step& step);

}  // namespace tfcore
