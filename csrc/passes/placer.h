// Choosing the device that runs a node.
#pragma once

#include "core/device.h"
#include "core/device_spec.h"
#include "core/op_def.h"
#include "passes/switches.h"

namespace tfcore {

class Variable;

// How an op that computes nothing runs on any device, with the host's kernel.
enum class Portability : uint8_t {
  kNone,
  kAlias,      // gives its first input (for IdentityN, all) another shape, or none
  kShapeOnly,  // looks at no element
  kVariable,   // makes, reads or replaces a variable's value
};
Portability PortabilityOf(const OpDef& op);

struct Placement {
  bool operator==(const Placement&) const = default;

  Device* device = nullptr;
  // Whether the program asked for this device. If not, an op that computes nothing moves nothing.
  bool is_requested = false;
};

class Placer {
 public:
  explicit Placer(const PlacementRules& rules);

  // False if every node runs on the host, whatever it asks for, and nobody wants to be told.
  bool has_choices() const;
  // The first device that the request allows and that has a kernel for the node, accelerators
  // before the host. Failing that, any such device if the rules allow it or the request is not
  // firm; otherwise this throws kInvalidArgument. A node that turns out to use a variable goes to
  // that variable instead.
  Placement Place(const NodeSpec& node, const DeviceSpec& request, bool is_firm = true) const;
  // The same for a tensor, which any device can hold.
  Device* PlaceData(const DeviceSpec& request) const;
  // The device that a name stands for, with no fallback. Throws kInvalidArgument if there is none.
  Device* Resolve(const DeviceSpec& request) const;
  // Says where the node runs, if the rules ask for that.
  void Log(const NodeSpec& node, const Device* device) const;
  // The accelerators that the rules leave.
  const std::vector<Device*>& devices() const { return devices_; }

 private:
  // Those that the request allows, with null for the host.
  std::vector<Device*> Candidates(const DeviceSpec& request) const;
  std::string DeviceNames() const;

  const PlacementRules& rules_;
  std::vector<Device*> devices_;
};

// The variable that a handle stands for, or null.
Variable* VariableOf(const Tensor& tensor);

// Whether the node has a kernel there, or needs none of the device's own.
bool CanRunOn(const Device* device, const NodeSpec& node);
// Whether it has a kernel on any visible accelerator.
bool HasAcceleratorKernel(const NodeSpec& node);

}  // namespace tfcore
