// TFE_Execute: placing an op, then running or queueing it.
#include <algorithm>

#include "base/logging.h"
#include "capi/eager/objects.h"
#include "core/device_registry.h"
#include "passes/placer.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

using PlaceRef = TFE_Context::PlaceRef;
using Settings = TFE_Context::Settings;

// An op, with all that it needs to run on any thread.
struct Launch {
  std::vector<Tensor> Run() const {
    std::optional<DeviceScope> scope;
    if (placement) scope.emplace(*placement);
    std::vector<Tensor> values;
    values.reserve(inputs.size());
    for (const TensorHandle& input : inputs) values.push_back(input.Get());
    RunEnvironment environment;
    environment.cancellation = cancellation.get();
    if (step_resources) environment.JoinStep(step_id, step_resources);
    std::vector<Tensor> outputs = call->Run(std::move(values), environment);
    // tfjs-node frees the strings of a handle itself before deleting it, so no two share theirs.
    for (Tensor& output : outputs) {
      if (output.dtype() == DType::kString && !output.IsExclusive()) output = output.Clone();
    }
    return outputs;
  }

  Ref<const EagerCall> call;
  PlaceRef place;
  std::optional<ThreadPlacement> placement;  // only if there are accelerators
  std::vector<TensorHandle> inputs;
  Ref<Cancellation> cancellation;
  int64_t step_id = 0;
  Ref<ResourceManager> step_resources;
};

struct QueuedLaunch final : OpQueue::Task {
  void Run() override {
    std::vector<Tensor> values = launch.Run();
    for (size_t i = 0; i < values.size(); ++i) outputs[i]->SetValue(std::move(values[i]));
  }
  void Abandon(const Error& error) override {
    for (const Ref<PendingTensor>& output : outputs) output->SetError(error);
  }

  Launch launch;
  std::vector<Ref<PendingTensor>> outputs;
};

// Null if the op leaves the kind of device open.
PlaceRef RequestedPlace(const TFE_Op& op, const Settings& settings) {
  // An op goes to its resource, unless it is a function, whose nodes do so one by one.
  for (const HandleRef& input : op.inputs) {
    if (input->dtype == DType::kResource && op.primitive && input->packed.empty()) {
      return input->place;
    }
  }
  if (op.requested_device.empty()) return nullptr;
  const DeviceSpec request = DeviceSpec::Parse(op.requested_device);
  PlaceRef place = op.context->FindPlace(request);
  TFC_REQUIRE(place || settings.placement_rules->allow_soft_placement, "cannot run ",
              op.attrs.op_name, " on '", op.requested_device,
              "': the context has no such device, and soft placement is off");
  return request.type.empty() ? nullptr : place;
}

// Builds the op's kernel or program, and settles where it runs.
Launch Prepare(const TFE_Op& op, const Settings& settings) {
  const PlaceRef requested = RequestedPlace(op, settings);
  Launch launch{.place = requested ? requested : Place::Host(),
                .cancellation = op.cancellation,
                .step_id = settings.step_id,
                .step_resources = settings.step_resources};
  std::optional<DeviceScope> scope;
  if (HasAccelerators()) {
    // To the runtime, all CPUs are the one host.
    const Place& physical = launch.place->accelerator ? *launch.place : *Place::Host();
    launch.placement = {requested ? physical.parts : DeviceSpec(), settings.placement_rules,
                        static_cast<CopyPolicy>(settings.policy)};
    scope.emplace(*launch.placement);
  }
  launch.call =
      op.context->calls.Prepare(op.primitive, op.attrs.op_name, op.attrs.values, settings.calls);
  if (!scope || launch.call->calls_functions()) return launch;
  const Placer placer(*settings.placement_rules);
  Device* device = placer.Place(launch.call->node(), launch.placement->device).device;
  if (device != launch.place->accelerator) {
    launch.place = device ? MakeRef<Place>(device->name(), device) : Place::Host();
  }
  return launch;
}

// Applies the policy to an input on another CPU than its op. The runtime does so for accelerators.
void CheckPlace(const TFE_Op& op, size_t index, const TFE_TensorHandle& input, const Place& place,
                TFE_ContextDevicePlacementPolicy policy) {
  if (policy == TFE_DEVICE_PLACEMENT_SILENT || input.place->name == place.name) return;
  if (input.place.get() == Place::Host().get()) return;
  if (input.place->accelerator || place.accelerator) return;
  if (!kPlainTypes.Has(input.dtype) || op.attrs.op_name.starts_with("Identity")) return;
  if (policy == TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32 && input.dtype == DType::kInt32) return;
  const std::string conflict = StrCat("input ", index, " of ", op.attrs.op_name, " is on ",
                                      input.place->name, ", but the op runs on ", place.name);
  if (policy == TFE_DEVICE_PLACEMENT_WARN) return Warn(conflict + ", so it is copied");
  Fail(Code::kInvalidArgument, conflict,
       "; copy it there first, or choose TFE_DEVICE_PLACEMENT_SILENT");
}

