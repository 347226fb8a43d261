// The one change that differentiation makes to a node that exists.
#pragma once

#include "graph/graph.h"

namespace tfcore {

// Makes a call, conditional or loop also give the values that its gradient needs: sets these
// attributes and appends these inputs. The outputs that it had keep their places and their types.
// Throws, leaving the node as it was, if the result does not fit the schema.
void ExtendNode(Node& node, const AttrMap& changes, std::span<const Output> more_inputs);

}  // namespace tfcore
