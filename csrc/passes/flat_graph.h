// A subgraph as graph optimizer plugins see it, and the way back.
#pragma once

#include <map>

#include "graph/subgraph.h"
#include "passes/placer.h"

namespace tfcore {

// The nodes that are needed, with calls inlined and each node's device named in full. A function's
// parameters and results are `_Arg` and `_Retval` nodes.
struct FlatGraph {
  GraphDef def;
  std::vector<std::string> feeds, fetches;  // tensors
  std::vector<std::string> targets;         // nodes
  bool is_function = false;
  // By node: the device that it was given, and what it had asked for.
  std::map<std::string, std::pair<std::string, std::string>> devices;
};

// The caller holds the graph's mutex. `bound` and `scope` are as for Lower.
FlatGraph Flatten(const Subgraph& subgraph, std::span<const Tensor> bound, const Placer& placer,
                  const DeviceSpec& scope);

// Imports the graph, with `_Arg` nodes as placeholders and `_Retval` nodes as identities.
Ref<Graph> ImportFlatGraph(GraphDef def);

// Takes `rewritten` in place of `flat.def`. Throws if it is not a valid graph with the feeds,
// fetches and targets of `original`, from which `flat` was made.
Subgraph Unflatten(const FlatGraph& flat, GraphDef rewritten, const Subgraph& original);

}  // namespace tfcore
