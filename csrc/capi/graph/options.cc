// Options of sessions and runs, and the XLA switches.
#include <charconv>

#include "base/logging.h"
#include "base/platform/platform.h"
#include "base/thread_pool.h"
#include "capi/graph/run_options.h"
#include "capi/graph/types.h"
#include "core/device.h"
#include "core/jit_options.h"
#include "graph/import.h"
#include "proto/wire.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/env.h"

using namespace tfcore;
using namespace tfcore::capi;
using proto::Writer;

namespace {

enum ConfigField : uint8_t {
  kDeviceCount = 1,
  kIntraOpThreads = 2,
  kInterOpThreads = 5,
  kGpuOptions = 6,
  kGraphOptions = 10,
  kOperationTimeout = 11,
};
enum RunOptionsField : uint8_t { kTraceLevel = 1, kTimeout = 2, kOutputPartitionGraphs = 5 };
enum RunMetadataField : uint8_t { kStepStats = 1, kPartitionGraphs = 3 };

// Appended to a ConfigProto, this replaces its graph_options.optimizer_options.global_jit_level.
std::string SwitchJit(bool enable) {
  constexpr int kOff = -1, kOn = 1;
  if (enable) {
    ChangeJitOptions([](JitOptions& options) {
      options.on_cpu = true;
      options.min_cluster_size = 1;
    });
  }
  const std::string optimizer = Writer().Int(5, enable ? kOn : kOff).Take();
  return Writer().Bytes(kGraphOptions, Writer().Bytes(3, optimizer).bytes()).Take();
}

bool ParseLevel(std::string_view text, int& level) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), level);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

namespace tfcore::capi {

void ApplyThreadCount(std::string_view config) {
  static std::atomic<bool> is_first = true;
  const auto count = static_cast<int>(proto::FindInt(config, kIntraOpThreads));
  if (is_first.exchange(false) && count > 0) SetNumThreads(count);
}

RunOptions::RunOptions(const TF_Buffer* run_options, std::string_view config) {
  int64_t timeout_ms = 0;
  try {
    const std::string_view bytes = run_options ? BytesOf(run_options) : "";
    timeout_ms = proto::FindInt(bytes, kTimeout);
    wants_graph_ = proto::FindInt(bytes, kOutputPartitionGraphs) != 0;
    if (proto::FindInt(bytes, kTraceLevel) != 0) start_micros_ = TF_NowMicros();
  } catch (const Error& error) {
    Fail(Code::kInvalidArgument, "the bytes are not a serialized RunOptions: ", error.message());
  }
  if (timeout_ms <= 0) timeout_ms = proto::FindInt(config, kOperationTimeout);
  if (timeout_ms > 0)
    deadline_ = platform::MonotonicSeconds() + static_cast<double>(timeout_ms) / 1e3;
}

std::string RunOptions::Metadata(const Subgraph& subgraph) const {
  Writer metadata;
  if (start_micros_ != 0) {  // One NodeExecStats, since nodes are fused and folded beyond telling.
    const auto micros = static_cast<int64_t>(TF_NowMicros() - start_micros_);
    Writer run;
    run.Bytes(1, "_run").Int(2, static_cast<int64_t>(start_micros_)).Int(4, micros).Int(5, micros);
    const std::string device = Writer().Bytes(1, kHostDeviceName).Bytes(2, run.bytes()).Take();
    metadata.Bytes(kStepStats, Writer().Bytes(1, device).bytes());
  }
  if (wants_graph_) {
    const Lock lock(subgraph.graph->mutex());
    GraphDef def{.producer = subgraph.graph->producer};
    for (const Node* node : Prune(subgraph)) def.nodes.push_back(ExportNode(*node));
    metadata.Bytes(kPartitionGraphs, EncodeGraphDef(def));
  }
  return metadata.Take();
}

}  // namespace tfcore::capi

TF_SessionOptions* TF_NewSessionOptions() { return new TF_SessionOptions; }

void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

void TF_SetTarget(TF_SessionOptions* options, const char* target) {
  if (options) options->target = Text(target);
}

void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t proto_len,
                  TF_Status* status) {
  Guard(status, [&] {
    RequireMessage("ConfigProto", BytesOf(proto, proto_len));
    Deref(options).config = BytesOf(proto, proto_len);
  });
}

TF_Buffer* TF_CreateConfig(unsigned char enable_xla_compilation,
                           unsigned char gpu_memory_allow_growth, unsigned int num_cpu_devices) {
  Writer config;
  config.Bytes(kDeviceCount, Writer().Bytes(1, "CPU").Int(2, num_cpu_devices).bytes())
      .Int(kInterOpThreads, 1)
      .Bytes(kGpuOptions, Writer().IntIfSet(4, gpu_memory_allow_growth != 0).bytes())
      .Raw(SwitchJit(enable_xla_compilation));
  return NewBuffer(config.bytes());
}

TF_Buffer* TF_CreateRunOptions(unsigned char enable_full_trace) {
  constexpr int kFullTrace = 3;
  return NewBuffer(Writer().IntIfSet(kTraceLevel, enable_full_trace ? kFullTrace : 0).bytes());
}

void TF_EnableXLACompilation(TF_SessionOptions* options, unsigned char enable) {
  if (options) options->config += SwitchJit(enable);
}

unsigned char TF_SetXlaEnableLazyCompilation(unsigned char enable) {
  return ChangeJitOptions([&](JitOptions& options) { options.is_lazy = enable; }).is_lazy;
}

unsigned char TF_SetTfXlaCpuGlobalJit(unsigned char enable) {
  return ChangeJitOptions([&](JitOptions& options) { options.on_cpu = enable; }).on_cpu;
}

void TF_SetXlaAutoJitMode(const char* mode) {
  constexpr std::string_view kOneGpu = "single-gpu(";
  std::string_view text = Text(mode);
  const bool is_for_one_gpu = text.starts_with(kOneGpu) && text.ends_with(')');
  if (is_for_one_gpu) text = text.substr(kOneGpu.size(), text.size() - kOneGpu.size() - 1);
  int level = 1;
  if (Text(mode) != "fusible" && !ParseLevel(text, level)) {
    return Warn(StrCat("TF_SetXlaAutoJitMode did nothing: '", Text(mode),
                       "' is not a level, 'fusible' or 'single-gpu(LEVEL)'"));
  }
  ChangeJitOptions([&](JitOptions& options) {
    options.auto_level_on_one_gpu = level;
    if (!is_for_one_gpu) options.auto_level = level;
  });
}

unsigned char TF_GetXlaAutoJitEnabled() {
  const JitOptions options = GetJitOptions();
  return options.auto_level > 0 || options.auto_level_on_one_gpu > 0;
}

void TF_SetXlaMinClusterSize(int size) {
  ChangeJitOptions([&](JitOptions& options) { options.min_cluster_size = size; });
}

unsigned char TF_GetXlaConstantFoldingDisabled() { return !GetJitOptions().folds_constants; }

void TF_SetXlaConstantFoldingDisabled(unsigned char disabled) {
  ChangeJitOptions([&](JitOptions& options) { options.folds_constants = !disabled; });
}
