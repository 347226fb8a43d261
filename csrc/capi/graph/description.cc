// Adding an operation: TF_OperationDescription.
#include <algorithm>
#include <memory>

#include "capi/graph/types.h"
#include "core/codec.h"
#include "core/op_registry.h"
#include "graph/import.h"
#include "graph/link.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TF_OperationDescription {
  struct Argument {
    std::vector<TF_Output> tensors;
    bool is_list;
  };

  Ref<TF_Graph> graph;
  std::string op, name, device;
  std::vector<Argument> arguments;
  std::vector<TF_Operation*> control_inputs;
  std::vector<std::string> colocation;
  AttrMap attrs;
  TF_Status first_mistake;  // of the calls that have no status
};

namespace {

using Kind = AttrValue::Kind;

void Edit(TF_OperationDescription* description, FunctionRef<void()> edit) {
  if (!description) return;
  TF_Status outcome;
  Guard(&outcome, edit);
  if (description->first_mistake.code == TF_OK) description->first_mistake = std::move(outcome);
}

void Store(TF_OperationDescription* description, const char* name, AttrValue value) {
  TFC_REQUIRE(description, "the description is null");
  TFC_REQUIRE(name, "the name of an attribute is null");
  if (name == kColocationAttr) {
    description->colocation.clear();
    if (value.kind() == Kind::kNone) return;
    for (const AttrValue& item : value.as_list())
      description->colocation.push_back(item.as_string());
    return;
  }
  Edit(description, [&] {
    const AttrValue* before = description->attrs.Find(name);
    TFC_REQUIRE(!before || *before == value, "attribute '", name, "' is set to both ", *before,
                " and ", value);
    description->attrs.Set(name, std::move(value));
  });
}

void SetAttr(TF_OperationDescription* description, const char* name,
             FunctionRef<AttrValue()> make) {
  Edit(description, [&] { Store(description, name, make()); });
}

AttrValue ListOf(const void* values, int count, FunctionRef<AttrValue(int)> item) {
  CheckArray(values, count);
  std::vector<AttrValue> items;
  items.reserve(count);
  for (int i = 0; i < count; ++i) items.push_back(item(i));
  return AttrValue::List(std::move(items));
}

void SetList(TF_OperationDescription* description, const char* name, const void* values, int count,
             FunctionRef<AttrValue(int)> item) {
  SetAttr(description, name, [&] { return ListOf(values, count, item); });
}

AttrValue ParseShape(const void* proto, size_t proto_len) {
  RequireMessage("TensorShapeProto", BytesOf(proto, proto_len));
  return DecodeShape(BytesOf(proto, proto_len));
}

AttrValue CopyOf(const TF_Tensor* tensor) { return Deref(tensor).tensor.ToHost().Clone(); }

// Any value that the schema accepts, to stand in for a placeholder while the node is checked.
AttrValue StandIn(const AttrDef& attr) {
  if (attr.default_value.kind() != Kind::kNone) return attr.default_value;
  const AttrValue examples[] = {AttrValue(),
                                "",
                                attr.minimum.value_or(0),
                                0.0f,
                                false,
                                DType::kFloat32,
                                Shape::Unknown(),
                                Tensor::Scalar(0),
                                FunctionName{}};
  AttrValue item = attr.allowed.empty() ? examples[static_cast<int>(attr.kind)] : attr.allowed[0];
  if (!attr.is_list) return item;
  return AttrValue::List(std::vector<AttrValue>(attr.minimum.value_or(0), item));
}

// Swaps the placeholders in `attrs` for stand-ins, and returns them.
AttrMap TakePlaceholders(const OpDef& op, AttrMap& attrs) {
  AttrMap placeholders;
  for (const AttrDef& attr : op.attrs) {
    const AttrValue* value = attrs.Find(attr.name);
    if (!value || value->kind() != Kind::kPlaceholder) continue;
    for (const auto* args : {&op.inputs, &op.outputs}) {
      for (const ArgDef& arg : *args) {
        TFC_REQUIRE(attr.name != arg.type_attr && attr.name != arg.number_attr &&
                        attr.name != arg.type_list_attr,
                    "attribute '", attr.name, "' cannot be a placeholder, since the type of '",
                    arg.name, "' depends on it");
      }
    }
    placeholders.Set(attr.name, *value);
    attrs.Set(attr.name, StandIn(attr));
  }
  return placeholders;
}

// Flattens the arguments, and sets the attributes that follow from them.
std::vector<Output> TakeInputs(TF_OperationDescription& description, const OpDef& op) {
  std::vector<Output> inputs;
  std::vector<std::vector<DType>> types;
  for (const auto& [tensors, is_list] : description.arguments) {
    const ArgDef* arg = types.size() < op.inputs.size() ? &op.inputs[types.size()] : nullptr;
    TFC_REQUIRE(!arg || is_list == !(arg->number_attr.empty() && arg->type_list_attr.empty()),
                "input '", arg->name, "' needs ", is_list ? "TF_AddInput" : "TF_AddInputList");
    types.emplace_back();
    for (const TF_Output& tensor : tensors) {
      const Output input = description.graph->Unwrap(tensor);
      TFC_REQUIRE(!arg || !arg->is_ref || input.is_ref(), "input '", arg->name,
                  "' needs a reference, but ", input, " is a plain value");
      inputs.push_back(input);
      types.back().push_back(input.dtype());
    }
  }
  InferAttrs(op, types, description.attrs);
  return inputs;
}

template <typename T>
void RemoveRepeats(std::vector<T>& items) {
  std::vector<T> kept;
  for (T& item : items) {
    if (std::count(kept.begin(), kept.end(), item) == 0) kept.push_back(std::move(item));
  }
  items = std::move(kept);
}

Node& Finish(TF_OperationDescription& description) {
  ThrowIfFailed(description.first_mistake);
  Graph& graph = *description.graph->graph;
  const FunctionDef* function = graph.library()->Find(description.op);
  const OpDef* op = function ? &function->signature : OpRegistry::Global().Find(description.op);
  TFC_REQUIRE(op, "there is no op or function named '", description.op, "'");
  TFC_REQUIRE(function || op->shape_function || !description.graph->requires_shape_functions,
              "the op has no shape function");
  AttrMap& attrs = description.attrs;
  const AttrMap placeholders = TakePlaceholders(*op, attrs);
  std::vector<Output> inputs = TakeInputs(description, *op);
  std::vector<Node*> controls = description.graph->Unwrap(
      description.control_inputs.data(), static_cast<int>(description.control_inputs.size()));
  RemoveRepeats(controls);
  if (std::vector<std::string>& groups = description.colocation; !groups.empty()) {
    RemoveRepeats(groups);
    std::sort(groups.begin(), groups.end());
    attrs.Set(kColocationAttr, AttrValue::List({groups.begin(), groups.end()}));
  }

  Node& node = graph.AddNode(description.name, description.op, std::move(attrs), std::move(inputs),
                             std::move(controls));
  node.device = std::move(description.device);
  for (const auto& [name, value] : placeholders) node.attrs.Set(name, value);
  try {
    if (placeholders.size() == 0) graph.CheckShapes(node);
  } catch (...) {
    graph.Truncate(node.id);
    throw;
  }
  return node;
}

}  // namespace

TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* op_type, const char* name) {
  return new TF_OperationDescription{Ref<TF_Graph>::Share(graph), std::string(Text(op_type)),
                                     std::string(Text(name))};
}

// The graph's lock is private, so no caller can hold it.
TF_OperationDescription* TF_NewOperationLocked(TF_Graph* graph, const char* op_type,
                                               const char* name) {
  return TF_NewOperation(graph, op_type, name);
}

TF_Operation* TF_FinishOperation(TF_OperationDescription* description, TF_Status* status) {
  const std::unique_ptr<TF_OperationDescription> owned(description);
  TF_Graph* graph = description ? description->graph.get() : nullptr;
  TF_Operation* oper = nullptr;
  WithGraph(graph, status, [&] {
    try {
      oper = graph->Wrap(&Finish(*description));
    } catch (const Error& error) {
      if (error.message().find('\'' + description->name + '\'') != std::string::npos) throw;
      RethrowAtNode(description->name, description->op);
    }
  });
  return oper;
}

TF_Operation* TF_FinishOperationLocked(TF_OperationDescription* description, TF_Status* status) {
  return TF_FinishOperation(description, status);
}

void TF_SetDevice(TF_OperationDescription* description, const char* device) {
  Edit(description, [&] { description->device = Text(device); });
}

void TF_AddInput(TF_OperationDescription* description, TF_Output input) {
  Edit(description, [&] { description->arguments.push_back({{input}, false}); });
}

void TF_AddInputList(TF_OperationDescription* description, const TF_Output* inputs, int count) {
  Edit(description, [&] {
    CheckArray(inputs, count);
    description->arguments.push_back({{inputs, inputs + count}, true});
  });
}

void TF_AddControlInput(TF_OperationDescription* description, TF_Operation* input) {
  Edit(description, [&] { description->control_inputs.push_back(input); });
}