const TFE_TensorHandle& PartAt(const TFE_TensorHandle& handle, const Place& place) {
  for (const HandleRef& part : handle.packed) {
    if (part->place->name == place.name) return *part;
  }
  TFC_REQUIRE(handle.packed.empty(), "a packed input has no part on ", place.name);
  return handle;
}

void CopyOffCustomDevices(TFE_Op& op) {
  for (HandleRef& input : op.inputs) {
    if (!input->custom) continue;
    const std::string& requested = op.requested_device;
    input = input->custom->device->CopyOut(*op.context, *input,
                                           requested.empty() ? kHostDeviceName : requested.c_str());
    TFC_REQUIRE(!input->custom, "a custom device copied a tensor to a custom device");
  }
}

// Whether the op's first output is a resource that lasts for one step.
bool MakesStepResource(std::string_view op) {
  return op == "TensorArrayV3" || op == "TensorArrayGradV3" || op == "TensorArrayGradWithShape" ||
         op == "StackV2";
}

void Record(TFE_Context& context, const Settings& settings, const Ref<const EagerCall>& call,
            const Place& place) {
  if (settings.logs_placement) Warn(StrCat("running ", call->node().op->name, " on ", place.name));
  if (!settings.collects_graphs || !call->calls_functions()) return;
  Lock lock(context.mutex);
  const auto is_this = [&](const Ref<const EagerCall>& seen) { return seen.get() == call.get(); };
  if (std::none_of(context.collected.begin(), context.collected.end(), is_this)) {
    context.collected.push_back(call);
  }
}

}  // namespace

void TFE_Op::Execute(TFE_TensorHandle** results, int& num_results) {
  schema();
  if (deferred_error) throw Error(*deferred_error);
  TFC_REQUIRE(results || num_results <= 0, "the array for the results is null");
  Settings settings = context->SettingsOfThisThread();
  if (settings.is_deleted) Fail(Code::kFailedPrecondition, "the op's context has been deleted");
  if (const Ref<const CustomDevice> device = ChooseCustomDevice(*this)) {
    return device->Execute(*this, results, num_results);
  }
  CopyOffCustomDevices(*this);

  Launch launch = Prepare(*this, settings);
  const Ref<const EagerCall> call = launch.call;
  const std::vector<DType>& types = call->node().output_types;
  const int room = std::exchange(num_results, static_cast<int>(types.size()));
  TFC_REQUIRE(room >= num_results, attrs.op_name, " has ", num_results,
              " outputs, but there is room for ", room);
  std::fill_n(results, num_results, nullptr);
  call->CheckInputCount(inputs.size());
  launch.inputs.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TFE_TensorHandle& input = PartAt(*inputs[i], *launch.place);
    call->CheckInput(i, input.dtype);
    if (!call->calls_functions()) CheckPlace(*this, i, input, *launch.place, settings.policy);
    launch.inputs.push_back(input.value);
  }
  inputs.clear();
  next_argument = 0;
  last_place = launch.place;
  Record(*context, settings, call, *last_place);

  if (settings.queue->is_async()) {
    const auto queued = MakeRef<QueuedLaunch>();
    queued->launch = std::move(launch);
    for (DType type : types) queued->outputs.push_back(MakeRef<PendingTensor>(type));
    settings.queue->Push(queued);
    for (int i = 0; i < num_results; ++i) {
      results[i] = NewHandle(TensorHandle(queued->outputs[i]), last_place).Leak();
    }
  } else {
    std::vector<Tensor> values = launch.Run();
    for (int i = 0; i < num_results; ++i) {
      results[i] = NewHandle(std::move(values[i]), last_place).Leak();
    }
  }
  if (settings.step_resources && MakesStepResource(attrs.op_name)) {
    Lock lock(context->mutex);
    context->step_handles.push_back(HandleRef::Share(results[0]));
  }
}

void TFE_Execute(TFE_Op* op, TFE_TensorHandle** results, int* num_results, TF_Status* status) {
  Guard(status, [&] { Deref(op).Execute(results, Deref(num_results)); });
}
