// Starting and running profiler plugins.
#include "capi/plugin.h"
#include "capi/plugin_struct.h"
#include "runtime/profiler.h"
#include "tensorflow/c/experimental/pluggable_profiler/pluggable_profiler.h"

namespace tfcore::capi {
namespace {

class PluginProfiler final : public Profiler, public RefCounted {
 public:
  void Initialize(decltype(&TF_InitProfiler) initialize) {
    params_->major_version = TP_MAJOR;
    params_->minor_version = TP_MINOR;
    params_->patch_version = TP_PATCH;
    params_->profiler = &profiler_.value;
    params_->profiler_fns = &functions_.value;
    CallPlugin(initialize, &params_.value);
    params_.Accept("TF_ProfilerRegistrationParams");
    RequireMajorVersion(params_.value, TP_MAJOR, "profiler");
    profiler_.Accept("TP_Profiler");
    functions_.Accept("TP_ProfilerFns");
    is_initialized_ = true;
    RequireMember(profiler_->device_type, "TP_Profiler.device_type");
    RequireMember(functions_->start, "TP_ProfilerFns.start");
    RequireMember(functions_->stop, "TP_ProfilerFns.stop");
    RequireMember(functions_->collect_data_xspace, "TP_ProfilerFns.collect_data_xspace");
  }

  std::string name() const override { return profiler_->device_type; }

  void Start() override { CallPlugin(functions_->start, &profiler_.value); }

  std::string Stop() override {
    CallPlugin(functions_->stop, &profiler_.value);
    size_t size = 0;
    CallPlugin(functions_->collect_data_xspace, &profiler_.value, nullptr, &size);
    if (size == 0) return "";
    std::string space(size, '\0');
    CallPlugin(functions_->collect_data_xspace, &profiler_.value,
               reinterpret_cast<uint8_t*>(space.data()), &size);
    if (size < space.size()) space.resize(size);
    return space;
  }

 private:
  ~PluginProfiler() override {
    if (!is_initialized_) return;
    if (params_->destroy_profiler_fns) params_->destroy_profiler_fns(&functions_.value);
    if (params_->destroy_profiler) params_->destroy_profiler(&profiler_.value);
  }

  PluginStruct<TF_ProfilerRegistrationParams> params_{TF_PROFILER_REGISTRATION_PARAMS_STRUCT_SIZE};
  PluginStruct<TP_Profiler> profiler_{TP_PROFILER_STRUCT_SIZE};
  PluginStruct<TP_ProfilerFns> functions_{TP_PROFILER_FNS_STRUCT_SIZE};
  bool is_initialized_ = false;
};

}  // namespace

void StartProfilerPlugin(void* entry) {
  auto profiler = MakeRef<PluginProfiler>();
  profiler->Initialize(reinterpret_cast<decltype(&TF_InitProfiler)>(entry));
  Stage("profiler", profiler->name(), [profiler]() mutable { RegisterProfiler(profiler.Leak()); });
}

}  // namespace tfcore::capi
