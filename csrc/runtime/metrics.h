#pragma once

#include "base/metrics.h"

namespace tfcore {

// What the runtime counts of its own work. docs/monitoring.md lists these.
struct RuntimeMetrics {
  static const RuntimeMetrics& Get();

  MetricCell& eager_ops = RuntimeCounter("/tfcore/eager/ops", "Ops run eagerly.");
  MetricCell& eager_kernels =
      RuntimeCounter("/tfcore/eager/kernels", "Kernels built for eager ops.");
  MetricCell& program_runs =
      RuntimeCounter("/tfcore/programs/runs", "Runs of sessions and calls of functions.");
  MetricCell& compile_time =
      RuntimeSampler("/tfcore/programs/compile_microseconds",
                     "Time taken to optimise and compile a session's run or a function.");
};

}  // namespace tfcore
