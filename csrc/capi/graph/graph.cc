// TF_Graph as a whole, what it infers, and changes to the operations in it.
#include <algorithm>

#include "capi/graph/types.h"
#include "core/codec.h"
#include "core/op_registry.h"
#include "graph/confine.h"
#include "graph/import.h"
#include "proto/text_format.h"
#include "runtime/subgraph_callable.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;

TF_Operation* TF_Graph::Wrap(const Node* node) {
  while (std::ssize(operations_) <= node->id) {
    operations_.push_back({this, graph->nodes()[operations_.size()]});
  }
  return &operations_[node->id];
}

Node& TF_Graph::Unwrap(const TF_Operation* oper) const {
  TFC_REQUIRE(oper, "an operation is null");
  TFC_REQUIRE(oper->graph == this, "operation '", oper->node->name, "' belongs to another graph");
  return *oper->node;
}

Output TF_Graph::Unwrap(TF_Output output, Code code) const {
  Node& node = Unwrap(output.oper);
  if (output.index < 0 || output.index >= std::ssize(node.output_types)) {
    Fail(code, "operation '", node.name, "' (", node.op->name, ") has ", node.output_types.size(),
         " outputs, so it has no output ", output.index);
  }
  return {&node, output.index};
}

std::vector<Node*> TF_Graph::Unwrap(const TF_Operation* const* opers, int count) const {
  std::vector<Node*> nodes;
  for (const TF_Operation* oper : SpanOf(opers, count)) nodes.push_back(&Unwrap(oper));
  return nodes;
}

std::vector<Output> TF_Graph::Unwrap(const TF_Output* outputs, int count, Code code) const {
  std::vector<Output> unwrapped;
  for (const TF_Output& output : SpanOf(outputs, count)) unwrapped.push_back(Unwrap(output, code));
  return unwrapped;
}

void TF_Graph::IndexConsumers() {
  if (indexed_nodes == 0) {
    for (TF_Operation& oper : operations_) oper.consumers.clear();
  }
  for (; indexed_nodes < graph->nodes().size(); ++indexed_nodes) {
    const Node* node = graph->nodes()[indexed_nodes];
    for (int i = 0; i < std::ssize(node->inputs); ++i) {
      Wrap(node->inputs[i].node)->consumers.push_back({Wrap(node), i});
    }
    for (const Node* control : node->control_inputs) {
      Wrap(control)->consumers.push_back({Wrap(node), -1});
    }
  }
}

void TF_Graph::NoteChange(const Node& node, std::string_view change) {
  for (SessionLink* session : sessions) {
    if (static_cast<size_t>(node.id) >= session->known_nodes) continue;
    session->missed_change =
        StrCat("operation '", node.name, "' was changed by ", change,
               " after it was run by a session. The change has no effect on that session: create "
               "a new one to use it.");
  }
}

namespace tfcore::capi {

void WithGraph(const TF_Graph* graph, TF_Status* status, FunctionRef<void()> body) noexcept {
  Guard(status, [&] {
    TFC_REQUIRE(graph, "the graph is null");
    const Lock lock(graph->mutex);
    body();
  });
}

void WithNode(const TF_Operation* oper, TF_Status* status, FunctionRef<void(Node&)> body) noexcept {
  Guard(status, [&] {
    TFC_REQUIRE(oper, "the operation is null");
    const Lock lock(oper->graph->mutex);
    body(*oper->node);
  });
}

AttrValue ParseAttrValue(std::string_view bytes) {
  RequireMessage("AttrValue", bytes);
  return DecodeAttrValue(bytes);
}

GraphDef ParseGraphDef(std::string_view bytes) {
  RequireMessage("GraphDef", bytes);
  try {
    return DecodeGraphDef(bytes);
  } catch (const Error& error) {
    Fail(Code::kInvalidArgument, "the bytes are not a valid GraphDef: ", error.message());
  }
}

std::string WithoutField(std::string_view message, uint32_t number,
                         FunctionRef<bool(std::string_view)> is_dropped) {
  std::string kept;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.number != number || !is_dropped(field.payload)) kept += field.raw;
  }
  return kept;
}

}  // namespace tfcore::capi

namespace {

// The value of an output that is too large for shape inference to keep; invalid if it needs state
// or a feed.
Tensor Evaluate(const Ref<Graph>& graph, Output output) {
  Subgraph subgraph{graph, {}, {output}};
  for (const Node* node : Prune(subgraph)) {
    if (node->op->is_stateful || node->op->name.starts_with("Placeholder")) return {};
  }
  try {
    return MakeSubgraphCallable(std::move(subgraph), {}, MakeRef<ResourceManager>())->Run({})[0];
  } catch (const Error&) {  // Running the graph reports the fault.
    return {};
  }
}

}  // namespace

const char* TF_Version() { return "2.21.0"; }

TF_Graph* TF_NewGraph() { return new TF_Graph; }

