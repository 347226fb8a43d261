#include "fusion/cluster.h"

#include <algorithm>
#include <cstring>

#include "base/mutex.h"
#include "core/jit_options.h"
#include "fusion/schedule.h"
#include "graph/link.h"

namespace tfcore::fusion {
namespace {

using Place = Schedule::Place;
using Stage = Schedule::Stage;

struct Call {
  Tensor* const* inputs;
  uint64_t expiring;
  Tensor* outputs;
  ResourceManager& resources;
  RunEnvironment& environment;
};

// One run of a schedule.
class Execution {
 public:
  Execution(const Schedule& schedule, const Call& call)
      : schedule_(schedule), call_(call), temporaries_(schedule.num_temporaries) {}

  void Run() {
    for (const Stage& stage : schedule_.stages) {
      try {
        stage.kind == Stage::Kind::kLoop     ? RunLoop(stage)
        : stage.kind == Stage::Kind::kKernel ? RunKernel(stage)
                                             : RunReshape(stage);
      } catch (...) {
        RethrowAtNode(stage.member->node.name, stage.member->node.op->name);
      }
      for (const int index : stage.frees) temporaries_[index].Reset();
    }
  }

 private:
  // What is known never expires, so nothing writes through this reference to it.
  Tensor& At(Place place) {
    if (place.kind == Place::kInput) return *call_.inputs[place.index];
    if (place.kind == Place::kKnown) return const_cast<Tensor&>(schedule_.known[place.index]);
    return place.kind == Place::kResult ? call_.outputs[place.index] : temporaries_[place.index];
  }

  bool IsOurs(Place place) const {
    return place.kind != Place::kInput || (place.index < 64 && (call_.expiring >> place.index & 1));
  }

  void RunLoop(const Stage& stage) {
    constexpr size_t kFewStreams = 32;
    char* few[kFewStreams];
    std::vector<char*> many(stage.inputs.size() > kFewStreams ? stage.inputs.size() : 0);
    char** bases = many.empty() ? few : many.data();
    // The inputs are found before an output takes one over.
    for (size_t i = 0; i < stage.inputs.size(); ++i) {
      bases[i] = At(stage.inputs[i].place).data<char>();
    }
    for (const Schedule::Output& output : stage.outputs) {
      bases[output.stream] = Provide(output).data<char>();
    }
    stage.loop.Execute(bases);
  }

  Tensor& Provide(const Schedule::Output& output) {
    Tensor& tensor = At(output.place);
    for (const Place place : output.donors) {
      Tensor& donor = At(place);
      if (!IsOurs(place) || !donor.IsExclusive()) continue;
      tensor = std::move(donor);
      if (tensor.shape() != output.shape) tensor = tensor.Reshaped(output.shape);
      return tensor;
    }
    return tensor = Tensor(output.dtype, output.shape);
  }

  void RunReshape(const Stage& stage) {
    const auto& [place, is_last_use] = stage.inputs[0];
    At(stage.outputs[0].place) = At(place).Reshaped(stage.outputs[0].shape);
    if (is_last_use && IsOurs(place)) At(place).Reset();
  }

  void RunKernel(const Stage& stage) {
    std::vector<Tensor*> inputs(stage.inputs.size());
    uint64_t expiring = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto& [place, is_last_use] = stage.inputs[i];
      inputs[i] = &At(place);
      if (i < 64 && is_last_use && IsOurs(place)) expiring |= uint64_t{1} << i;
    }
    std::vector<Tensor> outputs(stage.outputs.size());
    KernelContext inner(stage.member->node, inputs.data(), outputs.data(), call_.resources,
                        expiring, &call_.environment);
    stage.member->kernel->Compute(inner);
    for (size_t i = 0; i < inputs.size() && i < 64; ++i) {
      if (expiring >> i & 1) inputs[i]->Reset();
    }
    for (size_t i = 0; i < outputs.size(); ++i) At(stage.outputs[i].place) = std::move(outputs[i]);
  }

