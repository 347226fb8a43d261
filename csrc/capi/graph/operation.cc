// Reading an operation: its edges and its attributes.
#include <algorithm>

#include "capi/graph/types.h"
#include "core/codec.h"
#include "graph/confine.h"
#include "graph/import.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

using Kind = AttrValue::Kind;

template <typename T>
T Read(const TF_Operation* oper, TF_Status* status, T fallback, FunctionRef<T(Node&)> read) {
  WithNode(oper, status, [&](Node& node) { fallback = read(node); });
  return fallback;
}

int Count(const TF_Operation* oper, FunctionRef<size_t(Node&)> count) {
  return Read<int>(oper, nullptr, 0, [&](Node& node) { return static_cast<int>(count(node)); });
}

TF_DataType TypeNumber(DType type, bool is_ref) {
  constexpr int kRefOffset = 100;
  return static_cast<TF_DataType>(static_cast<int>(type) + (is_ref ? kRefOffset : 0));
}

// Calls `visit` with each consumer of an output, or for the index -1 of the control output, and its
// position among them. Returns their number.
int VisitConsumers(TF_Operation* oper, int index, FunctionRef<void(int, TF_Input)> visit) {
  return Count(oper, [&](Node&) {
    oper->graph->IndexConsumers();
    int count = 0;
    for (const TF_Input& consumer : oper->consumers) {
      const int source =
          consumer.index < 0 ? -1 : consumer.oper->node->inputs[consumer.index].index;
      if (source == index) visit(count++, consumer);
    }
    return static_cast<size_t>(count);
  });
}

// Which code a missing attribute has differs from getter to getter, as it does in TensorFlow.
void WithAttr(const TF_Operation* oper, const char* name, Code if_missing, TF_Status* status,
              FunctionRef<void(const AttrValue&)> use) {
  WithNode(oper, status, [&](Node& node) {
    const AttrValue* value = node.attrs.Find(Text(name));
    if (!value) Fail(if_missing, "operation '", node.name, "' has no attribute '", Text(name), "'");
    try {
      use(*value);
    } catch (const Error& error) {
      Fail(error.code(), "attribute '", name, "' of operation '", node.name,
           "': ", error.message());
    }
  });
}

void WithScalar(const TF_Operation* oper, const char* name, TF_Status* status,
                FunctionRef<void(const AttrValue&)> use) {
  WithAttr(oper, name, Code::kNotFound, status, use);
}

// Visits as many items as the caller's array has room for.
void WithItems(const TF_Operation* oper, const char* name, const void* array, int capacity,
               TF_Status* status, FunctionRef<void(size_t, const AttrValue&)> use,
               Code if_missing = Code::kInvalidArgument) {
  WithAttr(oper, name, if_missing, status, [&](const AttrValue& list) {
    const size_t count = std::min<size_t>(list.as_list().size(), std::max(capacity, 0));
    CheckArray(array, static_cast<int64_t>(count));
    for (size_t i = 0; i < count; ++i) use(i, list.as_list()[i]);
  });
}

TF_AttrType TypeOfKind(Kind kind) {
  TFC_REQUIRE(kind != Kind::kNone, "it has no value");
  if (kind == Kind::kFunction) return TF_ATTR_FUNC;
  if (kind == Kind::kPlaceholder) return TF_ATTR_PLACEHOLDER;
  static_assert(static_cast<int>(Kind::kTensor) - static_cast<int>(Kind::kString) ==
                TF_ATTR_TENSOR);
  return static_cast<TF_AttrType>(static_cast<int>(kind) - static_cast<int>(Kind::kString));
}

int64_t TotalSize(const AttrValue& value) {
  if (value.kind() == Kind::kString) return std::ssize(value.as_string());
  return value.kind() == Kind::kShape ? value.as_shape().rank() : -1;
}

