#include "runtime/device_scope.h"

#include "core/device_registry.h"
#include "passes/placer.h"

namespace tfcore {
namespace {

std::atomic<CopyPolicy> default_policy{CopyPolicy::kSilent};

}  // namespace

ThreadPlacement& CurrentPlacement() {
  thread_local ThreadPlacement placement;
  return placement;
}

Device* DeviceForNew(DType dtype) {
  if (!HasAccelerators()) return nullptr;
  const ThreadPlacement& thread = CurrentPlacement();
  if (dtype == DType::kInt32 && thread.device.type.empty()) return nullptr;
  const Ref<const CompileOptions> options = thread.options ? thread.options : DefaultOptions();
  return Placer(*options).PlaceData(thread.device);
}

Tensor PlaceOperand(Tensor operand) {
  if (!HasAccelerators() || CurrentCopyPolicy() == CopyPolicy::kSilent) [[likely]]
    return operand;
  return operand.dtype() == DType::kInt32 ? operand
                                          : CopyTo(DeviceForNew(operand.dtype()), operand);
}

CopyPolicy CurrentCopyPolicy() { return CurrentPlacement().copy_policy.value_or(default_policy); }

void SetDefaultCopyPolicy(CopyPolicy policy) { default_policy = policy; }

}  // namespace tfcore
