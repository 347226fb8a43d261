#pragma once

#include <list>

#include "base/mutex.h"
#include "core/kernel.h"
#include "passes/placer.h"
#include "runtime/device_scope.h"

namespace tfcore {

// A node's kernels for all devices, each built when first needed. It brings the inputs to where
// the kernel wants them. Only a process that has accelerators uses it.
class PlacedKernel final : public Kernel {
 public:
  // `constants` are as for KernelSetup, and are copied to a device only once. `placement` is for
  // Compute; its kernel is built at once.
  PlacedKernel(const NodeSpec& node, std::vector<Tensor> constants, Placement placement);

  void Compute(KernelContext& ctx) override;
  // Returns the device that it ran on, which is that of its variables if it has any.
  Device* ComputeAt(KernelContext& ctx, Placement placement, CopyPolicy policy);

 private:
  struct Build {
    Device* device = nullptr;
    Ref<Kernel> kernel;
    bool is_portable = false;  // the kernel is the host's, and reads no element on the device
    KernelPlacement arguments;
    std::vector<Tensor> constants;  // empty, or valid for the inputs that are fixed
  };

  ~PlacedKernel() override;
  const Build& BuildFor(Device* device);
  Device* FollowVariables(const KernelContext& ctx, Device* device) const;
  Device* DeviceForInput(const Build& build, const Tensor& input, int index,
                         bool is_requested) const;

  const NodeSpec& node_;
  const std::vector<Tensor> constants_;
  const Placement placement_;
  const Portability portability_;
  Mutex mutex_;
  std::list<Build> builds_;
};

}  // namespace tfcore