TF_AttrMetadata Describe(const AttrValue& value, const AttrDef* declared) {
  if (value.kind() != Kind::kList) return {0, -1, TypeOfKind(value.kind()), TotalSize(value)};
  const std::vector<AttrValue>& items = value.as_list();
  const Kind kind = !items.empty() ? items[0].kind() : declared ? declared->kind : Kind::kString;
  int64_t total = kind == Kind::kString || kind == Kind::kShape ? 0 : -1;
  for (const AttrValue& item : items) total += std::max<int64_t>(TotalSize(item), 0);
  return {1, std::ssize(items), TypeOfKind(kind), total};
}

const std::string& AttrName(const Node& node, int index) {
  if (index < 0 || static_cast<size_t>(index) >= node.attrs.size()) {
    Fail(Code::kOutOfRange, "operation '", node.name, "' has no attribute number ", index);
  }
  return node.attrs.begin()[index].first;
}

}  // namespace

const char* TF_OperationName(TF_Operation* oper) { return oper ? oper->node->name.c_str() : ""; }

const char* TF_OperationOpType(TF_Operation* oper) {
  return oper ? oper->node->op->name.c_str() : "";
}

const char* TF_OperationDevice(TF_Operation* oper) {
  return oper ? oper->node->device.c_str() : "";
}

void TF_OperationToNodeDef(TF_Operation* oper, TF_Buffer* node_def, TF_Status* status) {
  WithNode(oper, status, [&](Node& node) {
    FillBuffer(node_def, EncodeNodeDef(WithoutConfinement(ExportNode(node))));
  });
}

int TF_OperationNumInputs(TF_Operation* oper) {
  return Count(oper, [](Node& node) { return node.inputs.size(); });
}

int TF_OperationNumOutputs(TF_Operation* oper) {
  return Count(oper, [](Node& node) { return node.output_types.size(); });
}

int TF_OperationNumControlInputs(TF_Operation* oper) {
  return TF_OperationGetControlInputs(oper, nullptr, 0);
}

int TF_OperationNumControlOutputs(TF_Operation* oper) {
  return TF_OperationGetControlOutputs(oper, nullptr, 0);
}

int TF_OperationOutputNumConsumers(TF_Output output) {
  return TF_OperationOutputConsumers(output, nullptr, 0);
}

TF_DataType TF_OperationInputType(TF_Input input) {
  return Read<TF_DataType>(input.oper, nullptr, {}, [&](Node& node) {
    const DType type = node.input_types.at(input.index);
    return TypeNumber(type, node.is_known_op && node.InputArg(input.index).is_ref);
  });
}

TF_DataType TF_OperationOutputType(TF_Output output) {
  return Read<TF_DataType>(output.oper, nullptr, {}, [&](Node&) {
    const Output tensor = output.oper->graph->Unwrap(output);
    return TypeNumber(tensor.dtype(), tensor.is_ref());
  });
}

int TF_OperationInputListLength(TF_Operation* oper, const char* argument, TF_Status* status) {
  return Read<int>(oper, status, -1,
                   [&](Node& node) { return node.InputRange(Text(argument)).size(); });
}

int TF_OperationOutputListLength(TF_Operation* oper, const char* argument, TF_Status* status) {
  return Read<int>(oper, status, -1,
                   [&](Node& node) { return node.OutputRange(Text(argument)).size(); });
}

TF_Output TF_OperationInput(TF_Input input) {
  return Read<TF_Output>(input.oper, nullptr, {nullptr, -1}, [&](Node& node) {
    return input.oper->graph->Wrap(node.inputs.at(input.index));
  });
}

void TF_OperationAllInputs(TF_Operation* oper, TF_Output* inputs, int capacity) {
  WithNode(oper, nullptr, [&](Node& node) {
    for (int i = 0; inputs && i < capacity && i < std::ssize(node.inputs); ++i) {
      inputs[i] = oper->graph->Wrap(node.inputs[i]);
    }
  });
}