  const Schedule& schedule_;
  const Call& call_;
  std::vector<Tensor> temporaries_;
};

// Runs the one stage of a schedule again and again, between two sets of buffers.
void Alternate(const Schedule& schedule, Tensor* const* inputs, Tensor* const* targets,
               FunctionRef<bool()> advance) {
  const Stage& stage = schedule.stages[0];
  std::vector<Tensor> buffers[2];
  std::vector<char*> bases[2];
  for (const Schedule::Output& output : stage.outputs) {
    buffers[0].push_back(targets[output.place.index]->Clone());
    buffers[1].emplace_back(output.dtype, output.shape);
  }
  for (int side = 0; side < 2; ++side) {
    for (const auto& [place, is_last_use] : stage.inputs) {
      const Tensor* source = place.kind == Place::kKnown   ? &schedule.known[place.index]
                             : place.kind == Place::kInput ? inputs[place.index]
                                                           : targets[place.index];
      const auto is_source = [&](auto& output) { return targets[output.place.index] == source; };
      const auto output = std::find_if(stage.outputs.begin(), stage.outputs.end(), is_source);
      if (output != stage.outputs.end()) {
        source = &buffers[side ^ (place.kind == Place::kResult)][output - stage.outputs.begin()];
      }
      bases[side].push_back(const_cast<char*>(source->data<char>()));
    }
  }
  int side = 0;
  for (; advance(); side ^= 1) stage.loop.Execute(bases[side].data());
  for (size_t i = 0; i < stage.outputs.size(); ++i) {
    *targets[stage.outputs[i].place.index] = std::move(buffers[side][i]);
  }
}

// The shapes, and the steering values, that a schedule was made for.
class Signature {
 public:
  Signature(const Members& members, Tensor* const* inputs) {
    for (size_t i = 0; i < members.input_types.size(); ++i) {
      const Tensor& input = *inputs[i];
      const bool steers = members.is_steering[i] && input.size() <= kLargestSteeringValue;
      inputs_.push_back({input.shape(), {input.data<char>(), steers ? input.byte_size() : 0}});
    }
  }

  bool Matches(Tensor* const* inputs) const {
    for (const auto& [shape, bytes] : inputs_) {
      const Tensor& input = **inputs++;
      if (input.rank() != shape.rank()) return false;
      for (int axis = 0; axis < shape.rank(); ++axis) {
        if (input.shape()[axis] != shape[axis]) return false;
      }
      if (!bytes.empty() && std::memcmp(input.data(), bytes.data(), bytes.size()) != 0) {
        return false;
      }
    }
    return true;
  }

 private:
  struct Input {
    Shape shape;
    std::string bytes;
  };
  std::vector<Input> inputs_;
};

class SpecializingCluster final : public Cluster {
 public:
  explicit SpecializingCluster(Region& region) {
    for (Step* parameter : region.parameters) parameter->mark = members_.num_values++;
    members_.input_types.resize(members_.num_values);
    members_.is_steering.resize(members_.num_values);
    for (Step& step : region.steps) {
      if (step.kind != Step::Kind::kConstant) continue;
      step.mark = members_.num_values++;
      members_.constants.push_back(step.constant);
    }
    for (Step& step : region.steps) {
      if (step.kind == Step::Kind::kKernel) AddMember(step);
    }
    for (const Value& result : region.results) {
      members_.results.push_back(result.step->mark + result.index);
    }
  }

  void Run(Tensor* const* inputs, uint64_t expiring, Tensor* outputs, ResourceManager& resources,
           RunEnvironment& environment) override {
    const size_t count = members_.input_types.size();
    if (AreOnHost(inputs)) {
      return RunOnHost({inputs, expiring, outputs, resources, environment});
    }
    std::vector<Tensor> copies(count);
    std::vector<Tensor*> pointers(count);
    for (size_t i = 0; i < count; ++i) pointers[i] = &(copies[i] = inputs[i]->ToHost());
    RunOnHost({pointers.data(), ~uint64_t{0}, outputs, resources, environment});
  }

