// Running one op at a time.
#pragma once

#include "core/kernel.h"
#include "core/resources.h"
#include "runtime/eager_placement.h"

namespace tfcore {

// The named resources of eager ops.
ResourceManager& EagerResources();

// An op with its attributes settled and its kernel built. Front ends cache these, so that a call
// looks nothing up. Safe to run from many threads.
class PreparedOp : public RefCounted {
 public:
  // Throws kInvalidArgument on attributes that do not fit the schema, kNotFound if no kernel does.
  PreparedOp(const OpDef& op, AttrMap attrs, ResourceManager& resources = EagerResources());

  const NodeSpec& node() const { return node_; }
  // Checks the number and dtypes of the inputs. `outputs` has room for node().output_types.
  // `outer` supplies the step, cancellation and library functions.
  void Run(std::span<const Tensor* const> inputs, Tensor* outputs,
           RunEnvironment* outer = nullptr) const;
  std::vector<Tensor> Run(std::span<const Tensor> inputs, RunEnvironment* outer = nullptr) const;

 private:
  NodeSpec node_;
  Ref<ResourceManager> resources_;
  Ref<Kernel> kernel_;  // null if there were accelerators from the start
  mutable EagerPlacement placement_;
};

}  // namespace tfcore