int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int capacity) {
  if (output.index < 0) return 0;
  return VisitConsumers(output.oper, output.index, [&](int i, TF_Input consumer) {
    if (consumers && i < capacity) consumers[i] = consumer;
  });
}

int TF_OperationGetControlInputs(TF_Operation* oper, TF_Operation** inputs, int capacity) {
  return Count(oper, [&](Node& node) {
    for (int i = 0; inputs && i < capacity && i < std::ssize(node.control_inputs); ++i) {
      inputs[i] = oper->graph->Wrap(node.control_inputs[i]);
    }
    return node.control_inputs.size();
  });
}

int TF_OperationGetControlOutputs(TF_Operation* oper, TF_Operation** outputs, int capacity) {
  return VisitConsumers(oper, -1, [&](int i, TF_Input consumer) {
    if (outputs && i < capacity) outputs[i] = consumer.oper;
  });
}

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* oper, const char* name,
                                            TF_Status* status) {
  TF_AttrMetadata metadata{0, -1, TF_ATTR_STRING, -1};
  WithAttr(oper, name, Code::kInvalidArgument, status, [&](const AttrValue& value) {
    metadata = Describe(value, oper->node->op->FindAttr(name));
  });
  return metadata;
}

void TF_OperationGetAttrString(TF_Operation* oper, const char* name, void* value, size_t capacity,
                               TF_Status* status) {
  WithAttr(oper, name, Code::kInvalidArgument, status, [&](const AttrValue& attr) {
    const std::string& text = attr.as_string();
    if (capacity > 0) text.copy(&Deref(static_cast<char*>(value)), capacity);
  });
}

void TF_OperationGetAttrStringList(TF_Operation* oper, const char* name, void** values,
                                   size_t* lengths, int capacity, void* storage,
                                   size_t storage_size, TF_Status* status) {
  size_t used = 0;
  WithItems(oper, name, values, capacity, status, [&](size_t i, const AttrValue& item) {
    const std::string& text = item.as_string();
    TFC_REQUIRE(used + text.size() <= (storage ? storage_size : 0), "its strings need more than ",
                storage_size, " bytes");
    char* copy = static_cast<char*>(storage) + used;
    used += SpanOf(lengths, capacity)[i] = text.copy(copy, text.size());
    values[i] = copy;
  });
}

void TF_OperationGetAttrInt(TF_Operation* oper, const char* name, int64_t* value,
                            TF_Status* status) {
  WithScalar(oper, name, status, [&](const AttrValue& attr) { Deref(value) = attr.as_int(); });
}

void TF_OperationGetAttrIntList(TF_Operation* oper, const char* name, int64_t* values, int capacity,
                                TF_Status* status) {
  WithItems(oper, name, values, capacity, status,
            [&](size_t i, const AttrValue& item) { values[i] = item.as_int(); });
}

void TF_OperationGetAttrFloat(TF_Operation* oper, const char* name, float* value,
                              TF_Status* status) {
  WithScalar(oper, name, status, [&](const AttrValue& attr) { Deref(value) = attr.as_float(); });
}

void TF_OperationGetAttrFloatList(TF_Operation* oper, const char* name, float* values, int capacity,
                                  TF_Status* status) {
  WithItems(oper, name, values, capacity, status,
            [&](size_t i, const AttrValue& item) { values[i] = item.as_float(); });
}

void TF_OperationGetAttrBool(TF_Operation* oper, const char* name, unsigned char* value,
                             TF_Status* status) {
  WithScalar(oper, name, status, [&](const AttrValue& attr) { Deref(value) = attr.as_bool(); });
}

void TF_OperationGetAttrBoolList(TF_Operation* oper, const char* name, unsigned char* values,
                                 int capacity, TF_Status* status) {
  WithItems(oper, name, values, capacity, status,
            [&](size_t i, const AttrValue& item) { values[i] = item.as_bool(); });
}

