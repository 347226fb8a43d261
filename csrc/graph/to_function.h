// Making a FunctionDef of part of a graph.
#pragma once

#include "graph/graph.h"

namespace tfcore {

struct FunctionPlan {
  std::string name;
  bool append_hash = false;  // of the definition, so that different functions get different names
  std::vector<Node*> body;
  std::vector<Output> inputs;
  std::vector<Output> outputs;
  std::vector<std::string> output_names;  // empty to name them after their nodes
  std::vector<Node*> control_outputs;
  std::vector<std::string> control_output_names;  // likewise
  std::string description;
};

// Throws unless each input of the body, and each output, is in the body or among the inputs.
// Arguments and nodes get the names that TensorFlow would give them.
EncodedFunction GraphToFunction(Graph& graph, const FunctionPlan& plan);

}  // namespace tfcore
