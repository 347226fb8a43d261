// How computations are optimised and placed: the parts of a ConfigProto that tfcore acts on.
#pragma once

#include <string_view>

#include "base/ref.h"
#include "passes/switches.h"

namespace tfcore {

struct CompileOptions : RefCounted, PlacementRules {
  PassSwitches passes;
  bool use_plugin_optimizers = true;
  // A graph with fewer nodes is not optimised.
  int min_graph_nodes = 4;
  // Whether a plugin's failure fails the run. If not, it costs a warning.
  bool fail_on_optimizer_errors = false;

  // What these were made from.
  std::string config_proto;
};

// Throws kDataLoss on malformed bytes.
Ref<CompileOptions> OptionsFromConfig(std::string_view config_proto);

// For callables that are given no options. One that exists is compiled again after a change.
Ref<const CompileOptions> DefaultOptions();
void SetDefaultOptions(Ref<const CompileOptions> options);
// False if, under those, all runs on the host and nothing need be checked or logged about that.
bool DefaultsNeedPlacement();

}  // namespace tfcore
