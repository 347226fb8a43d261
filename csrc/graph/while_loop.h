// Adding a V1 loop, whose condition and body were built as graphs of their own.
#pragma once

#include "graph/subgraph.h"

namespace tfcore {

// For each of the loop's variables, the node that takes it in and the one that gives it out.
struct LoopEnds {
  std::vector<Node*> enters;
  std::vector<Node*> exits;
};

// The feeds of `condition` and `body` are placeholders, one for each of `initial`. All other nodes
// of both graphs are copied, under `name` or, if that is taken, a variant of it. Throws, leaving the
// graph as it was, unless the condition gives a scalar bool and the body keeps the types.
LoopEnds AddWhileLoop(Graph& graph, std::string_view name, std::span<const Output> initial,
                      const Subgraph& condition, const Subgraph& body);

}  // namespace tfcore
