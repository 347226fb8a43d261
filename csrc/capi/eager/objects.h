// The types behind the eager API's pointers. Each derives from its counterpart in the unified API,
// so that one object can be passed, and deleted, as either.
#pragma once

#include <map>
#include <optional>

#include "base/cancellation.h"
#include "capi/internal.h"
#include "core/device.h"
#include "core/device_spec.h"
#include "core/tensor_handle.h"
#include "runtime/eager_calls.h"
#include "runtime/op_queue.h"
#include "tensorflow/c/eager/c_api_experimental.h"
#include "tensorflow/c/eager/c_api_unified_experimental.h"

struct TF_AbstractTensor : tfcore::RefCounted {};
struct TF_AbstractOp : tfcore::RefCounted {};
struct TF_ExecutionContext : tfcore::RefCounted {};

namespace tfcore::capi {

using HandleRef = Ref<TFE_TensorHandle>;

inline constexpr std::string_view kLocalTask = "/job:localhost/replica:0/task:0";

// Where a handle is, or an op runs. It never changes.
struct Place : RefCounted {
  // Throws unless the name has all its parts.
  explicit Place(std::string_view full_name, Device* device = nullptr);
  static const Ref<const Place>& Host();

  const DeviceSpec parts;
  const std::string name;
  Device* const accelerator;  // null for a CPU, which is the host whatever its number
};

struct CustomDevice : RefCounted {
  // Each of these calls the device, and throws what it reports.
  HandleRef CopyIn(TFE_Context& context, TFE_TensorHandle& handle) const;
  HandleRef CopyOut(TFE_Context& context, TFE_TensorHandle& handle, const char* target) const;
  HandleRef Pack(TFE_Context& context, std::span<TFE_TensorHandle*> handles) const;
  void Execute(const TFE_Op& op, TFE_TensorHandle** results, int& num_results) const;

  Ref<const Place> place;
  TFE_CustomDevice methods{};
  void* info = nullptr;
};

// What stands behind a custom device's handle.
struct CustomValue : RefCounted {
  ~CustomValue() override;
  int Rank() const;
  int64_t Dim(int axis) const;

  Ref<TFE_Context> context;
  Ref<const CustomDevice> device;
  void* data = nullptr;
  TFE_CustomDeviceTensorHandle methods{};
};

// The device that should run the op, or null if a physical one should.
Ref<const CustomDevice> ChooseCustomDevice(const TFE_Op& op);

HandleRef NewHandle(TensorHandle value, Ref<const Place> place = Place::Host());

}  // namespace tfcore::capi

struct TFE_TensorHandle final : TF_AbstractTensor {
  // These wait for a pending value, and throw its error.
  tfcore::Shape GetShape() const;
  // Throws for a handle that is packed or on a custom device.
  const tfcore::Tensor& GetTensor() const;

  tfcore::DType dtype = tfcore::DType::kInvalid;
  tfcore::Ref<const tfcore::capi::Place> place;
  // One of these three.
  tfcore::TensorHandle value;
  tfcore::Ref<const tfcore::capi::CustomValue> custom;
  std::vector<tfcore::capi::HandleRef> packed;
};

struct TFE_Executor {
  tfcore::Ref<tfcore::OpQueue> queue;
  bool is_view = false;
};

struct TFE_CancellationManager {
  tfcore::Ref<tfcore::Cancellation> cancellation = tfcore::MakeRef<tfcore::Cancellation>();
};

struct TFE_ContextOptions {
  std::string config;
  bool is_async = false;
  TFE_ContextDevicePlacementPolicy policy = TFE_DEVICE_PLACEMENT_SILENT;
};

struct TFE_Context final : TF_ExecutionContext {
  using PlaceRef = tfcore::Ref<const tfcore::capi::Place>;

  // What an op takes from its context when it starts.
  struct Settings {
    tfcore::Ref<tfcore::OpQueue> queue;
    TFE_ContextDevicePlacementPolicy policy = TFE_DEVICE_PLACEMENT_SILENT;
    tfcore::EagerCalls::Settings calls;
    tfcore::Ref<const tfcore::CompileOptions> placement_rules;
    bool logs_placement = false;
    bool collects_graphs = false;
    bool is_deleted = false;
    int64_t step_id = 0;
    tfcore::Ref<tfcore::ResourceManager> step_resources;  // null outside a step
  };
  struct ThreadChoices {
    tfcore::Ref<tfcore::OpQueue> queue;
    std::optional<TFE_ContextDevicePlacementPolicy> policy;
  };

  explicit TFE_Context(const TFE_ContextOptions& options);

  Settings SettingsOfThisThread();
  // The caller holds the mutex.
  ThreadChoices& ChoicesOfThisThread();
  // Returns the first error of any thread's executor.
  std::optional<tfcore::Error> AwaitExecutors(bool clear_errors);

  // The physical devices: the CPUs, and then the accelerators, which may come at any time.
  std::vector<PlaceRef> Places();
  // The first of them that matches, or null.
  PlaceRef FindPlace(const tfcore::DeviceSpec& name);
  // Also takes "CPU:0". Throws if there is no such device.
  PlaceRef GetPlace(std::string_view name);
  tfcore::Ref<const tfcore::capi::CustomDevice> FindCustomDevice(std::string_view name);

  tfcore::EagerCalls calls;

  tfcore::Mutex mutex;  // guards the rest
  Settings settings;
  std::map<uint64_t, ThreadChoices> threads;
  std::vector<PlaceRef> cpus;
  std::vector<tfcore::Ref<const tfcore::capi::CustomDevice>> custom_devices;
  int open_steps = 0;
  std::vector<tfcore::capi::HandleRef> step_handles;  // they expire with the step
  std::vector<tfcore::Ref<const tfcore::EagerCall>> collected;
};

struct TFE_OpAttrs {
  std::string op_name;
  tfcore::AttrMap values;
};

struct TFE_Op final : TF_AbstractOp {
  void Reset(std::string_view name);
  void SetDevice(std::string_view name);
  // Does nothing if the attribute has a value.
  void SetAttr(std::string_view name, tfcore::AttrValue value);
  void AddInput(TFE_TensorHandle& input);
  void AddInputList(std::span<TFE_TensorHandle* const> list);
  // The op's, or the function's. Throws if there is none yet.
  const tfcore::OpDef& schema() const;
  void Execute(TFE_TensorHandle** results, int& num_results);

  tfcore::Ref<TFE_Context> context;
  // One of these two.
  const tfcore::OpDef* primitive = nullptr;
  tfcore::Ref<const tfcore::EagerFunction> function;

  TFE_OpAttrs attrs;
  std::vector<tfcore::capi::HandleRef> inputs;
  // The argument that the next input is for; -1 once that cannot be told.
  int next_argument = 0;
  std::string requested_device;
  TFE_Context::PlaceRef last_place;
  tfcore::Ref<tfcore::Cancellation> cancellation;
  std::optional<tfcore::Error> deferred_error;  // from a setter that has no status
};
