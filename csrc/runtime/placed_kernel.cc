#include "runtime/placed_kernel.h"

#include <algorithm>

#include "base/logging.h"
#include "core/run_environment.h"
#include "core/variable.h"

namespace tfcore {
namespace {

const char* NameOf(const Device* device) {
  return device ? device->name().c_str() : kHostDeviceName;
}

KernelPlacement ArgumentsOf(const NodeSpec& node, const KernelDef& def, Device* device) {
  const auto is_host = [&](const ArgDef& arg, DType dtype) {
    return arg.is_ref || !kPlainTypes.Has(dtype) ||
           std::count(def.host_memory.begin(), def.host_memory.end(), arg.name) > 0;
  };
  KernelPlacement arguments{device};
  for (int i = 0; i < std::ssize(node.input_types); ++i) {
    arguments.is_host_input.push_back(is_host(node.InputArg(i), node.input_types[i]));
  }
  for (int i = 0; i < std::ssize(node.output_types); ++i) {
    arguments.is_host_output.push_back(is_host(node.OutputArg(i), node.output_types[i]));
  }
  return arguments;
}

void CheckCopy(CopyPolicy policy, const Tensor& input, int index, const NodeSpec& node,
               const Device* wanted) {
  if (policy == CopyPolicy::kSilent) return;
  if (policy == CopyPolicy::kSilentForInt32 && input.dtype() == DType::kInt32) return;
  const std::string problem = StrCat("input ", index, " of ", node.op->name, " is on ",
                                     NameOf(input.device()), ", but is needed on ", NameOf(wanted));
  if (policy == CopyPolicy::kWarn) return Warn(problem + ", so it is copied");
  Fail(Code::kInvalidArgument, "tensors on conflicting devices: ", problem,
       "; copy it with tf.identity under tf.device, or set the device policy to 'silent'");
}

}  // namespace

PlacedKernel::PlacedKernel(const NodeSpec& node, std::vector<Tensor> constants, Placement placement)
    : node_(node),
      constants_(std::move(constants)),
      placement_(placement),
      portability_(PortabilityOf(*node.op)) {
  BuildFor(placement.device);
}

PlacedKernel::~PlacedKernel() = default;

const PlacedKernel::Build& PlacedKernel::BuildFor(Device* device) {
  Lock lock(mutex_);
  for (const Build& build : builds_) {
    if (build.device == device) return build;
  }
  const KernelRegistry& registry = KernelRegistry::Global();
  const KernelDef* def = device ? registry.Find(node_, device->type()) : nullptr;
  Build build{.device = device, .is_portable = !def && portability_ != Portability::kNone};
  KernelSetup setup(node_, constants_, build.is_portable ? nullptr : device);
  build.kernel = registry.Create(setup);
  if (def) {
    build.arguments = ArgumentsOf(node_, *def, device);
    for (int i = 0; i < std::ssize(constants_); ++i) {
      build.constants.push_back(CopyTo(build.arguments.OfInput(i), constants_[i]));
    }
  }
  return builds_.emplace_back(std::move(build));
}

// A variable never moves, so ops come to it. One that cannot runs on the host, with copies.
Device* PlacedKernel::FollowVariables(const KernelContext& ctx, Device* device) const {
  if (portability_ == Portability::kAlias) return device;
  std::optional<Device*> home;
  for (int i = 0; i < ctx.num_inputs(); ++i) {
    const Variable* variable = VariableOf(ctx.input(i));
    if (!variable) continue;
    if (home && *home != variable->device()) return nullptr;
    home = variable->device();
  }
  if (!home || *home == device) return device;
  return CanRunOn(*home, node_) ? *home : nullptr;
}

Device* PlacedKernel::DeviceForInput(const Build& build, const Tensor& input, int index,
                                     bool is_requested) const {
  if (!kPlainTypes.Has(input.dtype())) return nullptr;
  if (!build.is_portable) return build.device ? build.arguments.OfInput(index) : nullptr;
  if (portability_ != Portability::kAlias) return input.device();
  if (index > 0 && node_.op->name != "IdentityN") return nullptr;
  return is_requested ? build.device : input.device();
}

void PlacedKernel::Compute(KernelContext& ctx) { ComputeAt(ctx, placement_, CopyPolicy::kSilent); }

Device* PlacedKernel::ComputeAt(KernelContext& ctx, Placement placement, CopyPolicy policy) {
  const Build& build = BuildFor(FollowVariables(ctx, placement.device));
  // Copying is what an identity on a named device is for.
  if (portability_ == Portability::kAlias) policy = CopyPolicy::kSilent;

  const int count = ctx.num_inputs();
  std::vector<Tensor> inputs(count);
  std::vector<Tensor*> pointers(count);
  for (int i = 0; i < count; ++i) {
    pointers[i] = &inputs[i];
    if (!build.constants.empty() && build.constants[i].valid()) {
      inputs[i] = build.constants[i];
      continue;
    }
    inputs[i] = ctx.TakeInput(i);
    Device* wanted = DeviceForInput(build, inputs[i], i, placement.is_requested);
    if (inputs[i].device() == wanted) continue;
    CheckCopy(policy, inputs[i], i, node_, wanted);
    inputs[i] = CopyTo(wanted, inputs[i]);
  }

  // These inputs are all our own references, so one that is exclusive is free to be reused.
  RunEnvironment environment(&ctx.environment());
  Tensor* outputs = ctx.num_outputs() > 0 ? &ctx.output(0) : nullptr;
  KernelContext inner(node_, pointers.data(), outputs, ctx.resources(), ~uint64_t{0}, &environment);
  std::optional<DeviceWork> in_progress;
  if (build.arguments.device) {
    environment.placement = &build.arguments;
    in_progress.emplace(*build.device);
  }
  build.kernel->Compute(inner);
  if (portability_ == Portability::kVariable && count == 0) {
    if (Variable* variable = VariableOf(outputs[0])) variable->Settle(build.device);
  }
  return build.device;
}

}  // namespace tfcore
