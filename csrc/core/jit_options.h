// The process's options for fusing clusters of ops, which TensorFlow's XLA switches set.
#pragma once

#include "base/function_ref.h"

namespace tfcore {

struct JitOptions {
  // For graphs that did not ask: -1 is off, 0 leaves it to their ConfigProto, 1 and 2 are on.
  int auto_level = 0;
  int auto_level_on_one_gpu = 0;
  bool on_cpu = false;  // only reported: our clusters are all on the CPU
  bool is_lazy = true;  // whether a cluster that has met many shapes runs small new ones unfused
  int min_cluster_size = 2;
  bool folds_constants = true;
};

JitOptions GetJitOptions();
// Returns the options as they were before. Programs are compiled again.
JitOptions ChangeJitOptions(FunctionRef<void(JitOptions&)> change);

}  // namespace tfcore
