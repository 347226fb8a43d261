// Between GraphDef, the file format, and Graph.
#pragma once

#include "graph/graph.h"

namespace tfcore {

struct ImportOptions {
  std::string prefix;  // "a" turns "x" into "a/x"
  // Gives a node whose name is taken a suffix, instead of failing.
  bool uniquify_names = false;
  // Replaces uses of a tensor of the GraphDef ("x:0") with one that the graph already has.
  std::vector<std::pair<std::string, Output>> input_map;
};

// Adds all of the nodes or, if it throws, none. Returns them in the GraphDef's order. Ops that we
// lack are accepted (see Node), and are reported when something needs them to run.
std::vector<Node*> ImportGraphDef(Graph& graph, GraphDef graph_def,
                                  const ImportOptions& options = {});

NodeDef ExportNode(const Node& node);
GraphDef ExportGraphDef(const Graph& graph);

}  // namespace tfcore
