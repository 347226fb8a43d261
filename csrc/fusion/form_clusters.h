#pragma once

#include "passes/program.h"

namespace tfcore::fusion {

struct ClusterOptions {
  bool is_on = true;            // for the steps that `jit_compile` says nothing about
  int min_size = 2;             // in ops
  bool folds_constants = true;  // whether arithmetic on shapes is taken in
};

// Replaces groups of steps, here and in nested regions, by kCluster steps. See fusion/cluster.h.
void FormClusters(Region& region, const ClusterOptions& options);

}  // namespace tfcore::fusion
