#include "graph/import.h"

#include <algorithm>
#include <map>
#include <set>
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

// A back edge is the one way in which a graph may have a cycle.
bool IsBackEdge(const Node& source, const Node& consumer) {
  return source.IsOrRefForm("NextIteration") && consumer.IsOrRefForm("Merge");
}

// `nodes` are the last of their graph.
void RequireNoCycle(const std::vector<Node*>& nodes) {
  const int first = nodes.empty() ? 0 : nodes[0]->id;
  std::vector<std::vector<int>> consumers(nodes.size());
  std::vector<int> waiting(nodes.size()), ready;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    const auto add_edge = [&](const Node& source) {
      if (source.id < first || IsBackEdge(source, *nodes[i])) return;
      consumers[source.id - first].push_back(i);
      ++waiting[i];
    };
    for (const Output& input : nodes[i]->inputs) add_edge(*input.node);
    for (const Node* control : nodes[i]->control_inputs) add_edge(*control);
    if (waiting[i] == 0) ready.push_back(i);
  }
  for (size_t next = 0; next < ready.size(); ++next) {
    for (const int consumer : consumers[ready[next]]) {
      if (--waiting[consumer] == 0) ready.push_back(consumer);
    }
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    TFC_REQUIRE(waiting[i] == 0, "the GraphDef has a cycle, on which node '", nodes[i]->name,
                "' depends");
  }
}

void AddControlInput(Node& node, Node* control) {
  std::vector<Node*>& controls = node.control_inputs;
  if (std::count(controls.begin(), controls.end(), control) == 0) controls.push_back(control);
}

class Importer {
 public:
  Importer(Graph& graph, GraphDef& def, const ImportOptions& options)
      : graph_(graph), def_(def), options_(options), prefix_(options.prefix) {
    if (!prefix_.empty() && !prefix_.ends_with('/')) prefix_ += '/';
    TFC_REQUIRE(!options.is_strict || prefix_.empty() || IsValidNodeName(prefix_), "the prefix '",
                options.prefix, "' would make invalid node names");
  }

  std::vector<Node*> Run() {
    by_old_name_.reserve(def_.nodes.size());
    for (const NodeDef& def : def_.nodes) {
      TFC_REQUIRE(!def.name.empty(), "the GraphDef has a node without a name");
      TFC_REQUIRE(!options_.is_strict || IsValidNodeName(def.name), "'", def.name,
                  "' is not a valid node name");
      TFC_REQUIRE(by_old_name_.emplace(def.name, nullptr).second,
                  "the GraphDef has two nodes named '", def.name, "'");
    }
    SurveyGraph();
    std::vector<Node*> nodes;
    nodes.reserve(def_.nodes.size());
    for (NodeDef& def : def_.nodes) nodes.push_back(&Create(def));
    for (const auto& [name, replacement] : options_.input_map) MapInput(name, replacement);
    for (const auto& [name, replacement] : options_.control_map) {
      mapped_[{name, kControl}] = {replacement, kControl};
    }
    for (size_t i = 0; i < nodes.size(); ++i) Connect(*nodes[i], def_.nodes[i].inputs);
    for (Node* node : nodes) {
      CheckInputs(*node);
      RenameReferences(*node);
    }
    if (options_.is_strict) {
      RequireNoCycle(nodes);
      for (Node* node : remapped_) graph_.CheckShapes(*node);
    }
    return nodes;
  }

 private:
  static constexpr int kControl = -1;

  void SurveyGraph() {
    first_id_ = static_cast<int>(graph_.nodes().size());
    if (options_.extends_graph) return;
    for (const Node* node : graph_.nodes()) {
      if (node->IsOrRefForm("Enter")) taken_frames_.insert(node->attrs.GetString("frame_name"));
      const std::string_view name = node->name;
      if (!options_.uniquify_names || !name.starts_with(prefix_)) continue;
      for (size_t end = name.find('/'); end != name.npos; end = name.find('/', end + 1)) {
        taken_scopes_.insert(name.substr(0, end));
      }
    }
  }

  bool IsTaken(const std::string& name) const {
    return graph_.FindNode(name) || taken_scopes_.contains(name);
  }

  Node& Create(NodeDef& def) {
    UpgradePlaceholder(def, def_.producer);
    if (def.device.empty()) def.device = options_.default_device;
    Node& node = AdoptNodeDef(graph_, def);
    node.name = prefix_ + def.name;
    if (options_.uniquify_names && IsTaken(node.name)) {
      for (int n = 1;; ++n) {
        const std::string candidate = StrCat(def.name, '_', n);
        node.name = prefix_ + candidate;
        if (!IsTaken(node.name) && !by_old_name_.contains(candidate)) break;
      }
    }
    graph_.ListByName(node);
    by_old_name_[def.name] = &node;
    return node;
  }

