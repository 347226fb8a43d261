#pragma once

namespace tfcore {

// Which rewrites may run. The names are those of the closest passes in TensorFlow's RewriterConfig.
struct PassSwitches {
  bool any = true;               // false under `disable_meta_optimizer`
  bool constant_folding = true;  // covers freezing variables, too
  bool common_subgraph_elimination = true;
  bool arithmetic_optimization = true;
  bool loop_optimization = true;  // resolving control flow on constants
  bool remapping = true;          // fusing ops
};

}  // namespace tfcore
