// A cluster grows for as long as no step outside it has used one of its values. So it can run where
// its last member did, and no path leaves it and comes back.
#include "fusion/form_clusters.h"

#include <algorithm>
#include <map>

#include "fusion/members.h"

namespace tfcore::fusion {
namespace {

using Kind = Step::Kind;

constexpr int kMostMembers = 256;
constexpr size_t kMostInputsOfMember = 32;

bool HasBuiltInKernel(const NodeSpec& node) {
  const KernelDef* kernel = KernelRegistry::Global().Find(node, "CPU");
  return kernel && !kernel->factory_with_data && !node.attrs.Has("_kernel") &&
         node.op->shape_function;
}

// During this pass, Step::mark is the step's position.
class Clustering {
 public:
  Clustering(Region& region, const ClusterOptions& options) : region_(region), options_(options) {}

  void Run() {
    for (auto position = region_.steps.begin(); position != region_.steps.end(); ++position) {
      position->mark = static_cast<int>(facts_.size());
      facts_.push_back({position});
    }
    for (Step& step : region_.steps) Visit(step);
    for (const Step& step : region_.steps) {
      if (Group* group = GroupOf(step)) group->members.push_back(step.mark);
    }
    for (Group& group : groups_) group.is_kept = IsWorthKeeping(group);
    FindResults();
    for (const Group& group : groups_) {
      if (group.is_kept) Outline(group);
    }
    ForEachUse([&](const Step*, Value& value) {
      if (!value.step->replacement.empty()) value = value.step->replacement[value.index];
    });
    for (Step& step : region_.steps) {
      if (step.kind != Kind::kCluster) continue;
      for (Step& member : step.regions[0].steps) member.replacement.clear();
    }
  }

 private:
  struct Group {
    int parent;
    int epoch;  // it is open while this is the current one
    int size = 1;
    std::vector<int> members;
    std::vector<Value> results;
    bool is_kept = false;
  };
  struct Fact {
    Region::Position position;
    int group = -1;
    bool follows_from_shapes = false;
    Value fate;  // of a step that may be dead: a value that is dead exactly when it is
  };

  Group* GroupOf(const Step& step) {
    int& index = facts_[step.mark].group;
    if (index < 0) return nullptr;
    while (groups_[index].parent != index) index = groups_[index].parent;
    return &groups_[index];
  }

  Value FateOf(Value value) const {
    if (!value.may_be_dead()) return {};
    const Value fate = facts_[value.step->mark].fate;
    return fate.step ? fate : value;
  }

  void FindFate(Step& step) {
    if (step.kind != Kind::kKernel || !step.may_be_dead) return;
    Value& fate = facts_[step.mark].fate;
    for (const auto* values : {&step.inputs, &step.guards}) {
      for (const Value& value : *values) {
        if (value.may_be_dead())
          fate = !fate.step || fate == FateOf(value) ? FateOf(value) : Value{&step};
      }
    }
  }

  bool IsSettled(Value value) const {
    return value.constant() || facts_[value.step->mark].follows_from_shapes;
  }

  bool IsShapeArithmetic(const Step& step) const {
    const NodeSpec& node = step.node;
    const auto is_index = [](DType dtype) { return kIndexTypes.Has(dtype); };
    return (node.op->family == "array" || node.op->family == "math" ||
            node.op->family == "reduce") &&
           !step.inputs.empty() &&
           std::all_of(node.input_types.begin(), node.input_types.end(), is_index) &&
           (step.Is("Cast") ||
            std::all_of(node.output_types.begin(), node.output_types.end(), is_index)) &&
           std::all_of(step.inputs.begin(), step.inputs.end(),
                       [&](Value input) { return IsSettled(input); });
  }

  bool MayJoin(const Step& step) {
    const bool is_wanted = step.jit == Jit::kDefault ? options_.is_on : step.jit == Jit::kOn;
    if (!is_wanted || !step.IsPure() || step.UsesAccelerator()) return false;
    if (step.inputs.size() > kMostInputsOfMember) return false;
    const FusibleOp* op = FindFusible(step.node);
    if (!op || op->role == Role::kShapeOf) {
      return facts_[step.mark].follows_from_shapes = options_.folds_constants &&
                                                     (op || IsShapeArithmetic(step)) &&
                                                     HasBuiltInKernel(step.node);
    }
    // An index that is data, such as a loop's counter, would call for a new schedule on each run.
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      if (kIntegerTypes.Has(step.node.input_types[i]) && !IsSettled(step.inputs[i])) return false;
    }
    return HasBuiltInKernel(step.node);
  }

