#include "runtime/plan.h"

#include <algorithm>
#include <map>

#include "core/device_registry.h"
#include "graph/link.h"
#include "runtime/light_loop.h"
#include "runtime/placed_kernel.h"

namespace tfcore {
namespace {

using Kind = Step::Kind;
using Operand = Instruction::Operand;

// Unrolled networks use one weight matrix in many steps. They share a kernel, and so one packing.
class KernelCache {
 public:
  struct Entry {
    const NodeSpec* node;
    Ref<Kernel> kernel;
    std::vector<bool> is_released;
  };

  const Entry& KernelFor(const Step& step, const NodeSpec& node, RandomKernels& random) {
    if (node.op->is_stateful && node.attrs.Has("seed2"))
      return unshared_ = Resume(step, node, random);
    std::vector<const void*> key{node.op, step.placement.device};
    bool has_large_constant = false;
    for (const Value& input : step.inputs) {
      key.push_back(input.constant() ? input.step : nullptr);
      has_large_constant |= input.constant() && input.constant()->size() >= kLargeConstant;
    }
    if (!has_large_constant || node.op->is_stateful || step.placement.is_requested)
      return unshared_ = Build(step, node);
    for (auto [entry, end] = shared_.equal_range(key); entry != end; ++entry) {
      if (entry->second.node->attrs == node.attrs) return entry->second;
    }
    return shared_.emplace(std::move(key), Build(step, node))->second;
  }

 private:
  static constexpr int64_t kLargeConstant = 256;

  static Entry Resume(const Step& step, const NodeSpec& node, RandomKernels& random) {
    const RandomKernels::Key key{node.name, step.placement.device};
    std::deque<RandomKernels::Entry>& entries = random.entries[key];
    const size_t position = random.taken[key]++;
    if (position == entries.size()) entries.push_back({node});
    RandomKernels::Entry& kept = entries[position];
    // A graph optimizer may have put another node under the name.
    if (kept.node.op != node.op || kept.node.attrs != node.attrs) return Build(step, node);
    if (!kept.kernel) kept.kernel = Build(step, kept.node, false).kernel;
    return {&node, kept.kernel, std::vector<bool>(step.inputs.size())};
  }

  static Entry Build(const Step& step, const NodeSpec& node, bool shows_constants = true) {
    std::vector<Tensor> constants;
    constants.reserve(step.inputs.size());
    for (const Value& input : step.inputs) {
      constants.push_back(shows_constants && input.constant() ? *input.constant() : Tensor());
    }
    KernelSetup setup(node, constants);
    Entry entry{&node};
    try {
      entry.kernel = HasAccelerators()
                         ? MakeRef<PlacedKernel>(node, std::move(constants), step.placement)
                         : KernelRegistry::Global().Create(setup);
    } catch (...) {
      RethrowAtNode(node.name, node.op->name);
    }
    for (int i = 0; i < std::ssize(step.inputs); ++i)
      entry.is_released.push_back(setup.is_released(i));
    return entry;
  }

  std::multimap<std::vector<const void*>, Entry> shared_;
  Entry unshared_;
};

// Step::mark is the step's first slot or, for a constant, its index in the pool once it has one.
class Compiler {
 public:
  Compiler(Region& region, RandomKernels& random) : region_(region), random_(random) {}

  Plan Run() {
    plan_.constants.emplace_back();  // What a kernel gets in place of a constant that it released.
    region_.CountUses();
    for (Step& step : region_.steps) {
      step.mark = step.kind == Kind::kConstant ? -1 : plan_.num_slots;
      if (step.kind != Kind::kConstant) plan_.num_slots += step.num_outputs;
    }
    last_use_.assign(plan_.num_slots, kUnused);
    for (Step& step : region_.steps) {
      if (step.kind != Kind::kConstant && step.kind != Kind::kParameter) CompileStep(step);
    }
    for (auto result = region_.results.rbegin(); result != region_.results.rend(); ++result) {
      const Operand operand = OperandOf(*result);
      const bool may_move = operand >= 0 && std::exchange(last_use_[operand], kResult) != kResult;
      plan_.results.push_back({operand, may_move});
    }
    std::reverse(plan_.results.begin(), plan_.results.end());
    for (const Step* parameter : region_.parameters) {
      plan_.parameters.push_back(last_use_[parameter->mark] == kUnused ? -1 : parameter->mark);
    }
    AssignFrees();
    plan_.is_light = IsLight(plan_);
    return std::move(plan_);
  }

 private:
  static constexpr int kUnused = -1, kResult = -2;

  struct Loop {
    int first_instruction;
    int first_slot;
    std::vector<Operand> next_iterations;
    std::vector<int> outer_slots;  // defined before the loop and used in it
  };

  Operand OperandOf(Value value) {
    Step& source = *value.step;
    if (source.kind != Kind::kConstant) return source.mark + value.index;
    if (source.mark < 0) {
      source.mark = static_cast<int>(plan_.constants.size());
      plan_.constants.push_back(source.constant);
    }
    return ~source.mark;
  }

