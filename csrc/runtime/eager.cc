#include "runtime/eager.h"

#include "core/device_registry.h"
#include "core/run_environment.h"
#include "runtime/metrics.h"
#include "runtime/profiler.h"

namespace tfcore {

ResourceManager& EagerResources() {
  static auto* resources = new ResourceManager;
  return *resources;
}

PreparedOp::PreparedOp(const OpDef& op, AttrMap attrs, ResourceManager& resources)
    : node_(op, std::move(attrs)), resources_(Ref<ResourceManager>::Share(&resources)) {
  RuntimeMetrics::Get().eager_kernels.Increment();
  if (HasAccelerators()) {
    placement_.Prepare(node_);
    return;
  }
  KernelSetup setup(node_);
  kernel_ = KernelRegistry::Global().Create(setup);
}

void PreparedOp::Run(std::span<const Tensor* const> inputs, Tensor* outputs,
                     RunEnvironment* outer) const {
  const std::string& op = node_.op->name;
  TFC_REQUIRE(inputs.size() == node_.input_types.size(), op, " takes ", node_.input_types.size(),
              " inputs, but got ", inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i]->dtype() == node_.input_types[i]) continue;
    const ArgDef& arg = node_.InputArg(static_cast<int>(i));
    TFC_REQUIRE(arg.is_ref && inputs[i]->dtype() == DType::kResource, "input '", arg.name, "' of ",
                op, " must be ", node_.input_types[i], ", but is ", inputs[i]->dtype());
  }
  RuntimeMetrics::Get().eager_ops.Increment();
  RunEnvironment own_step;
  // No input is marked as expiring, so the kernel changes none of them.
  KernelContext ctx(node_, const_cast<Tensor* const*>(inputs.data()), outputs, *resources_, 0,
                    outer ? outer : &own_step);
  try {
    if (DefaultsNeedPlacement() || IsTracingOps()) [[unlikely]]
      return placement_.Compute(ctx, kernel_.get());
    kernel_->Compute(ctx);
  } catch (...) {
    const Error error = CurrentError();
    Fail(error.code(), error.message(), " [Op:", op, "]");
  }
}

std::vector<Tensor> PreparedOp::Run(std::span<const Tensor> inputs, RunEnvironment* outer) const {
  std::vector<const Tensor*> pointers;
  pointers.reserve(inputs.size());
  for (const Tensor& input : inputs) pointers.push_back(&input);
  std::vector<Tensor> outputs(node_.output_types.size());
  Run(pointers, outputs.data(), outer);
  return outputs;
}

}  // namespace tfcore
