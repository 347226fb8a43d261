#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "passes/passes.h"
#include "passes/rules.h"

namespace tfcore {
namespace {

using Kind = Step::Kind;

struct Rule {
  bool (*apply)(const RuleSite&);
  bool PassSwitches::* is_on;
};

constexpr Rule kRules[] = {
    {DropDeadStep, &PassSwitches::any},
    {ResolveConstantSwitch, &PassSwitches::loop_optimization},
    {BindVariableHandle, &PassSwitches::constant_folding},
    {FoldConstants, &PassSwitches::constant_folding},
    {DropNeutralOperation, &PassSwitches::arithmetic_optimization},
    {DropRepeatedOperation, &PassSwitches::arithmetic_optimization},
    {AbsorbNegation, &PassSwitches::arithmetic_optimization},
    {MultiplyInsteadOfDividing, &PassSwitches::arithmetic_optimization},
    {AbsorbTransposeIntoProduct, &PassSwitches::arithmetic_optimization},
    {MergeTransposes, &PassSwitches::arithmetic_optimization},
    {PutChannelsLast, &PassSwitches::layout_optimizer},
    {SinkTranspose, &PassSwitches::layout_optimizer},
    {SpecializeRegions, &PassSwitches::loop_optimization},
};

// Constants up to this size are compared by value, and larger ones by address.
constexpr size_t kLargestComparedBytes = 64;

std::string_view Fingerprint(const Tensor& constant, const void*& address) {
  address = constant.data();
  if (constant.dtype() != DType::kString && constant.byte_size() <= kLargestComparedBytes) {
    return {constant.data<char>(), constant.byte_size()};
  }
  return {reinterpret_cast<const char*>(&address), sizeof address};
}

size_t HashOf(const Step& step) {
  const void* address = nullptr;
  size_t hash = step.kind == Kind::kConstant
                    ? std::hash<std::string_view>()(Fingerprint(step.constant, address))
                    : reinterpret_cast<uintptr_t>(step.node.op);
  for (const Value& input : step.inputs) {
    hash = hash * 1000003 + reinterpret_cast<uintptr_t>(input.step) + input.index;
  }
  return hash;
}

bool AreEqual(const Step& a, const Step& b) {
  if (a.kind != b.kind) return false;
  if (a.kind == Kind::kKernel) {
    return a.node.op == b.node.op && a.inputs == b.inputs && a.guards == b.guards &&
           a.placement == b.placement && a.node.attrs == b.node.attrs;
  }
  const void *first = nullptr, *second = nullptr;
  return a.constant.dtype() == b.constant.dtype() && a.constant.shape() == b.constant.shape() &&
         Fingerprint(a.constant, first) == Fingerprint(b.constant, second);
}

Value Current(Value value) {
  while (!value.step->replacement.empty()) value = value.step->replacement[value.index];
  return value;
}

class Simplifier {
 public:
  Simplifier(Region& region, ResourceManager& resources, const PassSwitches& passes)
      : region_(region), resources_(resources), passes_(passes) {}

  void Run() {
    for (Step& step : region_.steps) step.mark = 0;
    for (auto position = region_.steps.begin(); position != region_.steps.end(); ++position) {
      Step& step = *position;
      // What a loop computes is not there for the steps after it.
      if (step.kind == Kind::kLoopEnd) Table().swap(computed_);
      UpdateInputs(step);
      if (Rewrite(position)) step.mark = kRemoved;
    }
    for (Step& step : region_.steps) {
      if (step.kind != Kind::kMerge) continue;
      for (Value& input : step.inputs) input = Current(input);  // Back edges come last.
    }
    for (Value& result : region_.results) result = Current(result);
    region_.steps.remove_if([](const Step& step) { return step.mark == kRemoved; });
  }

 private:
  static constexpr int kRemoved = 1;

  // A guarded identity can be bypassed by taking its guards over, except by a Merge, which would
  // then no longer see its input die.
  Value Bypass(Value value, Step& user) {
    value = Current(value);
    while (value.step->kind == Kind::kIdentity && user.kind != Kind::kMerge) {
      for (const Value& guard : value.step->guards) AddGuard(guard, user);
      value = Current(value.step->inputs[0]);
    }
    return value.constant() ? Value{Representative(*value.step, constants_)} : value;
  }

  void AddGuard(Value guard, Step& user) { user.AddGuard(Bypass(guard, user)); }

  void UpdateInputs(Step& step) {
    for (const Value& guard : std::exchange(step.guards, {})) AddGuard(guard, step);
    for (Value& input : step.inputs) input = Bypass(input, step);
    std::erase_if(step.guards, [&](const Value& guard) {
      return std::find(step.inputs.begin(), step.inputs.end(), guard) != step.inputs.end();
    });
    step.UpdateMayBeDead();
  }

  using Table = std::unordered_multimap<size_t, Step*>;

  // The first step in the table that equals this one, which is added if there is none.
  static Step* Representative(Step& step, Table& table) {
    const size_t hash = HashOf(step);
    for (auto [entry, end] = table.equal_range(hash); entry != end; ++entry) {
      if (AreEqual(*entry->second, step)) return entry->second;
    }
    table.emplace(hash, &step);
    return &step;
  }

  bool Rewrite(Region::Position position) {
    Step& step = *position;
    if (step.kind == Kind::kIdentity) {
      // A pin asks for the work behind the identity, and not for the identity itself.
      if (std::exchange(step.is_pinned, false)) step.inputs[0].step->is_pinned = true;
      if (step.guards.empty()) {
        step.replacement = step.inputs;
        return true;
      }
    }
    if (passes_.common_subgraph_elimination && step.IsPure() && !step.inputs.empty()) {
      Step* earlier = Representative(step, computed_);
      if (earlier != &step) {
        earlier->is_pinned |= step.is_pinned;
        for (int i = 0; i < step.num_outputs; ++i) step.replacement.push_back({earlier, i});
        return true;
      }
    }
    const RuleSite site{region_, position, step, resources_, passes_};
    return std::any_of(std::begin(kRules), std::end(kRules),
                       [&](const Rule& rule) { return passes_.*rule.is_on && rule.apply(site); });
  }

  Region& region_;
  ResourceManager& resources_;
  const PassSwitches& passes_;
  Table constants_, computed_;
};

}  // namespace

void Simplify(Region& region, ResourceManager& resources, const PassSwitches& passes) {
  Simplifier(region, resources, passes).Run();
}

}  // namespace tfcore
