#include "runtime/light_loop.h"

#include <algorithm>

namespace tfcore {
namespace {

using Operand = Instruction::Operand;

constexpr int kMostSlots = 64;
constexpr int kStepsPerReport = 16;

bool HasCluster(const Instruction& instruction) { return static_cast<bool>(instruction.cluster); }

// A light plan's scalar ops, on numbers that stand for its slots.
class ScalarFrame {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a slot is written before it is read.
  explicit ScalarFrame(const Plan& plan) : plan_(plan) {}

  // Whether the scalar ops would get only scalars.
  bool Accepts(std::span<const Tensor> variables) const {
    const auto is_scalar = [&](Operand operand) {
      if (operand < 0) return IsHostScalar(plan_.constants[~operand]);
      return operand >= std::ssize(variables) || IsHostScalar(variables[operand]);
    };
    return std::all_of(plan_.instructions.begin(), plan_.instructions.end(), [&](auto& step) {
      return step.cluster || (is_scalar(step.inputs[0]) && is_scalar(step.inputs[1]));
    });
  }

  void Run() {
    for (const Instruction& step : plan_.instructions) {
      if (step.cluster) continue;
      const int64_t result = Apply(step.scalar_op, Read(step.inputs[0]), Read(step.inputs[1]));
      const bool wraps = step.node->output_types[0] == DType::kInt32;
      slots[step.first_output] = wraps ? static_cast<int32_t>(result) : result;
    }
  }

  int64_t Read(Operand operand) const {
    return operand >= 0 ? slots[operand] : ReadScalar(plan_.constants[~operand]);
  }

  void Load(std::span<const Tensor> variables) {
    for (size_t i = 0; i < variables.size(); ++i) {
      const bool is_number = (kIndexTypes | DType::kBool).Has(variables[i].dtype());
      slots[i] = is_number && IsHostScalar(variables[i]) ? ReadScalar(variables[i]) : 0;
    }
  }

  bool Test() {
    Run();
    return Read(plan_.results[0].operand) != 0;
  }

  int64_t slots[kMostSlots];  // the parameters come first

 private:
  const Plan& plan_;
};

bool IsScalarTest(const Plan& plan) {
  return plan.is_light && !plan.instructions.empty() &&
         plan.results[0].operand == plan.instructions.back().first_output &&
         std::none_of(plan.instructions.begin(), plan.instructions.end(), HasCluster);
}

// Where a light body's results come from.
struct Wiring {
  // False if a result is anything but a new value of its own variable, or the old one.
  bool Connect(const Plan& body, std::span<Tensor> variables) {
    const auto found = std::find_if(body.instructions.begin(), body.instructions.end(), HasCluster);
    if (found != body.instructions.end()) {
      cluster = &*found;
      targets.resize(cluster->num_outputs);
      for (const Operand input : cluster->inputs) {
        if (input < 0 || input >= std::ssize(variables)) return false;
        inputs.push_back(&variables[input]);
      }
    }
    for (int i = 0; i < std::ssize(variables); ++i) {
      const Operand result = body.results[i].operand;
      if (result == i) continue;
      if (result < std::ssize(variables)) return false;
      const int output = cluster ? result - cluster->first_output : -1;
      if (output >= 0 && output < std::ssize(targets)) {
        if (std::exchange(targets[output], &variables[i])) return false;
      } else if (IsHostScalar(variables[i]) && !std::ranges::count(inputs, &variables[i])) {
        counters.push_back(i);
      } else {
        return false;
      }
    }
    const auto is_float = [](const Tensor* x) { return x && x->dtype() == DType::kFloat32; };
    return std::all_of(targets.begin(), targets.end(), is_float);
  }

  const Instruction* cluster = nullptr;
  std::vector<Tensor*> inputs, targets;  // the variables that the cluster reads, and replaces
  std::vector<int> counters;             // those that scalar ops replace
};

}  // namespace

bool IsLight(const Plan& plan) {
  for (int i = 0; i < std::ssize(plan.parameters); ++i) {
    if (plan.parameters[i] >= 0 && plan.parameters[i] != i) return false;
  }
  const auto& steps = plan.instructions;
  const auto is_light = [](const Instruction& step) {
    return (step.cluster || step.scalar_op != ScalarOp::kNone) && step.liveness.empty();
  };
  return plan.num_slots <= kMostSlots && std::all_of(steps.begin(), steps.end(), is_light) &&
         std::count_if(steps.begin(), steps.end(), HasCluster) <= 1;
}

std::optional<bool> TestScalars(const Plan& condition, std::span<const Tensor> variables) {
  ScalarFrame frame(condition);
  if (!IsScalarTest(condition) || !frame.Accepts(variables)) return std::nullopt;
  frame.Load(variables);
  return frame.Test();
}

bool RunLightLoop(const Plan& condition, const Plan& body, std::span<Tensor> variables,
                  FunctionRef<void()> on_iteration) {
  ScalarFrame test(condition), step(body);
  Wiring wiring;
  if (!body.is_light || !IsScalarTest(condition) || !test.Accepts(variables) ||
      !step.Accepts(variables) || !wiring.Connect(body, variables)) {
    return false;
  }
  test.Load(variables);
  step.Load(variables);
  uint64_t steps = 0;
  const auto advance = [&] {
    if (!test.Test()) return false;
    if (++steps % kStepsPerReport == 0) on_iteration();
    step.Run();
    for (const int i : wiring.counters) {
      test.slots[i] = step.slots[i] = step.slots[body.results[i].operand];
    }
    return true;
  };
  if (!wiring.cluster) {
    while (advance()) {
    }
  } else if (!wiring.cluster->cluster->Repeat(wiring.inputs.data(), wiring.targets.data(),
                                              advance)) {
    return false;
  }
  for (const int i : wiring.counters) {
    variables[i] = Tensor(variables[i].dtype(), {});
    WriteScalar(variables[i], step.slots[i]);
  }
  return true;
}

}  // namespace tfcore
