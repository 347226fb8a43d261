#include "fusion/chains.h"

#include <algorithm>
#include <optional>

namespace tfcore::fusion {
namespace {

using Instruction = Loop::Instruction;
using simd::ChainStep;

// The most that one instruction comes to: a load, two ops and a store.
constexpr int kMostStepsOfInstruction = 4;

struct Recipe {
  simd::Loop simd::ElementwiseLoops::* loop;
  ChainStep::Op op;
  std::optional<ChainStep::Op> swapped;  // for when the running value is the second operand
  bool then_squares = false;
};

const Recipe* RecipeFor(const Instruction& instruction) {
  using Loops = simd::ElementwiseLoops;
  static constexpr Recipe kRecipes[] = {
      {&Loops::add, ChainStep::kAdd, ChainStep::kAdd},
      {&Loops::sub, ChainStep::kSub, ChainStep::kSubFrom},
      {&Loops::mul, ChainStep::kMul, ChainStep::kMul},
      {&Loops::div, ChainStep::kDiv},
      {&Loops::squared_difference, ChainStep::kSub, ChainStep::kSubFrom, true},
      {&Loops::square, ChainStep::kSquare},
      {&Loops::tanh, ChainStep::kTanh},
      {&Loops::sigmoid, ChainStep::kSigmoid}};
  if (instruction.kind != Instruction::Kind::kMap || instruction.is_per_row) return nullptr;
  for (const Recipe& recipe : kRecipes) {
    if (TFCORE_ISA_TABLE(kElementwiseLoops).*recipe.loop == instruction.map) return &recipe;
  }
  return nullptr;
}

class Chainer {
 public:
  explicit Chainer(Loop& loop) : loop_(loop), code_(loop.code) {}

  std::vector<Instruction> Run() {
    std::vector<Instruction> joined;
    for (size_t begin = 0, end = 0; begin < code_.size(); begin = end) {
      std::vector<ChainStep> steps;
      while (end < code_.size() && RecipeFor(code_[end]) &&
             std::ssize(steps) + kMostStepsOfInstruction <= simd::kMostChainSteps) {
        Append(end++, steps);
      }
      if (end - begin < 2) {
        joined.push_back(code_[begin]);
        end = begin + 1;
        continue;
      }
      joined.push_back({.kind = Instruction::Kind::kChain,
                        .detail = static_cast<uint16_t>(loop_.chains.size())});
      loop_.chains.push_back(std::move(steps));
    }
    return joined;
  }

 private:
  void Append(size_t position, std::vector<ChainStep>& steps) const {
    const Instruction& instruction = code_[position];
    const Recipe& recipe = *RecipeFor(instruction);
    const auto add = [&](ChainStep::Op op, int input) {
      const int for_number = instruction.repeated >> input & 1;
      steps.push_back({static_cast<ChainStep::Op>(op + for_number), instruction.inputs[input]});
    };
    const auto is_running = [&](int input) {
      return !steps.empty() && instruction.inputs[input] == code_[position - 1].output;
    };
    const bool is_binary = recipe.op > ChainStep::kLoad;
    const int running = is_running(0) ? 0 : recipe.swapped && is_running(1) ? 1 : -1;
    if (running < 0) {
      add(ChainStep::kLoad, 0);
    } else if (!(is_binary && is_running(1 - running)) &&
               !IsReadAfter(position, steps.back().operand)) {
      steps.pop_back();  // The last result need not be stored.
    }
    if (!is_binary) {
      steps.push_back({recipe.op});
    } else if (running == 1 && recipe.swapped) {
      add(*recipe.swapped, 0);
    } else {
      add(recipe.op, 1);
    }
    if (recipe.then_squares) steps.push_back({ChainStep::kSquare});
    steps.push_back({ChainStep::kStore, instruction.output});
  }

  bool IsReadAfter(size_t position, uint16_t pointer) const {
    if (pointer < loop_.streams.size()) return true;
    while (++position < code_.size()) {
      const Instruction& later = code_[position];
      if (std::count(std::begin(later.inputs), std::end(later.inputs), pointer)) return true;
      if (later.output == pointer) break;
    }
    return false;
  }

  Loop& loop_;
  const std::vector<Instruction>& code_;
};

}  // namespace

std::vector<Instruction> JoinIntoChains(Loop& loop) { return Chainer(loop).Run(); }

}  // namespace tfcore::fusion
