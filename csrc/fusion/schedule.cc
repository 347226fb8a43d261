// Each task runs as late as it can, in the loop of its readers if that will have it. Levels count
// back from the end. Within one, the loops run first, and none of them needs another.
#include "fusion/schedule.h"

#include <algorithm>
#include <optional>

namespace tfcore::fusion {
namespace {

using Place = Schedule::Place;
using Stage = Schedule::Stage;

class Scheduler {
 public:
  Scheduler(const Members& members, const Dataflow& flow)
      : members_(members),
        flow_(flow),
        demands_(flow.values.size()),
        is_stored_(flow.values.size()),
        places_(flow.values.size()),
        last_stage_(flow.values.size(), -1) {}

  Schedule Run() {
    for (int i = 0; i < std::ssize(members_.input_types); ++i) places_[i] = {Place::kInput, i};
    for (int i = 0; i < std::ssize(members_.results); ++i) {
      const int value = members_.results[i];
      demands_[value].tensor_level = 0;
      if (!flow_.values[value].known.valid()) places_[value] = {Place::kResult, i};
    }
    for (auto task = flow_.tasks.rbegin(); task != flow_.tasks.rend(); ++task) {
      task->is_in_loop() ? PutInLoop(*task) : PutAlone(*task);
    }
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      for (const LoopGroup& group : level->loops) AddLoop(group);
      std::for_each(level->alone.rbegin(), level->alone.rend(),
                    [&](const Task* task) { AddAlone(*task); });
    }
    AddKnownResults();
    FindLastUses();
    return std::move(schedule_);
  }

 private:
  struct Reader {
    const Task* task;
    const Access* access;
    int level;
    int loop;
  };
  struct Demand {
    int tensor_level = -1;  // the first level at which more than a loop needs it
    std::vector<Reader> readers;
  };
  struct Level {
    std::vector<LoopGroup> loops;
    std::vector<const Task*> alone;  // last first
  };

  Level& LevelAt(int level) {
    if (level >= std::ssize(levels_)) levels_.resize(level + 1);
    return levels_[level];
  }

  static int NumOutputs(const Task& task) {
    return static_cast<int>(task.member->node.output_types.size());
  }

  static std::span<const int> InputsOf(const Task& task) {
    const std::span<const int> inputs = task.member->inputs;
    return task.kind == Task::Kind::kReshape ? inputs.first(1) : inputs;
  }

  void PutAlone(const Task& task) {
    int level = task.kind == Task::Kind::kKernel ? 0 : -1;
    for (int i = 0; i < NumOutputs(task); ++i) {
      const Demand& demand = demands_[task.output + i];
      level = std::max(level, demand.tensor_level);
      for (const Reader& reader : demand.readers) level = std::max(level, reader.level + 1);
    }
    if (level < 0) return;
    LevelAt(level).alone.push_back(&task);
    for (const int input : InputsOf(task)) {
      demands_[input].tensor_level = std::max(demands_[input].tensor_level, level);
    }
  }

  void PutInLoop(const Task& task) {
    const Demand& demand = demands_[task.output];
    int level = demand.tensor_level;
    for (const Reader& reader : demand.readers) level = std::max(level, reader.level);
    if (level < 0) return;
    int loop = -1;
    bool fits = true;
    for (const Reader& reader : demand.readers) {
      if (reader.level != level) continue;
      fits &= (loop < 0 || loop == reader.loop) && ReadsInStep(*reader.task, *reader.access, task);
      loop = reader.loop;
    }
    if (loop < 0) {
      loop = JoinAnyLoop(task, level);
    } else if (!fits || !levels_[level].loops[loop].TryAdd(task)) {
      loop = JoinAnyLoop(task, ++level);
    }
    const auto is_later = [&](const Reader& reader) { return reader.level != level; };
    is_stored_[task.output] = demand.tensor_level >= 0 ||
                              std::any_of(demand.readers.begin(), demand.readers.end(), is_later);
    for (const Access& access : task.operands) {
      demands_[access.value].readers.push_back({&task, &access, level, loop});
    }
  }

  int JoinAnyLoop(const Task& task, int level) {
    std::vector<LoopGroup>& loops = LevelAt(level).loops;
    for (int i = 0; i < std::ssize(loops); ++i) {
      if (loops[i].TryAdd(task)) return i;
    }
    TFC_REQUIRE(loops.emplace_back().TryAdd(task), "an op's operands cannot share a loop");
    return static_cast<int>(loops.size()) - 1;
  }