void TF_DeleteGraph(TF_Graph* graph) {
  if (graph) graph->Release();
}

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name) {
  TF_Operation* found = nullptr;
  WithGraph(graph, nullptr, [&] {
    if (const Node* node = graph->graph->FindNode(Text(name))) found = graph->Wrap(node);
  });
  return found;
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position) {
  TF_Operation* next = nullptr;
  WithGraph(graph, nullptr, [&] {
    const std::vector<Node*>& nodes = graph->graph->nodes();
    if (Deref(position) < nodes.size()) next = graph->Wrap(nodes[(*position)++]);
  });
  return next;
}

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status) {
  WithGraph(graph, status, [&] {
    FillBuffer(graph_def, EncodeGraphDef(WithoutConfinement(ExportGraphDef(*graph->graph))));
  });
}

const char* TF_GraphDebugString(TF_Graph* graph, size_t* length) {
  std::string text;
  WithGraph(graph, nullptr, [&] {
    text = proto::WireToText(proto::GetMessage("GraphDef"),
                             EncodeGraphDef(WithoutConfinement(ExportGraphDef(*graph->graph))));
  });
  if (length) *length = text.size();
  return GuardOrNull(nullptr, [&] { return NewText(text); });
}

void TF_GraphGetOpDef(TF_Graph* graph, const char* op_type, TF_Buffer* op_def, TF_Status* status) {
  WithGraph(graph, status, [&] {
    const FunctionDef* function = graph->graph->library()->Find(Text(op_type));
    FillBuffer(op_def, EncodeOpDef(function ? function->signature
                                            : OpRegistry::Global().Get(Text(op_type))));
  });
}

void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status) {
  WithGraph(graph, status, [&] {
    FillBuffer(version_def, proto::Writer().IntIfSet(1, graph->graph->producer).bytes());
  });
}

void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims,
                            TF_Status* status) {
  WithGraph(graph, status, [&] {
    graph->graph->SetShape(graph->Unwrap(output), PartialShapeFromC(dims, num_dims));
  });
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  int rank = -1;
  WithGraph(graph, status, [&] { rank = graph->graph->ShapeOf(graph->Unwrap(output)).rank(); });
  return rank;
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims,
                            TF_Status* status) {
  WithGraph(graph, status, [&] {
    const Output tensor = graph->Unwrap(output);
    const Shape shape = graph->graph->ShapeOf(tensor);
    TFC_REQUIRE(num_dims == shape.rank(), "num_dims is ", num_dims, ", but ", tensor, " has shape ",
                shape);
    std::copy(shape.begin(), shape.end(), SpanOf(dims, std::max(num_dims, 0)).begin());
  });
}

unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result,
                                     TF_Status* status) {
  bool is_constant = false;
  WithGraph(graph, status, [&] {
    Deref(result) = nullptr;
    const Output tensor = graph->Unwrap(output);
    Tensor value = graph->graph->ValueOf(tensor);
    if (!value.valid()) value = Evaluate(graph->graph, tensor);
    if (value.valid()) *result = TensorForCaller(std::move(value));
    is_constant = *result != nullptr;
  });
  return is_constant;
}

// A HandleData is {1: is_set, 2: repeated {1: shape, 2: dtype}}.
TF_Buffer* TF_GetHandleShapeAndType(TF_Graph* graph, TF_Output output) {
  TF_Buffer* data = nullptr;
  WithGraph(graph, nullptr, [&] {
    const HandleInfo handle = graph->graph->HandleOf(graph->Unwrap(output));
    if (handle.dtype == DType::kInvalid) return;
    proto::Writer item;
    item.Bytes(1, EncodeShape(handle.shape)).Int(2, static_cast<int>(handle.dtype));
    data = NewBuffer(proto::Writer().Int(1, 1).Bytes(2, item.bytes()).bytes());
  });
  return data;
}

void TF_SetHandleShapeAndType(TF_Graph* graph, TF_Output output, const void* proto,
                              size_t proto_len, TF_Status* status) {
  WithGraph(graph, status, [&] {
    HandleInfo handle;
    try {
      for (const proto::Field& field : proto::Fields(BytesOf(proto, proto_len))) {
        if (field.number != 2 || handle.dtype != DType::kInvalid) continue;
        handle = {DTypeFromNumber(proto::FindInt(field.as_bytes(), 2)),
                  DecodeShape(proto::FindBytes(field.as_bytes(), 1))};
      }
    } catch (const Error& error) {
      Fail(Code::kInvalidArgument, "the bytes are not a serialized HandleData: ", error.message());
    }
    graph->graph->SetHandle(graph->Unwrap(output), std::move(handle));
  });
}

void TF_SetRequireShapeInferenceFns(TF_Graph* graph, bool require) {
  WithGraph(graph, nullptr, [&] { graph->requires_shape_functions = require; });
}