  // Records a use by the instruction being built. Every iteration needs a value from outside the
  // loop, so that lives until the end of the outermost loop that it is outside of.
  Operand Use(Value value) {
    const Operand operand = OperandOf(value);
    if (operand < 0) return operand;
    last_use_[operand] = static_cast<int>(plan_.instructions.size());
    auto outer = std::find_if(loops_.begin(), loops_.end(),
                              [&](const Loop& loop) { return operand < loop.first_slot; });
    // What enters a loop is for its first iteration alone.
    if (outer != loops_.end() && value.step->kind == Kind::kEnter) ++outer;
    if (outer != loops_.end()) outer->outer_slots.push_back(operand);
    return operand;
  }

  void CompileStep(Step& step) {
    const int position = static_cast<int>(plan_.instructions.size());
    if (step.kind == Kind::kLoopBegin) return loops_.push_back({position, step.mark});
    Instruction instruction{
        .kind = step.kind, .first_output = step.mark, .num_outputs = step.num_outputs};
    if (step.node.op || step.kind == Kind::kCluster) {
      instruction.node = &plan_.nodes.emplace_back(std::move(step.node));
    }
    if (step.kind == Kind::kLoopEnd) {
      instruction.loop_start = loops_.back().first_instruction;
      instruction.inputs = std::move(loops_.back().next_iterations);
      for (int slot : loops_.back().outer_slots) last_use_[slot] = position;
      loops_.pop_back();
    } else if (step.kind == Kind::kNextIteration) {
      TFC_REQUIRE(!loops_.empty(), "node '", instruction.node->name, "' is not inside a loop");
      if (step.uses > 0) loops_.back().next_iterations.push_back(step.mark);
    }

    const KernelCache::Entry* built = step.kind == Kind::kKernel
                                          ? &kernels_.KernelFor(step, *instruction.node, random_)
                                          : nullptr;
    if (built) instruction.kernel = built->kernel;
    if (built && !step.placement.device) instruction.scalar_op = ScalarOpOf(*instruction.node);
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const Value input = step.inputs[i];
      instruction.inputs.push_back(built && built->is_released[i] ? ~0 : Use(input));
      if (input.may_be_dead() && step.kind != Kind::kMerge) {
        instruction.liveness.push_back(instruction.inputs.back());
      }
    }
    for (const Value& guard : step.guards) instruction.liveness.push_back(Use(guard));
    for (const Value& input : step.inputs) {
      if (input.step->kind == Kind::kConstant && --input.step->uses == 0)
        input.step->constant.Reset();
    }
    if (step.kind == Kind::kCluster) {
      instruction.cluster = fusion::Cluster::Create(std::move(step.regions[0]));
    } else {
      for (Region& inner : step.regions) instruction.regions.push_back(Compile(inner, random_));
    }
    plan_.most_inputs = std::max(plan_.most_inputs, static_cast<int>(instruction.inputs.size()));
    plan_.instructions.push_back(std::move(instruction));
  }

  void AssignFrees() {
    std::vector<Instruction>& instructions = plan_.instructions;
    for (int slot = 0; slot < plan_.num_slots; ++slot) {
      if (last_use_[slot] >= 0) instructions[last_use_[slot]].frees.push_back(slot);
    }
    for (int position = 0; position < std::ssize(instructions); ++position) {
      Instruction& instruction = instructions[position];
      for (int i = 0; i < instruction.num_outputs; ++i) {
        const int slot = instruction.first_output + i;
        if (last_use_[slot] == kUnused) instruction.frees.push_back(slot);
      }
      const std::vector<Operand>& inputs = instruction.inputs;
      for (size_t i = 0; i < std::min<size_t>(inputs.size(), 64); ++i) {
        if (inputs[i] >= 0 && last_use_[inputs[i]] == position &&
            std::count(inputs.begin(), inputs.end(), inputs[i]) == 1) {
          instruction.expiring |= uint64_t{1} << i;
        }
      }
    }
  }

  Region& region_;
  RandomKernels& random_;
  Plan plan_;
  KernelCache kernels_;
  std::vector<int> last_use_;  // by slot: an instruction, kUnused or kResult
  std::vector<Loop> loops_;
};

}  // namespace

Plan Compile(Region& region, RandomKernels& random) { return Compiler(region, random).Run(); }

void ListOps(const Plan& plan, std::vector<std::string>& ops) {
  for (const Instruction& instruction : plan.instructions) {
    if (instruction.kind == Kind::kIdentity) {
      ops.emplace_back("Identity");
    } else if (instruction.cluster) {
      ops.emplace_back(kFusedOp);
      instruction.cluster->ListOps(ops);
    } else if (instruction.node) {
      ops.push_back(instruction.node->op->name);
    }
    for (const Plan& inner : instruction.regions) ListOps(inner, ops);
  }
}

}  // namespace tfcore
