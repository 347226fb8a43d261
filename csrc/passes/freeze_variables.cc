#include <map>
#include <set>

#include "passes/passes.h"

namespace tfcore {
namespace {

Variable* VariableIn(Value value) {
  const Tensor* handle = value.constant();
  return handle ? VariableOf(*handle) : nullptr;
}

// A handle that goes anywhere but into a read might be written through.
void FindMaybeWritten(const Region& region, std::set<const Variable*>& written) {
  for (const Step& step : region.steps) {
    for (const Region& inner : step.regions) FindMaybeWritten(inner, written);
    for (const Value& input : step.inputs) {
      const Variable* variable = VariableIn(input);
      if (variable && !OnlyReadsVariable(step)) written.insert(variable);
    }
  }
  for (const Value& result : region.results) written.insert(VariableIn(result));
}

class Freezer {
 public:
  Freezer(const Region& region, MayFreeze may_freeze) : may_freeze_(may_freeze) {
    FindMaybeWritten(region, written_);
  }

  void Freeze(Region& region) {
    for (auto position = region.steps.begin(); position != region.steps.end(); ++position) {
      Step& step = *position;
      for (Region& inner : step.regions) Freeze(inner);
      if (!step.Is("ReadVariableOp") && !step.Is("_Dereference")) continue;
      Variable* variable = VariableIn(step.inputs[0]);
      if (!variable || written_.contains(variable) || !may_freeze_(*variable)) continue;
      const Tensor& value = ValueOf(*variable);
      if (value.dtype() != step.node.output_types[0] || kObjectTypes.Has(value.dtype())) continue;
      step.kind = Step::Kind::kIdentity;
      step.inputs = {region.InsertConstant(position, value)};
    }
  }

  std::vector<FrozenVariable> frozen;

 private:
  // Invalid for an uninitialised variable. That is watched too, to be frozen once it has a value.
  const Tensor& ValueOf(Variable& variable) {
    const auto [entry, is_new] = values_.try_emplace(&variable);
    if (is_new) {
      uint64_t version = variable.version();
      if (variable.is_initialized()) entry->second = variable.Read(&version);
      frozen.push_back({Ref<Variable>::Share(&variable), version});
    }
    return entry->second;
  }

  MayFreeze may_freeze_;
  std::set<const Variable*> written_;
  std::map<const Variable*, Tensor> values_;
};

}  // namespace

std::vector<FrozenVariable> FreezeVariables(Region& region, MayFreeze may_freeze) {
  Freezer freezer(region, may_freeze);
  freezer.Freeze(region);
  return std::move(freezer.frozen);
}

}  // namespace tfcore
