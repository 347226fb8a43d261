#include "runtime/eager_placement.h"

#include "core/device_registry.h"
#include "runtime/profiler.h"

namespace tfcore {

EagerPlacement::Choice EagerPlacement::Current(const NodeSpec& node) {
  const ThreadPlacement& thread = CurrentPlacement();
  const uint64_t version = SettingsVersion();
  Ref<const CompileOptions> options = thread.options ? thread.options : DefaultOptions();
  Lock lock(mutex_);
  if (choice_.options.get() == options.get() && settings_version_ == version &&
      request_ == thread.device) {
    return choice_;
  }
  const Placement placement = Placer(*options).Place(node, thread.device);
  if (!kernel_ && HasAccelerators())
    kernel_ = MakeRef<PlacedKernel>(node, std::vector<Tensor>(), placement);
  request_ = thread.device;
  settings_version_ = version;
  return choice_ = {placement, std::move(options), kernel_.get()};
}

void EagerPlacement::Compute(KernelContext& ctx, Kernel* host_kernel) {
  const NodeSpec& node = ctx.node();
  const Choice choice = Current(node);
  std::optional<OpSpan> span;
  if (IsTracingOps()) span.emplace(node.name, node.op->name);
  const Device* device = nullptr;
  if (choice.kernel) {
    device = choice.kernel->ComputeAt(ctx, choice.placement, CurrentCopyPolicy());
  } else {
    host_kernel->Compute(ctx);
  }
  if (choice.options->log_device_placement) Placer(*choice.options).Log(node, device);
}

}  // namespace tfcore
