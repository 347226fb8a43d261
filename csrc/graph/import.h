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
  // The same for control inputs, by the name of their node.
  std::vector<std::pair<std::string, Node*>> control_map;
  // Whether those two may name what the GraphDef lacks.
  bool allow_absent_keys = false;
  // Whether an input that the GraphDef lacks may be a node of the graph. Loops then go on too.
  bool extends_graph = false;
  // Nodes that all imported ones wait for, directly or through their inputs.
  std::vector<Node*> control_dependencies;
  std::string default_device;  // for nodes that name none
  // Rejects at once what would otherwise fail when it is run: cycles, malformed names, and mapped
  // inputs of the wrong shape.
  bool is_strict = false;
};

// Whether a node has this name, or one that starts with it and a slash.
bool IsScopeTaken(const Graph& graph, std::string_view name);
// `name` if that is free, or else the first free one of "name_1", "name_2" ...
std::string FreeScope(const Graph& graph, std::string_view name);

// The nodes that the attribute `_class` names, as "loc:@node".
std::vector<std::string> ColocatedNodes(const AttrMap& attrs);
inline constexpr std::string_view kColocationAttr = "_class";
inline constexpr std::string_view kColocationPrefix = "loc:@";

// Adds all of the nodes or, if it throws, none. Returns them in the GraphDef's order. Ops that we
// lack are accepted (see Node), and are reported when something needs them to run.
std::vector<Node*> ImportGraphDef(Graph& graph, GraphDef graph_def,
                                  const ImportOptions& options = {});

NodeDef ExportNode(const Node& node);
GraphDef ExportGraphDef(const Graph& graph);

}  // namespace tfcore
