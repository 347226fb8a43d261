// Contexts: their options, devices, steps and functions.
#include <memory>

#include "capi/eager/objects.h"
#include "capi/handles.h"
#include "core/run_environment.h"
#include "passes/placer.h"
#include "proto/wire.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

// Unlike a pthread_t, it is never used again.
uint64_t ThisThread() {
  static std::atomic<uint64_t> count{0};
  thread_local const uint64_t id = ++count;
  return id;
}

Ref<const Place> NewCpu(std::string_view task, int index) {
  const std::string name = StrCat(task, "/device:CPU:", index);
  return name == kHostDeviceName ? Place::Host() : MakeRef<Place>(name);
}

// The context logs placements itself, since only it knows the numbers of its CPUs.
Ref<const CompileOptions> PlacementRulesFrom(const CompileOptions& options, bool is_soft) {
  auto rules = MakeRef<CompileOptions>(options);
  rules->allow_soft_placement = is_soft;
  rules->log_device_placement = false;
  return rules;
}

void SetFlag(TFE_Context* context, bool TFE_Context::Settings::* flag, bool value,
             TF_Status* status) {
  Guard(status, [&] {
    Lock lock(Deref(context).mutex);
    context->settings.*flag = value;
  });
}

void SetFlag(TFE_Context* context, bool EagerCalls::Settings::* flag, bool value,
             TF_Status* status) {
  Guard(status, [&] {
    Lock lock(Deref(context).mutex);
    context->settings.calls.*flag = value;
  });
}

// A RunMetadata.FunctionGraphs. The optimised program is no graph, so only its ops are given.
std::string EncodeFunctionGraphs(const EagerCall& call) {
  enum : uint8_t { kPartitions = 1, kBeforeOptimization = 2, kAfterOptimization = 3 };
  GraphDef optimized;
  for (const std::string& op : call.CompiledOps()) {
    optimized.nodes.push_back({StrCat(op, '_', optimized.nodes.size()), op});
  }
  const std::string after = EncodeGraphDef(optimized);
  return proto::Writer()
      .Bytes(kPartitions, after)
      .Bytes(kBeforeOptimization, EncodeGraphDef(call.Source()))
      .Bytes(kAfterOptimization, after)
      .Take();
}

}  // namespace

Place::Place(std::string_view full_name, Device* device)
    : parts(DeviceSpec::Parse(full_name)), name(ToString(parts)), accelerator(device) {
  TFC_REQUIRE(!parts.job.empty() && !parts.type.empty() && parts.replica >= 0 && parts.task >= 0 &&
                  parts.index >= 0,
              "'", full_name, "' is not the full name of a device, such as '", kHostDeviceName,
              "'");
}

const Ref<const Place>& Place::Host() {
  static const auto* host = new Ref<const Place>(MakeRef<Place>(kHostDeviceName));
  return *host;
}

TFE_Context::TFE_Context(const TFE_ContextOptions& options) : calls(options.config) {
  const Ref<const CompileOptions> config = OptionsFromConfig(options.config);
  settings.policy = options.policy;
  settings.placement_rules = PlacementRulesFrom(*config, config->allow_soft_placement);
  settings.logs_placement = config->log_device_placement;
  settings.queue = MakeRef<OpQueue>(options.is_async, 0);
  const std::unique_ptr<TF_DeviceList> list(ListDevices(options.config));
  for (const TF_DeviceList::Entry& entry : list->devices) {
    if (entry.type == "CPU") cpus.push_back(NewCpu(kLocalTask, static_cast<int>(cpus.size())));
  }
}

TFE_Context::ThreadChoices& TFE_Context::ChoicesOfThisThread() { return threads[ThisThread()]; }

TFE_Context::Settings TFE_Context::SettingsOfThisThread() {
  Lock lock(mutex);
  Settings current = settings;
  const auto found = threads.find(ThisThread());
  if (found == threads.end()) return current;
  const auto& [queue, policy] = found->second;
  if (queue && !queue->is_closed()) current.queue = queue;
  if (policy) current.policy = *policy;
  return current;
}

std::optional<Error> TFE_Context::AwaitExecutors(bool clear_errors) {
  std::vector<Ref<OpQueue>> queues;
  {
    Lock lock(mutex);
    queues.push_back(settings.queue);
    for (const auto& [thread, choices] : threads) queues.push_back(choices.queue);
  }
  std::optional<Error> first;
  for (const Ref<OpQueue>& queue : queues) {
    if (!queue || queue->is_closed()) continue;
    try {
      queue->Wait();
    } catch (const Error& error) {
      if (!first) first = error;
      if (clear_errors) queue->ClearError();
    }
  }
  return first;
}

std::vector<TFE_Context::PlaceRef> TFE_Context::Places() {
  Lock lock(mutex);
  std::vector<PlaceRef> places = cpus;
  const Placer placer(*settings.placement_rules);
  for (Device* device : placer.devices()) places.push_back(MakeRef<Place>(device->name(), device));
  return places;
}

