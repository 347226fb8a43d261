#pragma once

#include "graph/subgraph.h"
#include "passes/program.h"

namespace tfcore {

// What Lower leaves to its caller.
class LoweringContext {
 public:
  // The body to use for a function that is called under a request for a device.
  virtual Subgraph Instantiate(const Ref<FunctionLibrary>& library, const FunctionName& function,
                               const DeviceSpec& scope) = 0;
  virtual const Placer& placer() const = 0;

 protected:
  ~LoweringContext() = default;
};

// Turns a subgraph into steps: prunes and orders it, inlines calls, gives V2 control flow its
// regions, reads reference variables where their values are wanted, and places each kernel.
// `bound` are values for the last feeds, which become constants instead of parameters. `scope`
// completes the nodes' requests for devices.
Region Lower(const Subgraph& subgraph, const std::vector<Tensor>& bound, const DeviceSpec& scope,
             LoweringContext& context);

// Whether Lower itself deals with the op, so that it needs no kernel in a graph.
bool IsStructuralOp(std::string_view op);

}  // namespace tfcore