  void MapInput(const std::string& name, Output replacement) {
    const TensorName parsed = ParseTensorName(name);
    mapped_[{parsed.node, parsed.index}] = replacement;
    if (options_.allow_absent_keys) return;
    const auto found = by_old_name_.find(parsed.node);
    TFC_REQUIRE(found != by_old_name_.end(), "input_map names '", name,
                "', which is not in the GraphDef");
    OutputOf(*found->second, parsed.index);
  }

  void Connect(Node& node, const std::vector<std::string>& inputs) {
    bool follows_new_node = false, is_remapped = false;
    for (const std::string_view input : inputs) {
      const bool is_control = input.starts_with('^');
      const TensorName parsed = ParseTensorName(input.substr(is_control ? 1 : 0));
      if (const auto to = mapped_.find({parsed.node, is_control ? kControl : parsed.index});
          to != mapped_.end()) {
        is_remapped = true;
        is_control ? AddControlInput(node, to->second.node) : node.inputs.push_back(to->second);
        continue;
      }
      const auto found = by_old_name_.find(parsed.node);
      Node* source = found != by_old_name_.end() ? found->second
                     : options_.extends_graph    ? graph_.FindNode(parsed.node)
                                                 : nullptr;
      TFC_REQUIRE(source, "node '", node.name, "' has the input '", input,
                  "', which is not in the GraphDef");
      follows_new_node |= source->id >= first_id_ && !IsBackEdge(*source, node);
      if (is_control) {
        node.control_inputs.push_back(source);
      } else {
        node.inputs.push_back(OutputOf(*source, parsed.index));
      }
    }
    if (is_remapped) remapped_.push_back(&node);
    if (follows_new_node) return;
    for (Node* control : options_.control_dependencies) AddControlInput(node, control);
  }

  // Attributes that name nodes or loops. Two loops under one frame name would run as one.
  void RenameReferences(Node& node) {
    if (node.IsOrRefForm("Enter")) {
      const std::string wanted = prefix_ + node.attrs.GetString("frame_name");
      std::string frame = wanted;
      for (int n = 1; taken_frames_.contains(frame); ++n) frame = StrCat(wanted, "/copy_", n);
      node.attrs.Set("frame_name", std::move(frame));
    }
    const std::vector<std::string> peers = ColocatedNodes(node.attrs);
    if (peers.empty() || (prefix_.empty() && !options_.uniquify_names)) return;
    std::vector<AttrValue> renamed;
    for (const std::string& peer : peers) {
      const auto found = by_old_name_.find(peer);
      renamed.emplace_back(
          StrCat(kColocationPrefix, found == by_old_name_.end() ? peer : found->second->name));
    }
    node.attrs.Set(kColocationAttr, AttrValue::List(std::move(renamed)));
  }

  Graph& graph_;
  GraphDef& def_;
  const ImportOptions& options_;
  std::string prefix_;
  int first_id_ = 0;
  std::unordered_map<std::string_view, Node*> by_old_name_;
  std::map<std::pair<std::string_view, int>, Output> mapped_;
  std::vector<Node*> remapped_;
  std::set<std::string_view> taken_scopes_, taken_frames_;
};

}  // namespace

bool IsScopeTaken(const Graph& graph, std::string_view name) {
  return std::any_of(graph.nodes().begin(), graph.nodes().end(), [&](const Node* node) {
    return node->name.starts_with(name) &&
           (node->name.size() == name.size() || node->name[name.size()] == '/');
  });
}

std::string FreeScope(const Graph& graph, std::string_view name) {
  std::string scope(name);
  for (int n = 1; IsScopeTaken(graph, scope); ++n) scope = StrCat(name, '_', n);
  return scope;
}

std::vector<std::string> ColocatedNodes(const AttrMap& attrs) {
  std::vector<std::string> names;
  const AttrValue* groups = attrs.Find(kColocationAttr);
  if (!groups || groups->kind() != AttrValue::Kind::kList) return names;
  for (const AttrValue& group : groups->as_list()) {
    if (group.kind() == AttrValue::Kind::kString &&
        group.as_string().starts_with(kColocationPrefix)) {
      names.push_back(group.as_string().substr(kColocationPrefix.size()));
    }
  }
  return names;
}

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
  if (graph.unknown_library_fields.find(graph_def.unknown_library_fields) == std::string::npos) {
    graph.unknown_library_fields += graph_def.unknown_library_fields;
  }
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
