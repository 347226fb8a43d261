// Adding gradients to a graph.
#pragma once

#include "graph/graph.h"

namespace tfcore {

// Adds nodes for the gradient of the sum of `ys` with respect to each of `xs`. `seeds` has the
// gradient of each y, or is empty for ones. The nodes are named under `prefix`, which must be
// unused; if it is empty, under "gradients" or "gradients_N".
//
// Throws, leaving the graph as it was, if an op on the way has no gradient or no y depends on an x.
// An x that is only reached through ops that stop gradients gets zeros.
std::vector<Output> AddGradients(Graph& graph, std::string_view prefix, std::span<const Output> ys,
                                 std::span<const Output> xs, std::span<const Output> seeds);

}  // namespace tfcore