void TF_OperationGetAttrType(TF_Operation* oper, const char* name, TF_DataType* value,
                             TF_Status* status) {
  WithScalar(oper, name, status,
             [&](const AttrValue& attr) { Deref(value) = ToC(attr.as_type()); });
}

void TF_OperationGetAttrTypeList(TF_Operation* oper, const char* name, TF_DataType* values,
                                 int capacity, TF_Status* status) {
  WithItems(oper, name, values, capacity, status,
            [&](size_t i, const AttrValue& item) { values[i] = ToC(item.as_type()); });
}

void TF_OperationGetAttrShape(TF_Operation* oper, const char* name, int64_t* dims, int capacity,
                              TF_Status* status) {
  WithScalar(oper, name, status, [&](const AttrValue& attr) {
    const int count = std::max(std::min(attr.as_shape().rank(), capacity), 0);
    std::copy_n(attr.as_shape().begin(), count, SpanOf(dims, count).begin());
  });
}

void TF_OperationGetAttrShapeList(TF_Operation* oper, const char* name, int64_t** dims,
                                  int* num_dims, int capacity, int64_t* storage, int storage_size,
                                  TF_Status* status) {
  int64_t* next = storage;
  const auto copy = [&](size_t i, const AttrValue& item) {
    const Shape& shape = item.as_shape();
    TFC_REQUIRE(next - storage + std::ssize(shape.dims()) <= (storage ? storage_size : 0),
                "its shapes have more than ", storage_size, " dimensions in all");
    SpanOf(num_dims, capacity)[i] = shape.rank();
    dims[i] = std::exchange(next, std::copy(shape.begin(), shape.end(), next));
  };
  WithItems(oper, name, dims, capacity, status, copy, Code::kNotFound);
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation* oper, const char* name, TF_Buffer* value,
                                         TF_Status* status) {
  WithAttr(oper, name, Code::kInvalidArgument, status,
           [&](const AttrValue& attr) { FillBuffer(value, EncodeShape(attr.as_shape())); });
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* oper, const char* name,
                                             TF_Buffer** values, int capacity, TF_Status* status) {
  WithItems(oper, name, values, capacity, status, [&](size_t i, const AttrValue& item) {
    values[i] = NewBuffer(EncodeShape(item.as_shape()));
  });
}

void TF_OperationGetAttrTensor(TF_Operation* oper, const char* name, TF_Tensor** value,
                               TF_Status* status) {
  if (value) *value = nullptr;
  WithScalar(oper, name, status, [&](const AttrValue& attr) {
    TF_Tensor*& result = Deref(value);
    result = TensorForCaller(attr.as_tensor());
  });
}

void TF_OperationGetAttrTensorList(TF_Operation* oper, const char* name, TF_Tensor** values,
                                   int capacity, TF_Status* status) {
  const auto copy = [&](size_t i, const AttrValue& item) {
    values[i] = TensorForCaller(item.as_tensor());
  };
  WithItems(oper, name, values, capacity, status, copy, Code::kNotFound);
}

void TF_OperationGetAttrValueProto(TF_Operation* oper, const char* name, TF_Buffer* value,
                                   TF_Status* status) {
  WithAttr(oper, name, Code::kInvalidArgument, status,
           [&](const AttrValue& attr) { FillBuffer(value, EncodeAttrValue(attr)); });
}

int TF_OperationGetNumAttrs(TF_Operation* oper) {
  return Count(oper, [](Node& node) { return node.attrs.size(); });
}

int TF_OperationGetAttrNameLength(TF_Operation* oper, int index) {
  return Read<int>(oper, nullptr, -1,
                   [&](Node& node) { return static_cast<int>(AttrName(node, index).size()); });
}

void TF_OperationGetAttrName(TF_Operation* oper, int index, char* name, TF_Status* status) {
  WithNode(oper, status,
           [&](Node& node) { AttrName(node, index).copy(&Deref(name), std::string::npos); });
}