TFE_Context::PlaceRef TFE_Context::FindPlace(const DeviceSpec& name) {
  for (const PlaceRef& place : Places()) {
    if (name.Within(place->parts) == place->parts) return place;
  }
  return nullptr;
}

TFE_Context::PlaceRef TFE_Context::GetPlace(std::string_view name) {
  PlaceRef place = FindPlace(DeviceSpec::Parse(name));
  TFC_REQUIRE(place, "the context has no device '", name, "'");
  return place;
}

Ref<const CustomDevice> TFE_Context::FindCustomDevice(std::string_view name) {
  Lock lock(mutex);
  for (const Ref<const CustomDevice>& device : custom_devices) {
    if (device->place->name == name) return device;
  }
  return nullptr;
}

TFE_ContextOptions* TFE_NewContextOptions() { return new TFE_ContextOptions; }

void TFE_DeleteContextOptions(TFE_ContextOptions* options) { delete options; }

void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options, const void* proto, size_t proto_len,
                                 TF_Status* status) {
  Guard(status, [&] {
    RequireMessage("ConfigProto", BytesOf(proto, proto_len));
    Deref(options).config = BytesOf(proto, proto_len);
  });
}

void TFE_ContextOptionsSetAsync(TFE_ContextOptions* options, unsigned char enable) {
  if (options) options->is_async = enable;
}

void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions* options,
                                                TFE_ContextDevicePlacementPolicy policy) {
  if (options) options->policy = policy;
}

void TFE_ContextOptionsSetTfrt(TFE_ContextOptions*, bool) {}

TFE_Context* TFE_NewContext(const TFE_ContextOptions* options, TF_Status* status) {
  return GuardOrNull(status, [&] { return new TFE_Context(Deref(options)); });
}

void TFE_DeleteContext(TFE_Context* context) {
  if (!context) return;
  context->AwaitExecutors(false);
  std::vector<Ref<const CustomDevice>> devices;
  {
    Lock lock(context->mutex);
    devices = context->custom_devices;
  }
  // A device may still use the context, and its own name, while it is being deleted.
  for (const Ref<const CustomDevice>& device : devices) device->methods.delete_device(device->info);
  context->settings.queue->Close();
  {
    Lock lock(context->mutex);
    context->custom_devices.clear();
    context->settings.is_deleted = true;
  }
  context->Release();
}

TF_DeviceList* TFE_ContextListDevices(TFE_Context* context, TF_Status* status) {
  return GuardOrNull(status, [&] {
    const std::unique_ptr<TF_DeviceList> known(ListDevices(""));
    TF_DeviceList list;
    for (const Ref<const Place>& place : Deref(context).Places()) {
      TF_DeviceList::Entry entry = known->devices.front();
      entry.incarnation ^= uint64_t{list.devices.size()} << 48;
      for (const TF_DeviceList::Entry& other : known->devices) {
        if (other.name == place->name) entry = other;
      }
      entry.name = place->name;
      list.devices.push_back(std::move(entry));
    }
    return new TF_DeviceList(std::move(list));
  });
}

void TFE_SetLogicalCpuDevices(TFE_Context* context, int num_cpus, const char* prefix,
                              TF_Status* status) {
  Guard(status, [&] {
    constexpr int kMostCpus = 1 << 12;
    TFC_REQUIRE(num_cpus > 0 && num_cpus <= kMostCpus, "the number of CPUs must be from 1 to ",
                kMostCpus, ", but is ", num_cpus);
    for (int i = 0; i < num_cpus; ++i) {
      Ref<const Place> cpu = NewCpu(Text(prefix).empty() ? kLocalTask : Text(prefix), i);
      if (Deref(context).FindPlace(cpu->parts)) continue;
      Lock lock(context->mutex);
      context->cpus.push_back(std::move(cpu));
    }
  });
}

void TFE_HostAddressSpace(TFE_Context*, TF_Buffer* buffer) {
  Guard(nullptr, [&] { FillBuffer(buffer, kLocalTask); });
}

uint64_t TFE_GetContextId(TFE_Context*) { return 0; }

void TFE_ContextClearCaches(TFE_Context* context) {
  if (!context) return;
  context->AwaitExecutors(false);
  context->calls.ClearCache();
}

void TFE_ContextSetThreadLocalDevicePlacementPolicy(TFE_Context* context,
                                                    TFE_ContextDevicePlacementPolicy policy) {
  if (!context) return;
  Lock lock(context->mutex);
  context->ChoicesOfThisThread().policy = policy;
}

TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context* context) {
  return context ? context->SettingsOfThisThread().policy : TFE_DEVICE_PLACEMENT_SILENT;
}

void TFE_ContextSetSoftDevicePlacement(TFE_Context* context, unsigned char enable,
                                       TF_Status* status) {
  Guard(status, [&] {
    Lock lock(Deref(context).mutex);
    Ref<const CompileOptions>& rules = context->settings.placement_rules;
    rules = PlacementRulesFrom(*rules, enable);
  });
}

