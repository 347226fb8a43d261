// Gradients of graphs that have loops made by AddWhileLoop.
#pragma once

#include "graph/while_loop.h"

namespace tfcore {

// As AddGradients. `loops` are those of the graph, in the order in which they were added. A loop on
// the way is run a second time to record its variables, so it may have no stateful op.
std::vector<Output> AddGradientsThroughLoops(Graph& graph, const std::vector<LoopRecord>& loops,
                                             std::string_view prefix, const std::vector<Output>& ys,
                                             const std::vector<Output>& xs,
                                             const std::vector<Output>& seeds);

}  // namespace tfcore
