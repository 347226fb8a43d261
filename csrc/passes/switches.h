// What users may say about how their computations are rewritten and placed.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tfcore {

// Which rewrites may run. The names are those of the closest passes in TensorFlow's RewriterConfig.
struct PassSwitches {
  bool any = true;               // false under `disable_meta_optimizer`
  bool constant_folding = true;  // covers freezing variables, too
  bool common_subgraph_elimination = true;
  bool arithmetic_optimization = true;
  bool loop_optimization = true;  // resolving control flow on constants
  bool remapping = true;          // fusing ops
  bool shape_optimization = true;
  bool layout_optimizer = true;
  bool clustering = true;  // the fuser, which TensorFlow's `global_jit_level` switches
};

// What `jit_compile` says about the ops of a function. It overrules the switches of the fuser.
enum class Jit : uint8_t { kDefault, kOn, kOff };

struct PlacementRules {
  // Whether a node may run elsewhere if the device that it asks for is absent or lacks a kernel.
  bool allow_soft_placement = true;
  // Whether it may, in any case, if the device is absent.
  bool allow_absent_devices = false;
  bool log_device_placement = false;
  // The most devices of a type to use, for the types that have a limit.
  std::vector<std::pair<std::string, int>> device_count;
};

}  // namespace tfcore
