// What importing a GraphDef and instantiating a function share: making nodes and joining them.
#pragma once

#include "graph/graph.h"

namespace tfcore {

struct TensorName {
  std::string_view node;
  int index = 0;
};
// Splits "node:1". Without a number after the last colon, all of it names the node.
TensorName ParseTensorName(std::string_view name);

// Adds the node with its attributes checked, and no inputs yet. Takes the contents of `def`, all
// but its inputs.
Node& AdoptNodeDef(Graph& graph, NodeDef& def);

// Throws unless the node has as many inputs as its attributes say.
void RequireAllInputs(const Node& node);
// Checks the node's inputs against its schema, and lets unknown ops among them learn their types.
void CheckInputs(Node& node);

// Checks that the output exists. An unknown op has as many as anyone asks for.
Output OutputOf(Node& node, int index);

// Rethrows the exception being handled, saying which node it is about.
[[noreturn]] void RethrowAtNode(std::string_view name, std::string_view op);

}  // namespace tfcore
