// Telling, without running anything, what a computation needs and what of that this build lacks.
#pragma once

#include "graph/graph.h"

namespace tfcore {

struct MissingOp {
  std::string op;
  std::string reason;    // a clause: "no kernel takes T=complex64"
  std::string provider;  // the package that defines the op, where we know it
  std::string node;      // the first one affected
  int count = 0;         // of nodes
};

// Collects over any number of entry points, following calls and control flow into functions.
class Requirements {
 public:
  // What the fetches and targets need, given the feeds. The caller holds the graph's mutex.
  void AddGraph(Graph& graph, const std::vector<Output>& feeds, const std::vector<Output>& fetches,
                const std::vector<Node*>& targets);
  void AddFunction(const Ref<FunctionLibrary>& library, std::string_view name);

  // Every op needed, sorted, whether we have it or not.
  std::vector<std::string> ops() const { return ops_; }
  // One entry for each op and reason, sorted by op.
  const std::vector<MissingOp>& missing() const { return missing_; }
  // Throws kNotFound, listing everything that is missing, if anything is.
  void ThrowIfMissing() const;

 private:
  void AddNode(const Node& node, const Ref<FunctionLibrary>& library, int depth);
  void AddFunction(const Ref<FunctionLibrary>& library, const FunctionName& function, int depth);

  std::vector<std::string> ops_;
  std::vector<MissingOp> missing_;
  std::vector<std::string> visited_functions_;
};

// Ops whose kernels the optimiser and executor may bring in for a model that has these ops.
std::vector<std::string> OpsAddedByRewrites(const std::vector<std::string>& ops);

}  // namespace tfcore