  Place PlaceOf(int value) {
    std::optional<Place>& place = places_[value];
    if (place) return *place;
    const Tensor& known = flow_.values[value].known;
    if (!known.valid()) return place.emplace(Place{Place::kTemporary, schedule_.num_temporaries++});
    schedule_.known.push_back(known);
    return place.emplace(Place{Place::kKnown, static_cast<int>(schedule_.known.size()) - 1});
  }

  // These add to the last stage.
  void AddInput(int value) {
    schedule_.stages.back().inputs.push_back({PlaceOf(value)});
    input_values_.back().push_back(value);
    last_stage_[value] = static_cast<int>(schedule_.stages.size()) - 1;
  }
  void AddOutput(int value) {
    const Dataflow::Value& output = flow_.values[value];
    schedule_.stages.back().outputs.push_back({PlaceOf(value), output.dtype, output.shape});
    last_stage_[value] = static_cast<int>(schedule_.stages.size()) - 1;
  }

  Stage& AddStage(Stage::Kind kind, const Member* member) {
    input_values_.emplace_back();
    return schedule_.stages.emplace_back(Stage{kind, member});
  }

  void AddLoop(const LoopGroup& group) {
    Stage& stage = AddStage(Stage::Kind::kLoop, group.last().member);
    stage.loop = group.Build(flow_, is_stored_);
    for (const Loop::Stream& stream : stage.loop.streams) AddInput(stream.value);
    for (const Loop::Output& output : stage.loop.outputs) {
      AddOutput(output.value);
      stage.outputs.back().stream = output.stream;
    }
  }

  void AddAlone(const Task& task) {
    const bool is_reshape = task.kind == Task::Kind::kReshape;
    AddStage(is_reshape ? Stage::Kind::kReshape : Stage::Kind::kKernel, task.member);
    for (const int input : InputsOf(task)) AddInput(input);
    for (int i = 0; i < NumOutputs(task); ++i) AddOutput(task.output + i);
  }

  void AddKnownResults() {
    for (int i = 0; i < std::ssize(members_.results); ++i) {
      const Dataflow::Value& result = flow_.values[members_.results[i]];
      if (!result.known.valid()) continue;
      AddStage(Stage::Kind::kReshape, &members_.list.back())
          .outputs.push_back({{Place::kResult, i}, result.dtype, result.shape});
      AddInput(members_.results[i]);
    }
  }

  bool EndsAt(int value, int stage) {
    const Place::Kind kind = PlaceOf(value).kind;
    return last_stage_[value] == stage && (kind == Place::kInput || kind == Place::kTemporary);
  }

  void FindLastUses() {
    for (int position = 0; position < std::ssize(schedule_.stages); ++position) {
      Stage& stage = schedule_.stages[position];
      const std::vector<int>& values = input_values_[position];
      for (size_t i = 0; i < values.size(); ++i) {
        stage.inputs[i].is_last_use =
            EndsAt(values[i], position) && std::count(values.begin(), values.end(), values[i]) == 1;
      }
      for (size_t i = 0; i < stage.loop.outputs.size(); ++i) {
        for (const int value : stage.loop.outputs[i].may_overwrite) {
          if (EndsAt(value, position)) stage.outputs[i].donors.push_back(PlaceOf(value));
        }
      }
    }
    for (size_t value = 0; value < places_.size(); ++value) {
      const std::optional<Place>& place = places_[value];
      if (place && place->kind == Place::kTemporary) {
        schedule_.stages[last_stage_[value]].frees.push_back(place->index);
      }
    }
  }

  const Members& members_;
  const Dataflow& flow_;
  // By value.
  std::vector<Demand> demands_;
  std::vector<bool> is_stored_;
  std::vector<std::optional<Place>> places_;
  std::vector<int> last_stage_;

  std::vector<Level> levels_;
  std::vector<std::vector<int>> input_values_;  // by stage
  Schedule schedule_;
};

}  // namespace

Schedule MakeSchedule(const Members& members, const Dataflow& flow) {
  return Scheduler(members, flow).Run();
}

}  // namespace tfcore::fusion
