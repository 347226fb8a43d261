#pragma once

#include "graph/subgraph.h"
#include "passes/program.h"

namespace tfcore {

// Turns a subgraph into steps: prunes and orders it, inlines calls, gives V2 control flow its
// regions, and reads reference variables where their values are wanted. `bound` are values for the
// last feeds, which become constants instead of parameters.
Region Lower(const Subgraph& subgraph, const std::vector<Tensor>& bound = {});

// Whether Lower itself deals with the op, so that it needs no kernel in a graph.
bool IsStructuralOp(std::string_view op);

}  // namespace tfcore