void TFE_ContextSetLogDevicePlacement(TFE_Context* context, unsigned char enable,
                                      TF_Status* status) {
  SetFlag(context, &TFE_Context::Settings::logs_placement, enable, status);
}

void TFE_ContextSetRunEagerOpAsFunction(TFE_Context* context, unsigned char enable,
                                        TF_Status* status) {
  SetFlag(context, &EagerCalls::Settings::ops_as_functions, enable, status);
}

void TFE_ContextSetJitCompileRewrite(TFE_Context* context, unsigned char enable,
                                     TF_Status* status) {
  SetFlag(context, &EagerCalls::Settings::always_jit, enable, status);
}

void TFE_ContextStartStep(TFE_Context* context) {
  if (!context) return;
  Lock lock(context->mutex);
  if (context->open_steps++ > 0) return;
  context->settings.step_id = RunEnvironment().step_id();
  context->settings.step_resources = MakeRef<ResourceManager>();
}

void TFE_ContextEndStep(TFE_Context* context) {
  if (!context) return;
  Ref<ResourceManager> resources;
  std::vector<HandleRef> handles;
  {
    Lock lock(context->mutex);
    if (context->open_steps == 0 || --context->open_steps > 0) return;
    std::swap(resources, context->settings.step_resources);
    handles.swap(context->step_handles);
  }
  for (const HandleRef& handle : handles) {
    const auto expired = MakeRef<PendingTensor>(handle->dtype);
    expired->SetError({Code::kNotFound, "the resource was freed when its step ended"});
    handle->value = TensorHandle(expired);
  }
}

void TFE_ContextAddFunctionDef(TFE_Context* context, const char* serialized_function_def,
                               size_t size, TF_Status* status) {
  Guard(status, [&] { Deref(context).calls.AddFunction(BytesOf(serialized_function_def, size)); });
}

void TFE_ContextAddFunction(TFE_Context* context, TF_Function* function, TF_Status* status) {
  Guard(status, [&] { Deref(context).calls.AddFunction(Deref(function).encoded.bytes); });
}

void TFE_ContextRemoveFunction(TFE_Context* context, const char* name, TF_Status* status) {
  Guard(status, [&] { Deref(context).calls.RemoveFunction(Text(name)); });
}

unsigned char TFE_ContextHasFunction(TFE_Context* context, const char* name) {
  return context && context->calls.FindFunction(Text(name));
}

void TFE_ContextGetFunctionDef(TFE_Context* context, const char* function_name, TF_Buffer* buffer,
                               TF_Status* status) {
  Guard(status, [&] {
    FillBuffer(buffer, Deref(context).calls.GetFunction(Text(function_name))->encoded.bytes);
  });
}

// A TF_Function carries no stack traces, so the message is empty.
void TFE_ContextGetGraphDebugInfo(TFE_Context* context, const char* function_name,
                                  TF_Buffer* buffer, TF_Status* status) {
  Guard(status, [&] {
    Deref(context).calls.GetFunction(Text(function_name));
    FillBuffer(buffer, "");
  });
}

TF_Function* TFE_ContextGetFunction(TFE_Context* context, const char* name, TF_Status* status) {
  return GuardOrNull(status, [&] {
    return new TF_Function{Deref(context).calls.GetFunction(Text(name))->encoded};
  });
}

void TFE_ContextEnableGraphCollection(TFE_Context* context) {
  SetFlag(context, &TFE_Context::Settings::collects_graphs, true, nullptr);
}

void TFE_ContextDisableGraphCollection(TFE_Context* context) {
  SetFlag(context, &TFE_Context::Settings::collects_graphs, false, nullptr);
}

void TFE_ContextEnableRunMetadata(TFE_Context* context) {
  TFE_ContextEnableGraphCollection(context);
}

void TFE_ContextDisableRunMetadata(TFE_Context* context) {
  TFE_ContextDisableGraphCollection(context);
}

void TFE_ContextExportRunMetadata(TFE_Context* context, TF_Buffer* buffer, TF_Status* status) {
  Guard(status, [&] {
    constexpr int kFunctionGraphs = 4;
    Deref(buffer);
    Deref(context).SettingsOfThisThread().queue->Wait();
    std::vector<Ref<const EagerCall>> calls;
    {
      Lock lock(context->mutex);
      calls.swap(context->collected);
    }
    proto::Writer metadata;
    for (const auto& call : calls) metadata.Bytes(kFunctionGraphs, EncodeFunctionGraphs(*call));
    FillBuffer(buffer, metadata.bytes());
  });
}

void TFE_GetExecutedOpNames(TFE_Context* context, TF_Buffer* buffer, TF_Status* status) {
  Guard(status, [&] {
    std::vector<Ref<const EagerCall>> calls;
    {
      Lock lock(Deref(context).mutex);
      calls = context->collected;
    }
    std::vector<std::string> names;
    for (const auto& call : calls) {
      for (std::string& op : call->CompiledOps()) names.push_back(std::move(op));
    }
    FillBuffer(buffer, StrJoin(names));
  });
}
