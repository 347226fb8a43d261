#include "passes/program.h"

#include <algorithm>

namespace tfcore {
namespace {

bool TouchesState(const OpDef& op) {
  const auto is_ref = [](const ArgDef& arg) { return arg.is_ref; };
  return op.is_stateful || std::any_of(op.inputs.begin(), op.inputs.end(), is_ref);
}

}  // namespace

const Tensor* Value::constant() const {
  return step->kind == Step::Kind::kConstant && step->constant.valid() ? &step->constant : nullptr;
}

bool Value::may_be_dead() const { return step->may_be_dead; }

bool Value::is_always_dead() const {
  return step->kind == Step::Kind::kConstant && !step->constant.valid();
}

Step& Region::Insert(Position at, Step step) {
  step.UpdateMayBeDead();
  return *steps.insert(at, std::move(step));
}

Value Region::InsertConstant(Position at, Tensor value) {
  return {&Insert(at, {.kind = Step::Kind::kConstant, .constant = std::move(value)})};
}

Value Region::InsertGuarded(Position at, Value source, const std::vector<Value>& guards) {
  if (guards.empty()) return source;
  return {&Insert(at, {.kind = Step::Kind::kIdentity, .inputs = {source}, .guards = guards})};
}

void Region::CountUses() {
  for (Step& step : steps) {
    step.uses = 0;
    step.user = nullptr;
  }
  const Step* loop = nullptr;
  for (Step& step : steps) {
    step.loop = loop;
    if (step.kind == Step::Kind::kLoopBegin) loop = &step;
    if (step.kind == Step::Kind::kLoopEnd) loop = loop->loop;
    for (const auto* values : {&step.inputs, &step.guards}) {
      for (const Value& value : *values) {
        ++value.step->uses;
        value.step->user = &step;
      }
    }
  }
  for (const Value& result : results) ++result.step->uses;
}

bool OnlyReadsVariable(const Step& step) {
  for (const char* op : {"ReadVariableOp", "_Dereference", "ResourceGather", "ResourceGatherNd",
                         "VariableShape", "VarIsInitializedOp", "IsVariableInitialized"}) {
    if (step.Is(op)) return true;
  }
  return false;
}

bool Step::HasEffects() const {
  if (kind == Kind::kKernel) return TouchesState(*node.op) && !OnlyReadsVariable(*this);
  for (const Region& region : regions) {
    for (const Step& step : region.steps) {
      if (step.HasEffects()) return true;
    }
  }
  return false;
}

bool Step::IsPure() const {
  if (kind != Kind::kKernel || TouchesState(*node.op)) return false;
  const std::vector<DType>& types = node.input_types;
  return std::find(types.begin(), types.end(), DType::kResource) == types.end();
}

bool Step::UsesAccelerator() const {
  if (!placement.device) return false;
  const Portability portability = PortabilityOf(*node.op);
  return portability == Portability::kNone ||
         (portability == Portability::kAlias && placement.is_requested);
}

void Step::AddGuard(Value guard) {
  if (!guard.may_be_dead() || std::find(guards.begin(), guards.end(), guard) != guards.end())
    return;
  guards.push_back(guard);
}

void Step::UpdateMayBeDead() {
  const auto is_mortal = [](const Value& value) { return value.step && value.may_be_dead(); };
  may_be_dead = kind == Kind::kSwitch || kind == Kind::kEnter || kind == Kind::kNextIteration ||
                (kind == Kind::kConstant && !constant.valid()) || !guards.empty() ||
                std::any_of(inputs.begin(), inputs.end(), is_mortal);
}

}  // namespace tfcore
