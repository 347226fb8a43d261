#include "graph/subgraph.h"

#include <set>
#include <unordered_map>

#include "graph/link.h"

namespace tfcore {
namespace {

AttrValue Substitute(const AttrValue& value, const AttrMap& bindings);

AttrMap Substitute(const AttrMap& attrs, const AttrMap& bindings) {
  AttrMap result;
  for (const auto& [name, value] : attrs) result.Set(name, Substitute(value, bindings));
  return result;
}

AttrValue Substitute(const AttrValue& value, const AttrMap& bindings) {
  switch (value.kind()) {
    case AttrValue::Kind::kPlaceholder:
      return bindings.Get(value.as_placeholder());
    case AttrValue::Kind::kFunction:
      return FunctionName{value.as_function().name,
                          Substitute(value.as_function().attrs, bindings)};
    case AttrValue::Kind::kList: {
      std::vector<AttrValue> items;
      for (const AttrValue& item : value.as_list()) items.push_back(Substitute(item, bindings));
      return AttrValue::List(std::move(items));
    }
    default:
      return value;
  }
}

class Instantiator {
 public:
  Instantiator(const Ref<FunctionLibrary>& library, const FunctionName& function)
      : def_(library->Get(function.name)), call_(def_.signature, function.attrs, function.name) {
    body_.graph = MakeRef<Graph>(library);
    body_.function = function.name;
  }

  Subgraph Run() {
    for (size_t i = 0; i < call_.input_types.size(); ++i) {
      NodeDef parameter{.name = StrCat(call_.name, "/argument_", i),
                        .op = "Placeholder",
                        .attrs = {{"dtype", call_.input_types[i]}}};
      body_.feeds.push_back({&AdoptNodeDef(*body_.graph, parameter), 0});
    }
    int position = 0;
    for (const ArgDef& arg : def_.signature.inputs) {
      const bool is_list = !arg.number_attr.empty() || !arg.type_list_attr.empty();
      const int count = is_list ? call_.InputRange(arg.name).size() : 1;
      arguments_[arg.name] = {position, position + count};
      position += count;
    }
    std::vector<Node*> nodes;
    nodes.reserve(def_.nodes.size());
    for (const NodeDef& def : def_.nodes) nodes.push_back(&Create(def));
    for (size_t i = 0; i < nodes.size(); ++i) Connect(*nodes[i], def_.nodes[i]);
    for (Node* node : nodes) CheckInputs(*node);
    CollectResults();
    for (const auto& [name, node] : def_.control_results) body_.targets.push_back(&NodeNamed(node));
    for (Node* node : nodes) {
      if (node->op->is_stateful) body_.targets.push_back(node);
    }
    return std::move(body_);
  }

 private:
  Node& Create(const NodeDef& source) {
    NodeDef def{
        .name = StrCat(call_.name, '/', source.name), .op = source.op, .device = source.device};
    def.attrs = def_.signature.attrs.empty() ? source.attrs : Substitute(source.attrs, call_.attrs);
    // A table shared under its node's name is the same table in every function that has the node.
    const AttrValue* by_node_name = def.attrs.Find("use_node_name_sharing");
    const AttrValue* shared_name = def.attrs.Find("shared_name");
    if (by_node_name && *by_node_name == true && (!shared_name || *shared_name == "")) {
      def.attrs.Set("shared_name", source.name);
    }
    Node& node = AdoptNodeDef(*body_.graph, def);
    TFC_REQUIRE(nodes_.emplace(source.name, &node).second, "function '", call_.name,
                "' has two nodes named '", source.name, "'");
    return node;
  }

  Node& NodeNamed(std::string_view name) {
    const auto found = nodes_.find(name);
    TFC_REQUIRE(found != nodes_.end(), "function '", call_.name, "' refers to '", name,
                "', which it does not define");
    return *found->second;
  }

