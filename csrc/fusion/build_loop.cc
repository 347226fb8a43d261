// Chooses a loop's tiles, and writes its code.
#include <algorithm>
#include <map>
#include <numeric>

#include "fusion/chains.h"
#include "fusion/loop.h"

namespace tfcore::fusion {
namespace {

using Instruction = Loop::Instruction;

constexpr int64_t kTileElements = 1024;
constexpr int64_t kLineElements = 16;
// Until all streams are known, registers are numbered from here.
constexpr int kFirstRegister = 1 << 15;

int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

// The task's access as seen from each element of the loop.
std::vector<Run> RunsInLoop(const Task& task, const Access& access) {
  std::vector<Run> runs = access.runs;
  if (task.is_per_row) runs.insert(runs.begin(), {task.row, 0});
  return runs;
}

Instruction::Kind InstructionFor(Task::Kind kind) {
  switch (kind) {
    case Task::Kind::kNormalizeRows:
      return Instruction::Kind::kNormalizeRows;
    case Task::Kind::kFoldRows:
      return Instruction::Kind::kFoldRows;
    case Task::Kind::kFoldColumns:
      return Instruction::Kind::kFoldColumns;
    case Task::Kind::kFoldAll:
      return Instruction::Kind::kFoldAll;
    default:
      return Instruction::Kind::kMap;
  }
}

}  // namespace

bool ReadsInStep(const Task& reader, const Access& access, const Task& writer) {
  if (writer.is_tail() || reader.size != writer.size || access.offset != 0) return false;
  if (!writer.gives_one_per_row()) return !reader.is_per_row && access.is_dense();
  if (reader.is_per_row) return reader.row == writer.row && access.is_dense();
  std::vector<Run> spread = {{writer.row, 0}, {writer.size / writer.row, 1}};
  if (writer.size == writer.row) spread.pop_back();
  return access.runs == spread;
}

bool LoopGroup::TryAdd(const Task& task) {
  if (!tasks_.empty() && (task.size != size_ || (row_ && task.row && task.row != row_))) {
    return false;
  }
  std::vector<int64_t> cuts = cuts_;
  cuts.insert(cuts.end(), {1, task.size, std::max<int64_t>(task.row, 1)});
  for (const Access& access : task.operands) {
    int64_t inside = 1;
    for (const Run& run : RunsInLoop(task, access)) cuts.push_back(inside *= run.extent);
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  for (size_t i = 1; i < cuts.size(); ++i) {
    if (cuts[i] % cuts[i - 1] != 0) return false;
  }
  cuts_ = std::move(cuts);
  size_ = task.size;
  row_ = std::max(row_, task.row);
  tasks_.push_back(&task);
  return true;
}

class LoopBuilder {
 public:
  LoopBuilder(const LoopGroup& group, const Dataflow& flow, const std::vector<bool>& is_stored)
      : flow_(flow),
        is_stored_(is_stored),
        tasks_(group.tasks_.rbegin(), group.tasks_.rend()),
        cuts_(group.cuts_) {
    loop_.size = group.size_;
    loop_.row = std::max<int64_t>(group.row_, 1);
  }

  Loop Build() {
    ChooseTiles();
    for (const Task* task : tasks_) Emit(*task);
    FindOverwrites();
    AssignRegisters();
    if (loop_.block * loop_.chunk % chain_block_ == 0) loop_.chained_code = JoinIntoChains(loop_);
    return std::move(loop_);
  }

 private:
  struct Operand {
    int pointer = 0;
    bool is_repeated = false;
  };
  struct Load {
    int value;
    int64_t offset;
    std::vector<int64_t> strides;
    bool is_per_row;
    Operand operand;
  };

  int64_t Extent(int axis) const { return cuts_[axis + 1] / cuts_[axis]; }
  int rank() const { return static_cast<int>(cuts_.size()) - 1; }
  int64_t BytesOf(int value) const { return flow_.values[value].dtype == DType::kBool ? 1 : 4; }

  // A tile has whole rows. Beyond those it has whole axes, and then a piece of one more.
  void ChooseTiles() {
    cuts_.push_back(cuts_.back());  // An outermost axis of extent 1 is always left to step along.
    while (cuts_[row_axes_] < loop_.row) ++row_axes_;
    split_ = row_axes_;
    while (split_ + 2 < rank() && cuts_[split_ + 1] <= kTileElements / 2) ++split_;
    loop_.block = cuts_[split_];
    loop_.rows_in_block = loop_.block / loop_.row;
    const int64_t extent = Extent(split_);
    const int64_t most_steps = std::max<int64_t>(kTileElements / loop_.block, 1);
    loop_.chunk = DivideUp(extent, DivideUp(extent, most_steps));
    // Tiles are whole blocks of a chain, unless that makes them too large or is not worth a second.
    const int64_t unit = chain_block_ / std::gcd(chain_block_, loop_.block);
    if (unit <= 2 * most_steps && loop_.size > kTileElements / 4) {
      loop_.chunk = DivideUp(loop_.chunk, unit) * unit;
      if (loop_.chunk > extent) loop_.chunk = extent < unit ? extent : extent / unit * unit;
    }
    for (int axis = split_; axis < std::max(split_ + 1, rank() - 1); ++axis) {
      loop_.outer.push_back(Extent(axis));
    }
    loop_.tiles = DivideUp(extent, loop_.chunk) * (loop_.size / cuts_[split_ + 1]);
    loop_.register_bytes = DivideUp(loop_.block * loop_.chunk, kLineElements) * kLineElements * 4;
  }

  std::vector<int64_t> StridesOf(const std::vector<Run>& runs) const {
    std::vector<int64_t> strides(rank());
    int axis = 0;
    for (const Run& run : runs) {
      for (const int64_t start = cuts_[axis]; cuts_[axis] < start * run.extent; ++axis) {
        strides[axis] = run.stride * (cuts_[axis] / start);
      }
    }
    return strides;
  }

  std::vector<int64_t> StridesOfResult(const Task& task) const {
    if (task.is_tail()) return StridesOf({});
    if (!task.gives_one_per_row()) return StridesOf({{loop_.size, 1}});
    return StridesOf({{loop_.row, 0}, {loop_.size / loop_.row, 1}});
  }

  int AddStream(int value, int64_t offset, const std::vector<int64_t>& strides) {
    Loop::Stream stream{value, offset * BytesOf(value)};
    for (size_t i = 0; i < loop_.outer.size(); ++i) {
      stream.strides.push_back(strides[split_ + i] * BytesOf(value));
    }
    loop_.streams.push_back(std::move(stream));
    return static_cast<int>(loop_.streams.size()) - 1;
  }

  // How an access goes through one tile. The last run is that along the split axis.
  std::vector<Run> RunsInTile(const std::vector<int64_t>& strides, bool is_per_row) const {
    std::vector<Run> runs;
    for (int axis = is_per_row ? row_axes_ : 0; axis < split_; ++axis) {
      if (!runs.empty() && runs.back().extent * runs.back().stride == strides[axis]) {
        runs.back().extent *= Extent(axis);
      } else {
        runs.push_back({Extent(axis), strides[axis]});
      }
    }
    runs.push_back({loop_.chunk, strides[split_]});
    return runs;
  }

  // Whether the elements of a tile are all `step` apart.
  static bool IsEven(const std::vector<Run>& runs, int64_t step) {
    for (const Run& run : runs) {
      if (run.extent > 1 && run.stride != step) return false;
      step *= run.extent;
    }
    return true;
  }

  Operand Read(const Task& task, const Access& access) {
    const std::vector<int64_t> strides = StridesOf(RunsInLoop(task, access));
    const bool may_repeat = task.kind == Task::Kind::kMap;
    for (const Load& load : loads_) {
      if (load.value == access.value && load.offset == access.offset && load.strides == strides &&
          load.is_per_row == task.is_per_row && (may_repeat || !load.operand.is_repeated)) {
        return load.operand;
      }
    }
    const auto computed = computed_.find(access.value);
    const bool is_in_memory = computed == computed_.end();
    Operand operand{is_in_memory ? AddStream(access.value, access.offset, strides)
                                 : computed->second};
    std::vector<Run> runs = RunsInTile(strides, task.is_per_row);
    if (may_repeat && IsEven(runs, 0)) {
      operand.is_repeated = true;
    } else if (!IsEven(runs, 1)) {
      const auto is_zero = [](int64_t stride) { return stride == 0; };
      const bool is_fixed =
          is_in_memory && std::all_of(strides.begin() + split_, strides.end(), is_zero);
      const int source = std::exchange(operand.pointer, next_register_++);
      (is_fixed ? loop_.prologue : loop_.code)
          .push_back({.kind = Instruction::Kind::kGather,
                      .inputs = {uint16_t(source), uint16_t(source), uint16_t(source)},
                      .output = uint16_t(operand.pointer),
                      .detail = uint16_t(loop_.gathers.size())});
      loop_.gathers.push_back({std::move(runs), BytesOf(access.value) == 1});
      if (!is_fixed) loop_.cost += 0.3;
    }
    loads_.push_back({access.value, access.offset, strides, task.is_per_row, operand});
    return operand;
  }

  void Emit(const Task& task) {
    const FusibleOp& op = task.member->op;
    Instruction instruction{InstructionFor(task.kind), task.is_per_row};
    instruction.role = op.role;
    if (task.loop) instruction.map = TFCORE_ISA_TABLE(kElementwiseLoops).*task.loop;
    for (size_t i = 0; i < task.operands.size(); ++i) {
      const Operand operand = Read(task, task.operands[i]);
      std::fill(instruction.inputs + i, std::end(instruction.inputs), uint16_t(operand.pointer));
      instruction.repeated |= operand.is_repeated << i;
    }
    int output = 0;
    if (is_stored_[task.output]) {
      output = AddStream(task.output, 0, StridesOfResult(task));
      loop_.outputs.push_back({task.output, output});
    } else {
      output = next_register_++;
    }
    if (task.is_tail()) {
      const int64_t width = task.kind == Task::Kind::kFoldAll ? 1 : loop_.row;
      instruction.detail = uint16_t(loop_.tails.size());
      loop_.tails.push_back({op.role, output, width, loop_.num_totals});
      loop_.num_totals += width;
    }
    instruction.output = uint16_t(computed_[task.output] = output);
    loop_.code.push_back(instruction);
    loop_.cost += task.is_per_row ? op.cost / static_cast<double>(loop_.row) : op.cost;
  }

  // An output may take the place of an input that is read in step with it, and never afterwards.
  void FindOverwrites() {
    auto output = loop_.outputs.begin();
    for (size_t position = 0; position < tasks_.size(); ++position) {
      const Task& writer = *tasks_[position];
      if (!is_stored_[writer.output]) continue;
      std::vector<int>& candidates = (output++)->may_overwrite;
      if (writer.gives_one_per_row() || writer.is_tail()) continue;
      for (const Load& load : loads_) {
        const Dataflow::Value& input = flow_.values[load.value];
        if (!computed_.contains(load.value) && !input.known.valid() &&
            input.dtype == flow_.values[writer.output].dtype &&
            input.shape.num_elements() == loop_.size && IsDoneWith(load.value, position)) {
          candidates.push_back(load.value);
        }
      }
    }
  }

  bool IsDoneWith(int value, size_t position) const {
    for (size_t i = 0; i < tasks_.size(); ++i) {
      for (const Access& access : tasks_[i]->operands) {
        if (access.value != value) continue;
        if (i > position || tasks_[i]->is_per_row || !access.is_dense()) return false;
      }
    }
    return true;
  }

  // A register is free again after its last reader, unless the prologue filled it.
  void AssignRegisters() {
    const int count = next_register_ - kFirstRegister;
    std::vector<int> assigned(count), spare;
    std::vector<const Instruction*> last_reader(count);
    for (const Instruction& instruction : loop_.code) {
      for (const int input : instruction.inputs) {
        if (input >= kFirstRegister) last_reader[input - kFirstRegister] = &instruction;
      }
    }
    const auto assign = [&](uint16_t& output) {
      if (output < kFirstRegister) return;
      if (spare.empty()) spare.push_back(int(loop_.streams.size()) + loop_.num_registers++);
      output = uint16_t(assigned[output - kFirstRegister] = spare.back());
      spare.pop_back();
    };
    for (Instruction& instruction : loop_.prologue) {
      last_reader[instruction.output - kFirstRegister] = nullptr;
      assign(instruction.output);
    }
    for (Instruction& instruction : loop_.code) {
      assign(instruction.output);
      for (uint16_t& input : instruction.inputs) {
        if (input < kFirstRegister) continue;
        const int index = input - kFirstRegister;
        input = uint16_t(assigned[index]);
        if (last_reader[index] != &instruction) continue;
        last_reader[index] = nullptr;
        spare.push_back(input);
      }
    }
  }

  const Dataflow& flow_;
  const std::vector<bool>& is_stored_;
  const std::vector<const Task*> tasks_;
  std::vector<int64_t> cuts_;
  int row_axes_ = 0;  // how many make up a row
  int split_ = 0;     // the first that is not wholly in a tile
  const int64_t chain_block_ = TFCORE_ISA_TABLE(kChainKernels).block;
  Loop loop_;
  std::vector<Load> loads_;
  std::map<int, int> computed_;  // the pointer of each value that the loop has made so far
  int next_register_ = kFirstRegister;
};

Loop LoopGroup::Build(const Dataflow& flow, const std::vector<bool>& is_stored) const {
  return LoopBuilder(*this, flow, is_stored).Build();
}

}  // namespace tfcore::fusion
