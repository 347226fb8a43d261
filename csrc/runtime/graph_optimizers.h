// Graph optimizers that plugins supply. They see a computation before our own passes do.
#pragma once

#include <map>

#include "passes/lower.h"
#include "runtime/options.h"

namespace tfcore {

struct OptimizerItem {
  std::string graph_def;
  // A function's `_Retval` nodes, or a session's tensors ("y:0") and then its targets.
  std::vector<std::string> fetches;
  std::vector<std::string> nodes_to_preserve;  // sorted
  std::vector<std::string> fed_tensors;        // a session's; a function has `_Arg` nodes instead
};

class GraphOptimizer {
 public:
  virtual ~GraphOptimizer();
  // Returns a GraphDef. Throwing kAborted says that there is nothing to change.
  virtual std::string Optimize(const OptimizerItem& item) const = 0;

  // It sees the graphs that have a node on a device of this type.
  std::string device_type;
  // Our passes that it turns off for those graphs.
  PassSwitches passes;
};

// Takes the optimizer over for good.
void RegisterGraphOptimizer(const GraphOptimizer* optimizer);

// Applies the registered optimizers to one computation and the functions that it calls, to each
// only once. Not safe for concurrent use.
class PluginRewriter final : public LoweringContext {
 public:
  explicit PluginRewriter(Ref<const CompileOptions> options);

  // The caller holds the graph's mutex. An optimizer that fails costs a warning, and is left out.
  const Subgraph& RewriteMain(const Subgraph& subgraph, std::span<const Tensor> bound,
                              const DeviceSpec& scope);
  Subgraph Instantiate(const Ref<FunctionLibrary>& library, const FunctionName& function,
                       const DeviceSpec& scope) override;

  // The user's switches, less what the optimizers that have run turn off.
  const PassSwitches& passes() const { return passes_; }
  const CompileOptions& options() const { return *options_; }
  const Placer& placer() const override { return placer_; }

 private:
  Subgraph Rewrite(Subgraph subgraph, std::span<const Tensor> bound, const DeviceSpec& scope);

  const Ref<const CompileOptions> options_;
  const Placer placer_;
  PassSwitches passes_;
  std::vector<const GraphOptimizer*> optimizers_;
  Subgraph main_;
  std::map<std::pair<const FunctionLibrary*, std::string>, Subgraph> functions_;
};

}  // namespace tfcore