  // "arg" and "node:output" stand for all of an argument's tensors; ":1" after them picks one.
  void Resolve(std::string_view reference, std::vector<Output>& into) {
    const TensorName parsed = ParseTensorName(reference);
    const size_t colon = parsed.node.find(':');
    Node* node =
        colon == std::string_view::npos ? nullptr : &NodeNamed(parsed.node.substr(0, colon));
    if (node && !node->is_known_op)
      return into.push_back(OutputOf(*node, std::ssize(node->output_types)));

    const auto argument = arguments_.find(parsed.node);
    TFC_REQUIRE(node || argument != arguments_.end(), "function '", call_.name, "' refers to '",
                reference, "', which it does not define");
    NodeSpec::Range range =
        node ? node->OutputRange(parsed.node.substr(colon + 1)) : argument->second;
    if (parsed.node.size() != reference.size()) {
      TFC_REQUIRE(parsed.index < range.size(), "function '", call_.name, "' refers to '", reference,
                  "', which is out of range");
      range = {range.begin + parsed.index, range.begin + parsed.index + 1};
    }
    for (int i = range.begin; i < range.end; ++i) {
      into.push_back(node ? Output{node, i} : body_.feeds[i]);
    }
  }

  void Connect(Node& node, const NodeDef& def) {
    for (const std::string_view input : def.inputs) {
      if (!input.starts_with('^')) {
        Resolve(input, node.inputs);
      } else if (nodes_.contains(input.substr(1)) || !arguments_.contains(input.substr(1))) {
        node.control_inputs.push_back(&NodeNamed(input.substr(1)));
      }
    }
  }

  void CollectResults() {
    const std::unordered_map<std::string_view, std::string_view> results(def_.results.begin(),
                                                                         def_.results.end());
    for (const ArgDef& arg : def_.signature.outputs) {
      const auto result = results.find(arg.name);
      TFC_REQUIRE(result != results.end(), "function '", call_.name, "' has no value for output '",
                  arg.name, "'");
      Resolve(result->second, body_.fetches);
    }
    bool fits = body_.fetches.size() == call_.output_types.size();
    for (size_t i = 0; fits && i < body_.fetches.size(); ++i) {
      const Output result = body_.fetches[i];
      fits = !result.node->is_known_op || result.dtype() == call_.output_types[i];
    }
    TFC_REQUIRE(fits, "function '", call_.name, "' does not return the types that it declares");
  }

  const FunctionDef& def_;
  const NodeSpec call_;
  Subgraph body_;
  std::unordered_map<std::string_view, Node*> nodes_;
  std::unordered_map<std::string_view, NodeSpec::Range> arguments_;
};

}  // namespace

Subgraph InstantiateFunction(const Ref<FunctionLibrary>& library, const FunctionName& function) {
  return Instantiator(library, function).Run();
}

std::vector<Node*> Prune(const Subgraph& subgraph) {
  std::set<std::pair<const Node*, int>> fed;
  for (const Output& feed : subgraph.feeds) fed.emplace(feed.node, feed.index);
  std::vector<bool> is_needed(subgraph.graph->nodes().size());
  std::vector<Node*> pending;
  const auto need_node = [&](Node* node) {
    if (is_needed[node->id]) return;
    if (node->op->name.starts_with("Placeholder") && fed.contains({node, 0})) return;
    is_needed[node->id] = true;
    pending.push_back(node);
  };
  const auto need_tensor = [&](Output output) {
    if (!fed.contains({output.node, output.index})) need_node(output.node);
  };

  for (const Output& fetch : subgraph.fetches) need_tensor(fetch);
  for (Node* target : subgraph.targets) need_node(target);
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Output& input : node->inputs) need_tensor(input);
    for (Node* control : node->control_inputs) need_node(control);
  }
  std::vector<Node*> needed;
  for (Node* node : subgraph.graph->nodes()) {
    if (is_needed[node->id]) needed.push_back(node);
  }
  return needed;
}

std::vector<FunctionName> FunctionsCalledBy(const Node& node) {
  const AttrMap& attrs = node.attrs;
  if (node.is_function_call) return {{node.op->name, attrs}};
  if (node.Is("PartitionedCall") || node.Is("StatefulPartitionedCall")) {
    return {attrs.GetFunction("f")};
  }
  if (node.Is("If") || node.Is("StatelessIf")) {
    return {attrs.GetFunction("then_branch"), attrs.GetFunction("else_branch")};
  }
  if (node.Is("While") || node.Is("StatelessWhile")) {
    return {attrs.GetFunction("cond"), attrs.GetFunction("body")};
  }
  std::vector<FunctionName> branches;
  if (node.Is("Case") || node.Is("StatelessCase")) {
    for (const AttrValue& branch : attrs.Get("branches").as_list()) {
      branches.push_back(branch.as_function());
    }
  }
  return branches;
}

}  // namespace tfcore
