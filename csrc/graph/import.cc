#include "graph/import.h"

#include <map>
#include <unordered_map>

#include "graph/link.h"

namespace tfcore {
namespace {

// Up to this GraphDef version, a Placeholder could not tell a scalar from an unknown shape.
constexpr int kLastAmbiguousPlaceholderVersion = 21;

void UpgradePlaceholder(NodeDef& def, int producer) {
  const AttrValue* shape = def.attrs.Find("shape");
  if (def.op == "Placeholder" && producer <= kLastAmbiguousPlaceholderVersion && shape &&
      shape->kind() == AttrValue::Kind::kShape && shape->as_shape().is_scalar()) {
    def.attrs.Set("shape", Shape::Unknown());
  }
}

class Importer {
 public:
  Importer(Graph& graph, GraphDef& def, const ImportOptions& options)
      : graph_(graph), def_(def), options_(options), prefix_(options.prefix) {
    if (!prefix_.empty() && !prefix_.ends_with('/')) prefix_ += '/';
  }

  std::vector<Node*> Run() {
    by_old_name_.reserve(def_.nodes.size());
    for (const NodeDef& def : def_.nodes) {
      TFC_REQUIRE(!def.name.empty(), "the GraphDef has a node without a name");
      TFC_REQUIRE(by_old_name_.emplace(def.name, nullptr).second,
                  "the GraphDef has two nodes named '", def.name, "'");
    }
    std::vector<Node*> nodes;
    nodes.reserve(def_.nodes.size());
    for (NodeDef& def : def_.nodes) nodes.push_back(&Create(def));
    for (const auto& [name, replacement] : options_.input_map) MapInput(name, replacement);
    for (size_t i = 0; i < nodes.size(); ++i) Connect(*nodes[i], def_.nodes[i].inputs);
    for (Node* node : nodes) CheckInputs(*node);
    return nodes;
  }

 private:
  Node& Create(NodeDef& def) {
    UpgradePlaceholder(def, def_.producer);
    Node& node = AdoptNodeDef(graph_, def);
    node.name = prefix_ + def.name;
    if (options_.uniquify_names && graph_.FindNode(node.name)) {
      for (int n = 1;; ++n) {
        const std::string candidate = StrCat(def.name, '_', n);
        node.name = prefix_ + candidate;
        if (!graph_.FindNode(node.name) && !by_old_name_.contains(candidate)) break;
      }
    }
    graph_.ListByName(node);
    by_old_name_[def.name] = &node;
    return node;
  }

  void MapInput(const std::string& name, Output replacement) {
    const TensorName parsed = ParseTensorName(name);
    const auto found = by_old_name_.find(parsed.node);
    TFC_REQUIRE(found != by_old_name_.end(), "input_map names '", name,
                "', which is not in the GraphDef");
    OutputOf(*found->second, parsed.index);
    mapped_[{found->second, parsed.index}] = replacement;
  }

  void Connect(Node& node, const std::vector<std::string>& inputs) {
    for (const std::string_view input : inputs) {
      const bool is_control = input.starts_with('^');
      const TensorName parsed = ParseTensorName(input.substr(is_control ? 1 : 0));
      const auto source = by_old_name_.find(parsed.node);
      TFC_REQUIRE(source != by_old_name_.end(), "node '", node.name, "' has the input '", input,
                  "', which is not in the GraphDef");
      if (is_control) {
        node.control_inputs.push_back(source->second);
      } else if (const auto to = mapped_.find({source->second, parsed.index});
                 to != mapped_.end()) {
        node.inputs.push_back(to->second);
      } else {
        node.inputs.push_back(OutputOf(*source->second, parsed.index));
      }
    }
  }

  Graph& graph_;
  GraphDef& def_;
  const ImportOptions& options_;
  std::string prefix_;
  std::unordered_map<std::string_view, Node*> by_old_name_;
  std::map<std::pair<Node*, int>, Output> mapped_;
};

}  // namespace

std::vector<Node*> ImportGraphDef(Graph& graph, GraphDef graph_def, const ImportOptions& options) {
  TFC_REQUIRE(graph_def.min_consumer <= Graph::kProducerVersion,
              "the GraphDef needs a reader of version ", graph_def.min_consumer,
              ", and this one has version ", Graph::kProducerVersion, ": upgrade tfcore");
  for (EncodedFunction& function : graph_def.functions) graph.library()->Add(std::move(function));
  const size_t count = graph.nodes().size();
  std::vector<Node*> nodes;
  try {
    nodes = Importer(graph, graph_def, options).Run();
  } catch (...) {
    graph.Truncate(count);
    throw;
  }
  if (count == 0) {
    graph.producer = graph_def.producer;
    graph.unknown_fields = std::move(graph_def.unknown_fields);
  }
  graph.unknown_library_fields += graph_def.unknown_library_fields;
  return nodes;
}

NodeDef ExportNode(const Node& node) {
  NodeDef def{node.name, node.op->name, {}, node.device, node.attrs, node.unknown_fields};
  for (const Output& input : node.inputs) {
    def.inputs.push_back(input.index == 0 ? input.node->name : ToString(input));
  }
  for (const Node* control : node.control_inputs) def.inputs.push_back('^' + control->name);
  return def;
}

GraphDef ExportGraphDef(const Graph& graph) {
  GraphDef def;
  def.nodes.reserve(graph.nodes().size());
  for (const Node* node : graph.nodes()) def.nodes.push_back(ExportNode(*node));
  def.functions = graph.library()->Export();
  def.unknown_library_fields = graph.unknown_library_fields;
  def.producer = graph.producer;
  def.unknown_fields = graph.unknown_fields;
  return def;
}

}  // namespace tfcore
