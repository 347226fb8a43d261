#include "graph/graph.h"

#include <cctype>
#include <map>
#include <unordered_map>

#include "core/op_registry.h"
#include "graph/inference.h"
#include "graph/link.h"

namespace tfcore {

bool IsValidNodeName(std::string_view name) {
  for (size_t i = 0; i < name.size(); ++i) {
    const std::string_view punctuation = i == 0 ? "._" : "._-/>\\";
    if (!std::isalnum(static_cast<unsigned char>(name[i])) &&
        punctuation.find(name[i]) == std::string_view::npos) {
      return false;
    }
  }
  return !name.empty();
}

bool Node::IsOrRefForm(std::string_view op_name) const {
  const std::string_view type = op->name;
  return type == op_name || (type.starts_with("Ref") && type.substr(3) == op_name);
}

DType Output::dtype() const { return node->output_types[index]; }

bool Output::is_ref() const {
  if (!node->is_known_op) return false;
  const std::vector<ArgDef>& args = node->op->outputs;
  return args.size() == 1 ? args[0].is_ref : node->OutputArg(index).is_ref;
}

std::string ToString(Output output) { return StrCat(output.node->name, ':', output.index); }

struct Graph::State {
  std::deque<Node> storage;
  std::unordered_map<std::string_view, Node*> by_name;
  std::map<std::string, OpDef, std::less<>> unknown_ops;
  Inference inference;
  std::vector<int64_t> ports_up_to;  // for each node: the inputs and outputs, its own included
  std::vector<Ref<FunctionLibrary>> old_libraries;
};

Graph::Graph(Ref<FunctionLibrary> library) : library_(std::move(library)), state_(new State) {}

Graph::~Graph() { delete state_; }

Node& Graph::AddNode(std::string name, std::string_view op, AttrMap attrs,
                     std::vector<Output> inputs, std::vector<Node*> control_inputs) {
  TFC_REQUIRE(IsValidNodeName(name), "'", name, "' is not a valid node name");
  TFC_REQUIRE(!FindNode(name), "the graph already has a node named '", name, "'");
  if (!library_->Has(op)) OpRegistry::Global().Get(op);
  NodeDef def{.name = std::move(name), .op = std::string(op), .attrs = std::move(attrs)};
  Node& node = AdoptNodeDef(*this, def);
  node.inputs = std::move(inputs);
  node.control_inputs = std::move(control_inputs);
  try {
    const auto require_own = [&](const Node* source) {
      TFC_REQUIRE(source && source->id < node.id && nodes_[source->id] == source,
                  "an input of node '", node.name, "' belongs to another graph");
    };
    for (const Output& input : node.inputs) {
      require_own(input.node);
      OutputOf(*input.node, input.index);
    }
    for (const Node* control : node.control_inputs) require_own(control);
    CheckInputs(node);
  } catch (...) {
    Truncate(nodes_.size() - 1);
    throw;
  }
  ListByName(node);
  return node;
}

Node& Graph::Adopt(Node node) {
  // A few bytes of a file can declare a node with a million of them.
  constexpr int64_t kMaxPorts = 30'000'000;
  const int64_t ports = (nodes_.empty() ? 0 : state_->ports_up_to[nodes_.size() - 1]) +
                        std::ssize(node.input_types) + std::ssize(node.output_types);
  TFC_REQUIRE(ports <= kMaxPorts, "the graph's nodes have more than ", kMaxPorts,
              " inputs and outputs");
  state_->ports_up_to.resize(nodes_.size());
  state_->ports_up_to.push_back(ports);
  node.id = static_cast<int>(nodes_.size());
  nodes_.push_back(&state_->storage.emplace_back(std::move(node)));
  return *nodes_.back();
}

void Graph::ListByName(Node& node) {
  TFC_REQUIRE(state_->by_name.emplace(node.name, &node).second,
              "the graph already has a node named '", node.name, "'");
}

void Graph::Truncate(size_t count) {
  while (nodes_.size() > count) {
    if (FindNode(nodes_.back()->name) == nodes_.back()) state_->by_name.erase(nodes_.back()->name);
    nodes_.pop_back();
    state_->storage.pop_back();
  }
  state_->inference.Truncate(count);
}

void Graph::NoteChange(Node& node) { state_->inference.Forget(node); }

void Graph::ReplaceLibrary(Ref<FunctionLibrary> library) {
  state_->old_libraries.push_back(std::exchange(library_, std::move(library)));
}

void Graph::CopyNewNodes(const Graph& source) {
  const size_t first = nodes_.size();
  const auto fresh = std::span(source.nodes_).subspan(first);
  for (const Node* node : fresh) RequireAllInputs(*node);
  for (const Node* node : fresh) ListByName(Adopt(*node));
  for (Node* node : std::span(nodes_).subspan(first)) {
    for (Output& input : node->inputs) input.node = nodes_[input.node->id];
    for (Node*& control : node->control_inputs) control = nodes_[control->id];
  }
  producer = source.producer;
}

Node* Graph::FindNode(std::string_view name) const {
  const auto found = state_->by_name.find(name);
  return found == state_->by_name.end() ? nullptr : found->second;
}

Output Graph::GetOutput(std::string_view name) {
  const TensorName parsed = ParseTensorName(name);
  Node* node = FindNode(parsed.node);
  if (!node) Fail(Code::kNotFound, "the graph has no node named '", parsed.node, "'");
  return OutputOf(*node, parsed.index);
}

void Graph::ResolveOp(std::string_view op, Node& node) {
  const FunctionDef* function = library_->Find(op);
  node.is_function_call = function != nullptr;
  node.op = function ? &function->signature : OpRegistry::Global().Find(op);
  node.is_known_op = node.op != nullptr;
  if (node.is_known_op) return;
  OpDef& stand_in = state_->unknown_ops[std::string(op)];
  stand_in.name = op;
  node.op = &stand_in;
}

void Graph::CheckShapes(Node& node) { state_->inference.Check(node); }

Shape Graph::ShapeOf(Output output) { return state_->inference.FactOf(output).shape; }

HandleInfo Graph::HandleOf(Output output) { return state_->inference.FactOf(output).handle; }

void Graph::SetHandle(Output output, HandleInfo info) {
  state_->inference.FactOf(output).handle = std::move(info);
}

Tensor Graph::ValueOf(Output output) {
  const Tensor* value = state_->inference.ValueOf(output);
  return value ? *value : Tensor();
}

void Graph::SetShape(Output output, const Shape& shape) {
  Shape& known = state_->inference.FactOf(output).shape;
  known = Merge(known, shape, "the inferred and the given shape");
}

}  // namespace tfcore
