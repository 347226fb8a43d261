// How computations are optimised and placed: the parts of a ConfigProto that tfcore acts on.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/ref.h"
#include "passes/pass_switches.h"

namespace tfcore {

struct CompileOptions : RefCounted {
  PassSwitches passes;
  bool use_plugin_optimizers = true;
  // Plugins are not shown a graph with fewer nodes.
  int min_graph_nodes = 4;
  // Whether a plugin's failure fails the run. If not, it costs a warning.
  bool fail_on_optimizer_errors = false;

  // Whether a node may run elsewhere if the device that it asks for is absent or lacks a kernel.
  bool allow_soft_placement = true;
  bool log_device_placement = false;
  // The most devices of a type to use, for the types that have a limit.
  std::vector<std::pair<std::string, int>> device_count;
  // What these were made from.
  std::string config_proto;
};

// Throws kDataLoss on malformed bytes.
Ref<const CompileOptions> OptionsFromConfig(std::string_view config_proto);

// For callables that are given no options. One that exists is compiled again after a change.
Ref<const CompileOptions> DefaultOptions();
void SetDefaultOptions(Ref<const CompileOptions> options);

}  // namespace tfcore
