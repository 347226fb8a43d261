// Adding a V1 loop, whose condition and body were built as graphs of their own.
#pragma once

#include "graph/subgraph.h"

namespace tfcore {

// For each of the loop's variables, the node that takes it in and the one that gives it out.
struct LoopEnds {
  std::vector<Node*> enters;
  std::vector<Node*> exits;
};

// How a loop was made.
struct LoopRecord {
  LoopEnds ends;
  Subgraph condition, body;
  std::vector<LoopRecord> inner;  // those in the body's graph
};

// Copies all nodes of the part's graph under `scope`, with `arguments`, each the first output of
// its node, in place of its feeds. Nodes that have no other input wait for the first argument,
// which puts them inside any loop that it is in. Returns each node's copy, by the original's id.
std::vector<Node*> CopyPart(Graph& graph, std::string scope, const Subgraph& part,
                            const std::vector<Output>& arguments);
std::vector<Output> CopiesOf(const std::vector<Output>& originals,
                             const std::vector<Node*>& copies);

// The feeds of `condition` and `body` are placeholders, one for each of `initial`. All other nodes
// of both graphs are copied, under `name` or, if that is taken, a variant of it. Throws, leaving
// the graph as it was, unless the condition gives a scalar bool and the body keeps the types.
LoopEnds AddWhileLoop(Graph& graph, std::string_view name, std::span<const Output> initial,
                      const Subgraph& condition, const Subgraph& body);

}  // namespace tfcore
