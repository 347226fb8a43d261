#include "graph/link.h"

#include <charconv>

namespace tfcore {
namespace {

// An unknown op's attributes usually tell its output types, in one of a few conventional ways.
DType GuessOutputType(const Node& node, size_t index) {
  for (const char* name : {"output_types", "Tout", "out_type", "dtype", "T"}) {
    const AttrValue* value = node.attrs.Find(name);
    if (value && value->kind() == AttrValue::Kind::kList) {
      value = index < value->as_list().size() ? &value->as_list()[index] : nullptr;
    }
    if (value && value->kind() == AttrValue::Kind::kType) return value->as_type();
  }
  return DType::kFloat32;
}

}  // namespace

TensorName ParseTensorName(std::string_view name) {
  const size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return {name};
  int index = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + colon + 1, end, index);
  if (error != std::errc() || stop != end || index < 0) return {name};
  return {name.substr(0, colon), index};
}

Node& AdoptNodeDef(Graph& graph, NodeDef& def) {
  Node node;
  try {
    graph.ResolveOp(def.op, node);
    static_cast<NodeSpec&>(node) = NodeSpec(*node.op, std::move(def.attrs), def.name);
  } catch (const Error&) {
    RethrowAtNode(def.name, def.op);
  }
  node.device = std::move(def.device);
  node.unknown_fields = std::move(def.unknown_fields);
  return graph.Adopt(std::move(node));
}

void RequireAllInputs(const Node& node) {
  TFC_REQUIRE(node.inputs.size() == node.input_types.size(), "node '", node.name, "' (",
              node.op->name, ") needs ", node.input_types.size(), " inputs, but has ",
              node.inputs.size());
}

void CheckInputs(Node& node) {
  if (!node.is_known_op) {
    for (const Output& input : node.inputs) node.input_types.push_back(input.dtype());
    return;
  }
  RequireAllInputs(node);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Output input = node.inputs[i];
    if (!input.node->is_known_op) input.node->output_types[input.index] = node.input_types[i];
    TFC_REQUIRE(input.dtype() == node.input_types[i], "input ", i, " of node '", node.name, "' (",
                node.op->name, ") must be ", node.input_types[i], ", but ", input, " is ",
                input.dtype());
  }
}

Output OutputOf(Node& node, int index) {
  constexpr int kMostGuessedOutputs = 1 << 16;
  std::vector<DType>& types = node.output_types;
  while (!node.is_known_op && index < kMostGuessedOutputs && std::ssize(types) <= index) {
    types.push_back(GuessOutputType(node, types.size()));
  }
  TFC_REQUIRE(index >= 0 && index < std::ssize(types), "node '", node.name, "' (", node.op->name,
              ") has ", types.size(), " outputs, so '", node.name, ":", index, "' does not exist");
  return {&node, index};
}

void RethrowAtNode(std::string_view name, std::string_view op) {
  const Error error = CurrentError();
  Fail(error.code(), error.message(), " [node '", name, "', op ", op, "]");
}

}  // namespace tfcore