  void Visit(Step& step) {
    FindFate(step);
    // Nothing is put off past an effect, whose order may matter, or past the edge of a loop.
    const bool is_random = step.kind == Kind::kKernel && step.node.attrs.Has("seed2");
    if (step.kind == Kind::kLoopBegin || step.kind == Kind::kLoopEnd ||
        (step.HasEffects() && !is_random)) {
      ++epoch_;
    }
    if (MayJoin(step)) {
      const int index = facts_[step.mark].group = static_cast<int>(groups_.size());
      groups_.push_back({index, epoch_});
    }
    for (const auto* values : {&step.inputs, &step.guards}) {
      for (const Value& value : *values) MergeOrClose(step, value);
    }
  }

  void MergeOrClose(Step& step, Value source) {
    Group *own = GroupOf(step), *other = GroupOf(*source.step);
    if (!other || other == own || other->epoch != epoch_) return;
    if (own && own->size + other->size <= kMostMembers && FateOf({&step}) == FateOf(source)) {
      own->parent = other->parent;
      other->size += own->size;
    } else {
      other->epoch = -1;
    }
  }

  bool IsWorthKeeping(const Group& group) const {
    if (group.members.empty()) return false;
    const auto is_forced = [&](int member) { return facts_[member].position->jit == Jit::kOn; };
    return group.size >= options_.min_size ||
           (group.size > 1 && std::any_of(group.members.begin(), group.members.end(), is_forced));
  }

  // The user is null for a result of the region.
  template <typename Visitor>
  void ForEachUse(Visitor visit) {
    for (Step& step : region_.steps) {
      for (Value& input : step.inputs) visit(&step, input);
      for (Value& guard : step.guards) visit(&step, guard);
    }
    for (Value& result : region_.results) visit(nullptr, result);
  }

  void FindResults() {
    ForEachUse([&](const Step* user, Value value) {
      Group* group = GroupOf(*value.step);
      if (!group || !group->is_kept || (user && GroupOf(*user) == group)) return;
      if (std::find(group->results.begin(), group->results.end(), value) == group->results.end()) {
        group->results.push_back(value);
      }
    });
  }

  // Moves the members into the region of a new step, whose outputs are to replace theirs.
  void Outline(const Group& group) {
    const Region::Position last = facts_[group.members.back()].position;
    Step& cluster = region_.Insert(last, {.kind = Kind::kCluster});
    cluster.node.name = last->node.name;
    cluster.num_outputs = static_cast<int>(group.results.size());
    cluster.may_be_dead = last->may_be_dead;
    Region& inner = cluster.regions.emplace_back();
    std::map<std::pair<const Step*, int>, Value> imported;
    for (const int index : group.members) {
      const Region::Position member = facts_[index].position;
      for (Value& input : member->inputs) {
        if (GroupOf(*input.step) == &group) continue;
        Value& own = imported[{input.step, input.index}];
        if (!own.step) own = Import(input, cluster);
        input = own;
      }
      for (const Value& guard : std::exchange(member->guards, {})) {
        if (GroupOf(*guard.step) != &group) cluster.AddGuard(guard);
      }
      cluster.is_pinned |= std::exchange(member->is_pinned, false);
      member->replacement.resize(member->num_outputs);
      inner.steps.splice(inner.steps.end(), region_.steps, member);
    }
    for (int i = 0; i < cluster.num_outputs; ++i) {
      group.results[i].step->replacement[group.results[i].index] = {&cluster, i};
    }
    inner.results = group.results;
  }

  static Value Import(Value outer, Step& cluster) {
    Region& inner = cluster.regions[0];
    if (outer.constant()) return inner.InsertConstant(inner.steps.begin(), *outer.constant());
    cluster.inputs.push_back(outer);
    inner.parameters.push_back(&inner.Insert(inner.steps.begin(), {.kind = Kind::kParameter}));
    return {inner.parameters.back()};
  }

  Region& region_;
  const ClusterOptions& options_;
  std::vector<Fact> facts_;  // by step
  std::vector<Group> groups_;
  int epoch_ = 0;
};

}  // namespace

void FormClusters(Region& region, const ClusterOptions& options) {
  for (Step& step : region.steps) {
    for (Region& inner : step.regions) FormClusters(inner, options);
  }
  Clustering(region, options).Run();
}

}  // namespace tfcore::fusion
