#include "passes/placer.h"

#include <algorithm>

#include "base/logging.h"
#include "core/device_registry.h"
#include "core/kernel.h"
#include "core/variable.h"

namespace tfcore {
namespace {

bool HasKernel(const Device* device, const NodeSpec& node) {
  return KernelRegistry::Global().Find(node, device ? device->type() : "CPU") != nullptr;
}

// The most devices of the type that may be used.
int LimitOf(const PlacementRules& rules, std::string_view type, int otherwise) {
  for (const auto& [name, count] : rules.device_count) {
    if (name == type) otherwise = count;
  }
  return otherwise;
}

bool TakesHandle(const NodeSpec& node) {
  const auto is_ref = [](const ArgDef& arg) { return arg.is_ref; };
  return std::count(node.input_types.begin(), node.input_types.end(), DType::kResource) > 0 ||
         std::any_of(node.op->inputs.begin(), node.op->inputs.end(), is_ref);
}

}  // namespace

Portability PortabilityOf(const OpDef& op) {
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), op.name) != names.end();
  };
  if (is_any({"Identity", "IdentityN", "StopGradient", "PreventGradient", "Snapshot", "Reshape",
              "ExpandDims", "Squeeze", "EnsureShape"})) {
    return Portability::kAlias;
  }
  if (is_any({"Shape", "ShapeN", "Size", "Rank"})) return Portability::kShapeOnly;
  if (is_any({"VarHandleOp", "VariableV2", "Variable", "ReadVariableOp", "_Dereference",
              "AssignVariableOp", "Assign", "VariableShape", "VarIsInitializedOp",
              "IsVariableInitialized", "DestroyResourceOp", "DisableCopyOnRead"})) {
    return Portability::kVariable;
  }
  return Portability::kNone;
}

Variable* VariableOf(const Tensor& tensor) {
  const bool is_handle = tensor.dtype() == DType::kResource && tensor.size() == 1;
  return is_handle ? dynamic_cast<Variable*>(tensor.object()) : nullptr;
}

bool CanRunOn(const Device* device, const NodeSpec& node) {
  return HasKernel(device, node) || (PortabilityOf(*node.op) != Portability::kNone);
}

bool HasAcceleratorKernel(const NodeSpec& node) {
  const std::vector<Device*> devices = VisibleDevices();
  return std::any_of(devices.begin(), devices.end(),
                     [&](const Device* device) { return HasKernel(device, node); });
}

Placer::Placer(const PlacementRules& rules) : rules_(rules), devices_(VisibleDevices()) {
  std::erase_if(devices_, [&](const Device* device) {
    return device->index() >= LimitOf(rules, device->type(), INT32_MAX);
  });
}

bool Placer::has_choices() const {
  return HasAccelerators() || HasAbsences() || rules_.log_device_placement ||
         !(rules_.allow_soft_placement || rules_.allow_absent_devices);
}

std::vector<Device*> Placer::Candidates(const DeviceSpec& request) const {
  std::vector<Device*> candidates;
  if (!request.is_local()) return candidates;
  for (Device* device : devices_) {
    if (request.Allows(device->type(), device->index())) candidates.push_back(device);
  }
  // All logical CPUs are the one host.
  if (request.Allows("CPU", request.index) &&
      request.index < std::max(1, LimitOf(rules_, "CPU", 1))) {
    candidates.push_back(nullptr);
  }
  return candidates;
}

std::string Placer::DeviceNames() const {
  std::string names = kHostDeviceName;
  for (const Device* device : devices_) names += ", " + device->name();
  return names;
}

Device* Placer::Resolve(const DeviceSpec& request) const {
  const std::vector<Device*> candidates = Candidates(request);
  if (!candidates.empty()) return candidates.front();
  const std::string why = WhyAbsent(request.type);
  Fail(Code::kInvalidArgument, "there is no device ", request, "; the devices are ", DeviceNames(),
       why.empty() ? "" : ", and ", why);
}

Device* Placer::PlaceData(const DeviceSpec& request) const {
  if (!rules_.allow_soft_placement || !Candidates(request).empty()) return Resolve(request);
  WarnIfAbsent(request.type);
  return Resolve({});
}

void Placer::Log(const NodeSpec& node, const Device* device) const {
  if (!rules_.log_device_placement) return;
  const std::string where = device ? device->name() : kHostDeviceName;
  Warn(node.name.empty() ? StrCat("Executing op ", node.op->name, " in device ", where)
                         : StrCat(node.name, ": (", node.op->name, "): ", where));
}

Placement Placer::Place(const NodeSpec& node, const DeviceSpec& request, bool is_firm) const {
  const std::vector<Device*> candidates = Candidates(request);
  // As in TensorFlow, where kernels take int32 in host memory.
  const AttrValue* dtype = node.attrs.Find("dtype");
  if (request.type.empty() && PortabilityOf(*node.op) == Portability::kVariable && dtype &&
      *dtype == DType::kInt32)
    return {};
  for (Device* device : candidates) {
    if (CanRunOn(device, node)) return {device, !request.type.empty()};
  }
  if (is_firm && !rules_.allow_soft_placement && !TakesHandle(node)) {
    if (!rules_.allow_absent_devices) Resolve(request);
    TFC_REQUIRE(candidates.empty() || request.type.empty() ||
                    (request.type == "CPU" && !HasAcceleratorKernel(node)),
                "cannot run ", node.op->name, " on ", request, ", which has no kernel for it",
                " with these attributes; allow soft placement to let it run elsewhere");
  }
  WarnIfAbsent(request.type);
  for (Device* device : devices_) {
    if (CanRunOn(device, node)) return {device};
  }
  return {};
}

}  // namespace tfcore
