// Where the ops and functions that a thread runs should go.
#pragma once

#include <optional>

#include "core/device_spec.h"
#include "core/tensor.h"
#include "runtime/options.h"

namespace tfcore {

// What an eager op does about an input that is on another device. The values are those of
// TFE_ContextDevicePlacementPolicy.
enum class CopyPolicy : uint8_t { kExplicit, kWarn, kSilent, kSilentForInt32 };

struct ThreadPlacement {
  DeviceSpec device;
  // For eager ops. Without these, the process's defaults hold.
  Ref<const CompileOptions> options;
  std::optional<CopyPolicy> copy_policy;
};

ThreadPlacement& CurrentPlacement();

// Replaces the thread's placement while it lives.
class DeviceScope {
 public:
  explicit DeviceScope(ThreadPlacement placement)
      : outer_(std::exchange(CurrentPlacement(), std::move(placement))) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() { CurrentPlacement() = std::move(outer_); }

 private:
  ThreadPlacement outer_;
};

// Where a new constant or variable belongs: where the thread's ops would run. Without a request for
// a device, int32 stays on the host, where shapes and axes are wanted.
Device* DeviceForNew(DType dtype);
// For a constant that an op makes of a plain number or array. It is copied only if the op needs
// that, except under a policy that would object to such a copy.
Tensor PlaceOperand(Tensor operand);

CopyPolicy CurrentCopyPolicy();
void SetDefaultCopyPolicy(CopyPolicy policy);

}  // namespace tfcore
