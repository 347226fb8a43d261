// Starting a device plugin.
#include <algorithm>
#include <list>

#include "capi/plugin.h"
#include "capi/plugin_device.h"
#include "capi/plugin_struct.h"
#include "core/device_registry.h"

namespace tfcore::capi {
namespace {

constexpr int kMostDevices = 1024;

void RequireCapitals(const char* text, const char* member) {
  RequireMember(text, member);
  const std::string_view word = text;
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_allowed = [&](char c) {
    return is_capital(c) || c == '_' || (c >= '0' && c <= '9');
  };
  if (word.empty() || !is_capital(word[0]) || !std::all_of(word.begin(), word.end(), is_allowed)) {
    Fail(Code::kFailedPrecondition, member, " must be of capital letters and underscores, but is '",
         word, "'");
  }
}

void CheckExecutor(const SP_StreamExecutor& executor) {
#define TFC_REQUIRE_FUNCTION(name) RequireMember(executor.name, "SP_StreamExecutor." #name)
  TFC_REQUIRE_FUNCTION(allocate);
  TFC_REQUIRE_FUNCTION(deallocate);
  TFC_REQUIRE_FUNCTION(host_memory_allocate);
  TFC_REQUIRE_FUNCTION(host_memory_deallocate);
  TFC_REQUIRE_FUNCTION(create_stream);
  TFC_REQUIRE_FUNCTION(create_event);
  TFC_REQUIRE_FUNCTION(destroy_event);
  TFC_REQUIRE_FUNCTION(get_event_status);
  TFC_REQUIRE_FUNCTION(record_event);
  TFC_REQUIRE_FUNCTION(memcpy_dtoh);
  TFC_REQUIRE_FUNCTION(memcpy_htod);
  TFC_REQUIRE_FUNCTION(memcpy_dtod);
  if (!executor.block_host_until_done) TFC_REQUIRE_FUNCTION(block_host_for_event);
#undef TFC_REQUIRE_FUNCTION
}

// What the plugin has filled in. Only a plugin that is turned down has it destroyed.
class Platform final : public RefCounted {
 public:
  void Start(decltype(&SE_InitPlugin) initialize) {
    params_->major_version = SE_MAJOR;
    params_->minor_version = SE_MINOR;
    params_->patch_version = SE_PATCH;
    params_->platform = &platform_.value;
    params_->platform_fns = &functions_.value;
    CallPlugin(initialize, &params_.value);
    params_.Accept("SE_PlatformRegistrationParams");
    RequireMajorVersion(params_.value, SE_MAJOR, "device");
    platform_.Accept("SP_Platform");
    functions_.Accept("SP_PlatformFns");
    is_started_ = true;
    RequireCapitals(platform_->name, "SP_Platform.name");
    RequireCapitals(platform_->type, "SP_Platform.type");
    if (type() == "CPU" || type() == "DEFAULT") {
      Fail(Code::kAlreadyExists, "the device type ", type(), " is the runtime's own");
    }
    RequireMember(functions_->get_device_count, "SP_PlatformFns.get_device_count");
    RequireMember(functions_->create_device, "SP_PlatformFns.create_device");
    RequireMember(functions_->create_stream_executor, "SP_PlatformFns.create_stream_executor");
  }

  void CreateDevices() {
    SE_CreateStreamExecutorParams params{
        .struct_size = SE_CREATE_STREAM_EXECUTOR_PARAMS_STRUCT_SIZE,
        .stream_executor = &executor_.value};
    CallPlugin(functions_->create_stream_executor, &platform_.value, &params);
    has_executor_ = true;
    executor_.Accept("SP_StreamExecutor");
    CheckExecutor(executor_.value);

    int count = 0;
    TF_Status status;
    functions_->get_device_count(&platform_.value, &count, &status);
    if (status.code == TF_UNAVAILABLE) {
      absence_ = status.message;
      return;
    }
    ThrowIfFailed(status);
    if (count < 0 || count > kMostDevices)
      Fail(Code::kFailedPrecondition, "it reports ", count, " devices");
    for (int ordinal = 0; ordinal < count; ++ordinal) CreateDevice(ordinal);
  }

  void Register() {
    int index = 0;
    for (const PluginStruct<SP_Device>& device : devices_) {
      RegisterDevice(new PluginDevice(platform_.value, device.value, executor_.value, index++));
    }
    if (!absence_.empty()) RegisterAbsence(std::string(type()), absence_);
    Retain();
  }

  std::string_view type() const { return platform_->type; }

 private:
  ~Platform() override {
    if (!is_started_) return;
    for (PluginStruct<SP_Device>& device : devices_) {
      if (functions_->destroy_device) functions_->destroy_device(&platform_.value, &device.value);
    }
    if (has_executor_ && functions_->destroy_stream_executor) {
      functions_->destroy_stream_executor(&platform_.value, &executor_.value);
    }
    if (params_->destroy_platform_fns) params_->destroy_platform_fns(&functions_.value);
    if (params_->destroy_platform) params_->destroy_platform(&platform_.value);
  }

  // The plugin may keep the struct's address, so it is made where it will stay.
  void CreateDevice(int ordinal) {
    std::list<PluginStruct<SP_Device>> created;
    SE_CreateDeviceParams params{.struct_size = SE_CREATE_DEVICE_PARAMS_STRUCT_SIZE,
                                 .ordinal = ordinal,
                                 .device = &created.emplace_back(SP_DEVICE_STRUCT_SIZE).value};
    CallPlugin(functions_->create_device, &platform_.value, &params);
    devices_.splice(devices_.end(), created);
    devices_.back().Accept("SP_Device");
  }

  PluginStruct<SE_PlatformRegistrationParams> params_{SE_PLATFORM_REGISTRATION_PARAMS_STRUCT_SIZE};
  PluginStruct<SP_Platform> platform_{SP_PLATFORM_STRUCT_SIZE};
  PluginStruct<SP_PlatformFns> functions_{SP_PLATFORM_FNS_STRUCT_SIZE};
  PluginStruct<SP_StreamExecutor> executor_{SP_STREAMEXECUTOR_STRUCT_SIZE};
  std::list<PluginStruct<SP_Device>> devices_;
  std::string absence_;  // why it has no devices
  bool is_started_ = false;
  bool has_executor_ = false;
};

}  // namespace

void StartDevicePlugin(void* entry) {
  const auto platform = MakeRef<Platform>();
  platform->Start(reinterpret_cast<decltype(&SE_InitPlugin)>(entry));
  Claim("device", platform->type());
  platform->CreateDevices();
  Stage("device", platform->type(), [platform] { platform->Register(); });
}

}  // namespace tfcore::capi
