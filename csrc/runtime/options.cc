#include "runtime/options.h"

#include "base/mutex.h"
#include "core/device_registry.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

// Messages may repeat in the wire format, and then they merge.
std::string Merged(std::string_view message, uint32_t number) {
  std::string merged;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.number == number) merged += field.as_bytes();
  }
  return merged;
}

void ReadRewriterConfig(std::string_view config, CompileOptions& options) {
  const auto is_not_off = [&](uint32_t toggle) {
    constexpr int kOff = 2;
    return proto::FindInt(config, toggle) != kOff;
  };
  options.passes = {.any = proto::FindInt(config, 19) == 0,
                    .constant_folding = is_not_off(3),
                    .common_subgraph_elimination = is_not_off(24),
                    .arithmetic_optimization = is_not_off(7),
                    .loop_optimization = is_not_off(9),
                    .remapping = is_not_off(14),
                    .shape_optimization = is_not_off(13),
                    .layout_optimizer = is_not_off(1)};
  options.use_plugin_optimizers = is_not_off(28);
  options.fail_on_optimizer_errors = proto::FindInt(config, 21) != 0;
  if (const auto nodes = static_cast<int>(proto::FindInt(config, 17)); nodes != 0) {
    options.min_graph_nodes = nodes;
  }
}

Mutex defaults_mutex;
std::atomic<bool> defaults_watch_placement{false};

Ref<const CompileOptions>& Defaults() {
  static auto* const options = new Ref<const CompileOptions>(MakeRef<CompileOptions>());
  return *options;
}

}  // namespace

Ref<CompileOptions> OptionsFromConfig(std::string_view config_proto) {
  auto options = MakeRef<CompileOptions>();
  options->config_proto = config_proto;
  ReadRewriterConfig(Merged(Merged(config_proto, 10), 10), *options);
  const std::string optimizer_options = Merged(Merged(config_proto, 10), 3);
  options->passes.clustering = static_cast<int>(proto::FindInt(optimizer_options, 5)) >= 0;
  options->allow_soft_placement = proto::FindInt(config_proto, 7) != 0;
  options->log_device_placement = proto::FindInt(config_proto, 8) != 0;
  for (const proto::Field& field : proto::Fields(config_proto)) {
    if (field.number != 1) continue;
    options->device_count.emplace_back(proto::FindBytes(field.as_bytes(), 1),
                                       static_cast<int>(proto::FindInt(field.as_bytes(), 2)));
  }
  return options;
}

Ref<const CompileOptions> DefaultOptions() {
  Lock lock(defaults_mutex);
  return Defaults();
}

void SetDefaultOptions(Ref<const CompileOptions> options) {
  Lock lock(defaults_mutex);
  defaults_watch_placement = !options->allow_soft_placement || options->log_device_placement;
  Defaults() = std::move(options);
  NoteSettingsChange();
}

bool DefaultsNeedPlacement() {
  return HasAccelerators() || defaults_watch_placement.load(std::memory_order_relaxed);
}

}  // namespace tfcore