  bool Repeat(Tensor* const* inputs, Tensor* const* targets, FunctionRef<bool()> advance) override {
    const Entry* entry = AreOnHost(inputs) ? Find(inputs) : nullptr;
    if (!entry || entry->schedule.stages.size() != 1) return false;
    const Stage& stage = entry->schedule.stages[0];
    const auto keeps_shape = [&](const Schedule::Output& output) {
      const Tensor& target = *targets[output.place.index];
      return target.shape() == output.shape && !target.device();
    };
    if (stage.kind != Stage::Kind::kLoop || stage.loop.size > kLongestRow ||
        !std::all_of(stage.outputs.begin(), stage.outputs.end(), keeps_shape)) {
      return false;
    }
    Alternate(entry->schedule, inputs, targets, advance);
    return true;
  }

  void ListOps(std::vector<std::string>& ops) const override {
    for (const Member& member : members_.list) ops.push_back(member.node.op->name);
  }

 private:
  static constexpr int kMostSchedules = 32;

  // Entries are only ever appended, so that runs need no lock to look through them.
  struct Entry {
    Entry(Signature signature, Schedule schedule)
        : signature(std::move(signature)), schedule(std::move(schedule)) {}

    Signature signature;
    Schedule schedule;
    std::atomic<const Entry*> next = nullptr;
  };

  bool AreOnHost(Tensor* const* inputs) const {
    const auto is_on_device = [](const Tensor* input) { return input->device() != nullptr; };
    return std::none_of(inputs, inputs + members_.input_types.size(), is_on_device);
  }

  void AddMember(Step& step) {
    const FusibleOp* fusible = FindFusible(step.node);
    Member& member = members_.list.emplace_back(Member{std::move(step.node)});
    if (fusible) member.op = *fusible;
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const int value =
          member.inputs.emplace_back(step.inputs[i].step->mark + step.inputs[i].index);
      if (value >= std::ssize(members_.input_types)) continue;
      const DType dtype = members_.input_types[value] = member.node.input_types[i];
      if (kIntegerTypes.Has(dtype) && member.op.role != Role::kShapeOf) {
        members_.is_steering[value] = true;
      }
    }
    member.first_output = step.mark = members_.num_values;
    members_.num_values += step.num_outputs;
    try {
      KernelSetup setup(member.node);
      member.kernel = KernelRegistry::Global().Create(setup);
    } catch (...) {
      RethrowAtNode(member.node.name, member.node.op->name);
    }
  }

  void RunOnHost(const Call& call) {
    if (const Entry* entry = Find(call.inputs)) return Execution(entry->schedule, call).Run();
    Schedule passing;
    Execution(ScheduleFor(call.inputs, call.resources, passing), call).Run();
  }

  const Entry* Find(Tensor* const* inputs) const {
    const Entry* entry = first_.load(std::memory_order_acquire);
    while (entry && !entry->signature.Matches(inputs)) {
      entry = entry->next.load(std::memory_order_acquire);
    }
    return entry;
  }

  // Once there is no room to keep a schedule, only large inputs repay making one.
  const Schedule& ScheduleFor(Tensor* const* inputs, ResourceManager& resources,
                              Schedule& passing) {
    const auto make = [&] { return MakeSchedule(members_, Analyze(members_, inputs, resources)); };
    {
      const Lock lock(mutex_);
      if (const Entry* entry = Find(inputs)) return entry->schedule;
      if (std::ssize(entries_) < kMostSchedules) {
        auto& link = entries_.empty() ? first_ : entries_.back().next;
        const Entry& entry = entries_.emplace_back(Signature(members_, inputs), make());
        link.store(&entry, std::memory_order_release);
        return entry.schedule;
      }
      const auto is_small = [](const Tensor* input) { return input->size() <= kLongestRow; };
      if (std::all_of(inputs, inputs + members_.input_types.size(), is_small) &&
          GetJitOptions().is_lazy) {
        if (unfused_.stages.empty()) unfused_ = MakeSchedule(members_, Unfused(members_));
        return unfused_;
      }
    }
    return passing = make();
  }

  Members members_;
  std::atomic<const Entry*> first_ = nullptr;
  Mutex mutex_;
  std::list<Entry> entries_;
  Schedule unfused_;
};

}  // namespace

Ref<Cluster> Cluster::Create(Region region) { return MakeRef<SpecializingCluster>(region); }

}  // namespace tfcore::fusion