void TF_ColocateWith(TF_OperationDescription* description, TF_Operation* other) {
  Edit(description, [&] {
    description->colocation.push_back(StrCat(kColocationPrefix, Deref(other).node->name));
  });
}

void TF_SetAttrString(TF_OperationDescription* description, const char* name, const void* value,
                      size_t length) {
  SetAttr(description, name, [&] { return AttrValue(std::string(BytesOf(value, length))); });
}

void TF_SetAttrStringList(TF_OperationDescription* description, const char* name,
                          const void* const* values, const size_t* lengths, int count) {
  SetList(description, name, values, count, [&](int i) {
    return AttrValue(std::string(BytesOf(values[i], SpanOf(lengths, count)[i])));
  });
}

void TF_SetAttrInt(TF_OperationDescription* description, const char* name, int64_t value) {
  SetAttr(description, name, [&] { return AttrValue(value); });
}

void TF_SetAttrIntList(TF_OperationDescription* description, const char* name,
                       const int64_t* values, int count) {
  SetList(description, name, values, count, [&](int i) { return AttrValue(values[i]); });
}

void TF_SetAttrFloat(TF_OperationDescription* description, const char* name, float value) {
  SetAttr(description, name, [&] { return AttrValue(value); });
}

void TF_SetAttrFloatList(TF_OperationDescription* description, const char* name,
                         const float* values, int count) {
  SetList(description, name, values, count, [&](int i) { return AttrValue(values[i]); });
}

void TF_SetAttrBool(TF_OperationDescription* description, const char* name, unsigned char value) {
  SetAttr(description, name, [&] { return AttrValue(value != 0); });
}

void TF_SetAttrBoolList(TF_OperationDescription* description, const char* name,
                        const unsigned char* values, int count) {
  SetList(description, name, values, count, [&](int i) { return AttrValue(values[i] != 0); });
}

void TF_SetAttrType(TF_OperationDescription* description, const char* name, TF_DataType value) {
  SetAttr(description, name, [&] { return AttrValue(FromC(value)); });
}

void TF_SetAttrTypeList(TF_OperationDescription* description, const char* name,
                        const TF_DataType* values, int count) {
  SetList(description, name, values, count, [&](int i) { return AttrValue(FromC(values[i])); });
}

void TF_SetAttrPlaceholder(TF_OperationDescription* description, const char* name,
                           const char* placeholder) {
  SetAttr(description, name, [&] { return AttrValue::Placeholder(&Deref(placeholder)); });
}

void TF_SetAttrFuncName(TF_OperationDescription* description, const char* name,
                        const char* function, size_t length) {
  SetAttr(description, name,
          [&] { return AttrValue(FunctionName{std::string(BytesOf(function, length))}); });
}

void TF_SetAttrShape(TF_OperationDescription* description, const char* name, const int64_t* dims,
                     int num_dims) {
  SetAttr(description, name, [&] { return AttrValue(PartialShapeFromC(dims, num_dims)); });
}

void TF_SetAttrShapeList(TF_OperationDescription* description, const char* name,
                         const int64_t* const* dims, const int* num_dims, int count) {
  SetList(description, name, num_dims, count, [&](int i) {
    return AttrValue(PartialShapeFromC(dims ? dims[i] : nullptr, num_dims[i]));
  });
}

void TF_SetAttrTensorShapeProto(TF_OperationDescription* description, const char* name,
                                const void* proto, size_t proto_len, TF_Status* status) {
  Guard(status, [&] { Store(description, name, ParseShape(proto, proto_len)); });
}

void TF_SetAttrTensorShapeProtoList(TF_OperationDescription* description, const char* name,
                                    const void* const* protos, const size_t* proto_lens, int count,
                                    TF_Status* status) {
  Guard(status, [&] {
    const auto item = [&](int i) { return ParseShape(protos[i], SpanOf(proto_lens, count)[i]); };
    Store(description, name, ListOf(protos, count, item));
  });
}

void TF_SetAttrTensor(TF_OperationDescription* description, const char* name, TF_Tensor* value,
                      TF_Status* status) {
  Guard(status, [&] { Store(description, name, CopyOf(value)); });
}

void TF_SetAttrTensorList(TF_OperationDescription* description, const char* name,
                          TF_Tensor* const* values, int count, TF_Status* status) {
  Guard(status, [&] {
    Store(description, name, ListOf(values, count, [&](int i) { return CopyOf(values[i]); }));
  });
}

void TF_SetAttrValueProto(TF_OperationDescription* description, const char* name, const void* proto,
                          size_t proto_len, TF_Status* status) {
  Guard(status, [&] { Store(description, name, ParseAttrValue(BytesOf(proto, proto_len))); });
}
