#include "runtime/executor.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/platform/platform.h"
#include "core/convert.h"
#include "graph/link.h"
#include "runtime/callable.h"
#include "runtime/light_loop.h"
#include "runtime/profiler.h"

namespace tfcore {
namespace {

using Kind = Step::Kind;

// What all regions of one run share.
class Run {
 public:
  Run(ResourceManager& resources, RunEnvironment& environment)
      : resources(resources), environment(environment) {}

  void OnIteration() {
    constexpr int kIterationsPerCheck = 8;
    if (++iterations_ % kIterationsPerCheck == 0) environment.CheckAlive();
    has_updated_ = false;
    Poll();
  }

  // A long step stops between large ops too, but not once it has begun to update variables: ops
  // that do so have no outputs.
  void OnKernel(const Tensor* outputs, int count) {
    constexpr int64_t kLargeOutput = 4096;
    if (count == 0) {
      has_updated_ = true;
    } else if (outputs->size() >= kLargeOutput && !has_updated_) [[unlikely]] {
      Poll();
    }
  }

  ResourceManager& resources;
  RunEnvironment& environment;
  const bool is_traced = IsTracingOps();

 private:
  void Poll() {
    constexpr double kSecondsPerCheck = 0.05;
    const double now = platform::CoarseSeconds();
    if (now < next_check_) return;
    const bool is_first_read = std::exchange(next_check_, now + kSecondsPerCheck) == 0;
    if (is_first_read) return;
    environment.CheckAlive();
    CheckInterrupt();
  }

  bool has_updated_ = false;
  uint64_t iterations_ = 0;
  double next_check_ = 0;
};

// The truth of an If's or a While's condition: a scalar's is its value's, any other's is whether it
// has elements.
bool IsTrue(const Tensor& condition) {
  if (condition.rank() != 0) return condition.size() > 0;
  if (condition.device()) return IsTrue(condition.ToHost());
  if (condition.dtype() == DType::kBool) return *condition.data<bool>();
  if (condition.dtype() == DType::kString) return !condition.data<TString>()->empty();
  return *Convert(condition, DType::kBool).data<bool>();
}

// The slots of one plan. They are all empty again after Invoke, so a loop reuses its frames.
class Frame {
 public:
  Frame(const Plan& plan, Run& run)
      : plan_(plan), run_(run), slots_(plan.num_slots), inputs_(plan.most_inputs) {}

  // Null for a parameter that is never used.
  Tensor* parameter(size_t index) {
    const int slot = plan_.parameters[index];
    return slot < 0 ? nullptr : &slots_[slot];
  }

  void MoveIn(std::span<Tensor> arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (Tensor* slot = parameter(i)) *slot = std::move(arguments[i]);
    }
  }

  void Invoke(Tensor* results) {
    const std::vector<Instruction>& instructions = plan_.instructions;
    for (size_t position = 0; position < instructions.size();) {
      const Instruction& instruction = instructions[position++];
      if (instruction.kind == Kind::kLoopEnd && FirstLive(instruction.inputs) >= 0) {
        run_.OnIteration();
        position = instruction.loop_start;
        continue;
      }
      if (IsLive(instruction)) Perform(instruction);
      for (int slot : instruction.frees) {
        if (slots_[slot].valid()) slots_[slot].Reset();
      }
    }
    for (const Plan::Result& result : plan_.results) {
      if (result.may_move) {
        *results++ = std::move(At(result.operand));
      } else {
        *results++ = At(result.operand);
      }
    }
  }

 private:
  // A constant never expires, so nothing writes through this reference to one.
  Tensor& At(Instruction::Operand operand) {
    return operand >= 0 ? slots_[operand] : const_cast<Tensor&>(plan_.constants[~operand]);
  }

  Tensor Take(const Instruction& instruction, size_t index) {
    Tensor& input = At(instruction.inputs[index]);
    if (index < 64 && (instruction.expiring >> index & 1)) return std::move(input);
    return input;
  }

  bool IsLive(const Instruction& instruction) {
    for (Instruction::Operand operand : instruction.liveness) {
      if (!At(operand).valid()) return false;
    }
    return true;
  }

