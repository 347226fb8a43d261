#pragma once

#include "runtime/placed_kernel.h"

namespace tfcore {

// Runs an eager op where its thread's placement says. Safe to use from many threads.
class EagerPlacement {
 public:
  // Builds the kernel that the calling thread would use now, so that its errors come early.
  void Prepare(const NodeSpec& node) { Current(node); }
  // `host_kernel` is the op's, if it was made before there were accelerators.
  void Compute(KernelContext& ctx, Kernel* host_kernel);

 private:
  struct Choice {
    Placement placement;
    Ref<const CompileOptions> options;
    PlacedKernel* kernel = nullptr;
  };
  Choice Current(const NodeSpec& node);

  Mutex mutex_;
  Ref<PlacedKernel> kernel_;
  // The last choice, and what it was made for.
  Choice choice_;
  DeviceSpec request_;
  uint64_t settings_version_ = 0;
};

}  // namespace tfcore
