// A part of a graph with inputs and outputs: what a session is asked to run, or a function's body.
#pragma once

#include "graph/graph.h"

namespace tfcore {

// Function calls and control flow may nest this deep.
inline constexpr int kMaxCallDepth = 200;

struct Subgraph {
  Ref<Graph> graph;
  std::vector<Output> feeds;
  std::vector<Output> fetches;
  std::vector<Node*> targets;
  std::string function;  // its name, for the body of one
};

// The function's body as a graph of its own. Its targets are its control results and all nodes with
// effects. Nodes are named "function/node".
Subgraph InstantiateFunction(const Ref<FunctionLibrary>& library, const FunctionName& function);

// The nodes that the fetches and targets need, given the feeds, in the graph's order.
std::vector<Node*> Prune(const Subgraph& subgraph);

// The functions that running the node calls: its own, a call's, a loop's or its branches.
std::vector<FunctionName> FunctionsCalledBy(const Node& node);

}  // namespace tfcore