  int FirstLive(const std::vector<Instruction::Operand>& operands) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (At(operands[i]).valid()) return static_cast<int>(i);
    }
    return -1;
  }

  void Perform(const Instruction& instruction) {
    Tensor* outputs = slots_.data() + instruction.first_output;
    switch (instruction.kind) {
      case Kind::kKernel:
        if (run_.is_traced) return Trace(instruction, outputs);
        if (instruction.scalar_op != ScalarOp::kNone && RunOnScalars(instruction, outputs)) return;
        return RunKernel(instruction, outputs);
      case Kind::kCluster:
        return run_.is_traced ? Trace(instruction, outputs) : RunCluster(instruction, outputs);
      case Kind::kBranch:
        return RunBranch(instruction, outputs);
      case Kind::kWhile:
        return RunWhile(instruction, outputs);
      case Kind::kSwitch:
        return RunSwitch(instruction, outputs);
      case Kind::kMerge:
        return RunMerge(instruction, outputs);
      case Kind::kLoopEnd:
        return;
      default:
        outputs[0] = Take(instruction, 0);
    }
  }

  void RunKernel(const Instruction& instruction, Tensor* outputs) {
    for (size_t i = 0; i < instruction.inputs.size(); ++i) inputs_[i] = &At(instruction.inputs[i]);
    const NodeSpec& node = *instruction.node;
    KernelContext ctx(node, inputs_.data(), outputs, run_.resources, instruction.expiring,
                      &run_.environment);
    try {
      instruction.kernel->Compute(ctx);
      for (int i = 0; i < instruction.num_outputs; ++i) {
        if (!outputs[i].valid()) Fail(Code::kInternal, "the kernel left output ", i, " unset");
      }
    } catch (...) {
      RethrowAtNode(node.name, node.op->name);
    }
    run_.OnKernel(outputs, instruction.num_outputs);
  }

  void RunCluster(const Instruction& instruction, Tensor* outputs) {
    for (size_t i = 0; i < instruction.inputs.size(); ++i) inputs_[i] = &At(instruction.inputs[i]);
    instruction.cluster->Run(inputs_.data(), instruction.expiring, outputs, run_.resources,
                             run_.environment);
  }

  bool RunOnScalars(const Instruction& instruction, Tensor* outputs) {
    Tensor &x = At(instruction.inputs[0]), &y = At(instruction.inputs[1]);
    if (!IsHostScalar(x) || !IsHostScalar(y)) return false;
    const int64_t result = Apply(instruction.scalar_op, ReadScalar(x), ReadScalar(y));
    const DType dtype = instruction.node->output_types[0];
    if ((instruction.expiring & 1) && x.dtype() == dtype && x.IsExclusive()) {
      outputs[0] = std::move(x);
    } else {
      outputs[0] = Tensor(dtype, {});
    }
    WriteScalar(outputs[0], result);
    return true;
  }

  [[gnu::cold]] void Trace(const Instruction& instruction, Tensor* outputs) {
    const NodeSpec& node = *instruction.node;
    const OpSpan span(node.name, instruction.cluster ? kFusedOp : std::string_view(node.op->name));
    instruction.cluster ? RunCluster(instruction, outputs) : RunKernel(instruction, outputs);
  }

  // Whether a loop goes on, where this frame is that of its condition.
  bool Test(const Instruction& loop, std::span<const Tensor> variables) {
    if (!run_.is_traced) {
      if (const std::optional<bool> verdict = TestScalars(plan_, variables)) return *verdict;
    }
    for (size_t i = 0; i < variables.size(); ++i) {
      if (Tensor* slot = parameter(i)) *slot = variables[i];
    }
    Tensor verdict;
    Invoke(&verdict);
    RequireLive(loop, {&verdict, 1});
    return IsTrue(verdict);
  }

  void RunSwitch(const Instruction& instruction, Tensor* outputs) {
    const Tensor& predicate = At(instruction.inputs[1]);
    TFC_REQUIRE(predicate.rank() == 0, "the predicate of node '", instruction.node->name,
                "' must be a scalar, but has shape ", predicate.shape());
    const int taken = IsTrue(predicate) ? 1 : 0;
    outputs[taken] = Take(instruction, 0);
  }

  void RunMerge(const Instruction& instruction, Tensor* outputs) {
    const int live = FirstLive(instruction.inputs);
    if (live < 0) return;
    outputs[0] = Take(instruction, live);
    // The index is seldom wanted, and then it is not among the slots to free at once.
    const std::vector<int>& frees = instruction.frees;
    if (std::find(frees.begin(), frees.end(), instruction.first_output + 1) == frees.end()) {
      outputs[1] = Tensor::Scalar<int32_t>(live);
    }
  }

  static size_t ChooseBranch(const Instruction& instruction, const Tensor& selector) {
    if (instruction.node->op->name.ends_with("If")) return IsTrue(selector) ? 0 : 1;
    const int64_t index = selector.ToHost().ToInt("the branch index of a Case");
    const size_t last = instruction.regions.size() - 1;
    return index < 0 ? last : std::min<size_t>(index, last);
  }

  void RunBranch(const Instruction& instruction, Tensor* outputs) {
    Frame branch(instruction.regions[ChooseBranch(instruction, At(instruction.inputs[0]))], run_);
    for (size_t i = 1; i < instruction.inputs.size(); ++i) {
      if (Tensor* slot = branch.parameter(i - 1)) *slot = Take(instruction, i);
    }
    branch.Invoke(outputs);
    RequireLive(instruction, {outputs, static_cast<size_t>(instruction.num_outputs)});
  }

  // The outputs hold the loop's variables all along.
  void RunWhile(const Instruction& instruction, Tensor* outputs) {
    const std::span<Tensor> variables(outputs, instruction.inputs.size());
    for (size_t i = 0; i < variables.size(); ++i) variables[i] = Take(instruction, i);
    Frame condition(instruction.regions[0], run_), body(instruction.regions[1], run_);
    for (int64_t step = 0; condition.Test(instruction, variables); run_.OnIteration()) {
      // By now the shapes have settled, if they ever will, and the loop may be a long one.
      if (step++ == 2 && !run_.is_traced &&
          RunLightLoop(condition.plan_, body.plan_, variables, [&] { run_.OnIteration(); })) {
        return;
      }
      body.MoveIn(variables);
      body.Invoke(outputs);
      RequireLive(instruction, variables);
    }
  }

  static void RequireLive(const Instruction& instruction, std::span<const Tensor> results) {
    for (const Tensor& result : results) {
      TFC_REQUIRE(result.valid(), "a function of node '", instruction.node->name,
                  "' returned a value from a branch that was not taken");
    }
  }

  const Plan& plan_;
  Run& run_;
  std::vector<Tensor> slots_;
  std::vector<Tensor*> inputs_;
};

}  // namespace

std::vector<Tensor> Execute(const Plan& plan, std::vector<Tensor> arguments,
                            ResourceManager& resources, RunEnvironment& environment) {
  environment.CheckAlive();
  Run run(resources, environment);
  Frame frame(plan, run);
  frame.MoveIn(arguments);
  std::vector<Tensor> results(plan.results.size());
  frame.Invoke(results.data());
  return results;
}

}  // namespace tfcore
