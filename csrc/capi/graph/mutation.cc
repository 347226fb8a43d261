// Changing operations that are in a graph already.
#include <algorithm>

#include "base/logging.h"
#include "capi/graph/types.h"
#include "proto/wire.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

constexpr uint32_t kFullTypeField = 7;

bool IsWhile(const Node& node) { return node.Is("While") || node.Is("StatelessWhile"); }

// For the functions that have no status. A change that is lost in silence would be hard to find.
void ChangeOrWarn(const char* function, TF_Graph* graph, FunctionRef<void()> change) {
  TF_Status status;
  WithGraph(graph, &status, change);
  if (status.code != TF_OK) Warn(StrCat(function, " did nothing: ", status.message));
}

// The edges that the node has must still fit. A While may get more inputs, to be connected later.
void ReplaceAttrs(TF_Graph& graph, Node& node, AttrMap attrs) {
  if (!node.is_known_op) {
    node.attrs = std::move(attrs);
    return;
  }
  NodeSpec spec(*node.op, std::move(attrs), node.name);
  const std::vector<DType>& types = spec.input_types;
  bool fits =
      types.size() == node.inputs.size() || (IsWhile(node) && types.size() > node.inputs.size());
  for (size_t i = 0; fits && i < node.inputs.size(); ++i) fits = types[i] == node.inputs[i].dtype();
  TFC_REQUIRE(fits, "the change would not fit the inputs of operation '", node.name, "'");
  graph.IndexConsumers();
  for (const TF_Input& consumer : graph.Wrap(&node)->consumers) {
    if (consumer.index < 0) continue;
    const Output used = consumer.oper->node->inputs[consumer.index];
    TFC_REQUIRE(
        used.index < std::ssize(spec.output_types) && spec.output_types[used.index] == used.dtype(),
        "the change would not fit '", consumer.oper->node->name, "', which reads ", used);
  }
  // The name stays where it is, since the graph and the caller point at it.
  node.attrs = std::move(spec.attrs);
  node.input_types = std::move(spec.input_types);
  node.output_types = std::move(spec.output_types);
  graph.graph->NoteChange(node);
}

}  // namespace

void TF_UpdateEdge(TF_Graph* graph, TF_Output source, TF_Input input, TF_Status* status) {
  WithGraph(graph, status, [&] {
    const Output fresh = graph->Unwrap(source, Code::kOutOfRange);
    Node& node = graph->Unwrap(input.oper);
    if (input.index < 0 || input.index >= std::ssize(node.inputs)) {
      Fail(Code::kOutOfRange, "operation '", node.name, "' has no input ", input.index);
    }
    Output& edge = node.inputs[input.index];
    const Shape shape = graph->graph->ShapeOf(fresh), old_shape = graph->graph->ShapeOf(edge);
    TFC_REQUIRE(fresh.dtype() == edge.dtype() && shape.IsCompatibleWith(old_shape), fresh, " (",
                fresh.dtype(), shape, ") cannot take the place of ", edge, " (", edge.dtype(),
                old_shape, ")");
    edge = fresh;
    graph->indexed_nodes = 0;
    graph->graph->NoteChange(node);
    graph->NoteChange(node, "updating an input");
  });
}

void TF_AddWhileInputHack(TF_Graph* graph, TF_Output source, TF_Operation* loop,
                          TF_Status* status) {
  WithGraph(graph, status, [&] {
    const Output input = graph->Unwrap(source, Code::kOutOfRange);
    Node& node = graph->Unwrap(loop);
    if (!IsWhile(node)) Fail(Code::kInternal, "operation '", node.name, "' is not a While");
    if (node.inputs.size() == node.input_types.size()) {
      Fail(Code::kOutOfRange, "loop '", node.name, "' has all of its inputs: extend T first");
    }
    const DType wanted = node.input_types[node.inputs.size()];
    TFC_REQUIRE(input.dtype() == wanted, "the next input of loop '", node.name, "' must be ",
                wanted, ", but ", input, " is ", input.dtype());
    node.inputs.push_back(input);
    graph->indexed_nodes = 0;
    graph->NoteChange(node, "adding an input");
  });
}

void TF_AddOperationControlInput(TF_Graph* graph, TF_Operation* oper, TF_Operation* input) {
  ChangeOrWarn(__func__, graph, [&] {
    Node& node = graph->Unwrap(oper);
    Node* control = &graph->Unwrap(input);
    std::erase(node.control_inputs, control);
    node.control_inputs.push_back(control);
    graph->indexed_nodes = 0;
    graph->NoteChange(node, "adding a control input");
  });
}

void TF_RemoveAllControlInputs(TF_Graph* graph, TF_Operation* oper) {
  ChangeOrWarn(__func__, graph, [&] {
    graph->Unwrap(oper).control_inputs.clear();
    graph->indexed_nodes = 0;
    graph->NoteChange(*oper->node, "removing its control inputs");
  });
}

void TF_SetAttr(TF_Graph* graph, TF_Operation* oper, const char* name, TF_Buffer* attr_value,
                TF_Status* status) {
  WithGraph(graph, status, [&] {
    Node& node = graph->Unwrap(oper);
    AttrMap attrs = node.attrs;
    attrs.Set(&Deref(name), ParseAttrValue(BytesOf(attr_value)));
    ReplaceAttrs(*graph, node, std::move(attrs));
    graph->NoteChange(node, "setting an attribute");
  });
}

void TF_ClearAttr(TF_Graph* graph, TF_Operation* oper, const char* name, TF_Status* status) {
  WithGraph(graph, status, [&] {
    Node& node = graph->Unwrap(oper);
    AttrMap attrs = node.attrs;
    attrs.Erase(&Deref(name));
    ReplaceAttrs(*graph, node, std::move(attrs));
    graph->NoteChange(node, "clearing an attribute");
  });
}

void TF_SetFullType(TF_Graph* graph, TF_Operation* oper, const TF_Buffer* full_type) {
  ChangeOrWarn(__func__, graph, [&] {
    Node& node = graph->Unwrap(oper);
    RequireMessage("FullTypeDef", BytesOf(full_type));
    node.unknown_fields =
        WithoutField(node.unknown_fields, kFullTypeField, [](std::string_view) { return true; }) +
        proto::Writer().Bytes(kFullTypeField, BytesOf(full_type)).bytes();
    graph->NoteChange(node, "setting its full type");
  });
}

void TF_SetRequestedDevice(TF_Graph* graph, TF_Operation* oper, const char* device) {
  ChangeOrWarn(__func__, graph, [&] {
    graph->Unwrap(oper).device = Text(device);
    graph->NoteChange(*oper->node, "setting its device");
  });
}
