// Putting an op together: its name, device, inputs and attributes.
#include "capi/eager/objects.h"
#include "core/codec.h"
#include "core/codec_parts.h"
#include "core/op_registry.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

using Kind = AttrValue::Kind;

// With no status, the op keeps the error for when it is run.
void SetAttr(const TFE_Op* given, const char* name, TF_Status* status,
             FunctionRef<AttrValue()> make) {
  auto* op = const_cast<TFE_Op*>(given);
  Guard(status, [&] {
    Deref(op);
    try {
      TFC_REQUIRE(name, "its name is null");
      op->SetAttr(name, make());
    } catch (...) {
      const Error cause = CurrentError();
      const Error error(cause.code() == Code::kDataLoss ? Code::kInvalidArgument : cause.code(),
                        StrCat("cannot set attribute '", Text(name), "' of ", op->attrs.op_name,
                               ": ", cause.message()));
      if (!status && !op->deferred_error) op->deferred_error = error;
      throw Error(error);
    }
  });
}

// `arrays_exist` says that no array behind `item` is null.
void SetList(TFE_Op* op, const char* name, TF_Status* status, bool arrays_exist, int count,
             FunctionRef<AttrValue(int)> item) {
  SetAttr(op, name, status, [&] {
    TFC_REQUIRE(count == 0 || (count > 0 && arrays_exist), "there is no list of ", count, " items");
    std::vector<AttrValue> items;
    items.reserve(count);
    for (int i = 0; i < count; ++i) items.push_back(item(i));
    return AttrValue::List(std::move(items));
  });
}

FunctionName AsFunction(const TFE_Op* op) { return {Deref(op).attrs.op_name, op->attrs.values}; }

TF_AttrType AttrTypeOf(const TFE_Op& op, std::string_view name, unsigned char& is_list) {
  const AttrDef* attr = op.schema().FindAttr(name);
  is_list = attr && attr->is_list;
  if (!attr && op.function && (name == "config_proto" || name == "executor_type")) {
    return TF_ATTR_STRING;
  }
  TFC_REQUIRE(attr, op.attrs.op_name, " has no attribute '", name, "'");
  constexpr std::pair<Kind, TF_AttrType> kTypes[] = {
      {Kind::kString, TF_ATTR_STRING}, {Kind::kInt, TF_ATTR_INT},
      {Kind::kFloat, TF_ATTR_FLOAT},   {Kind::kBool, TF_ATTR_BOOL},
      {Kind::kType, TF_ATTR_TYPE},     {Kind::kShape, TF_ATTR_SHAPE},
      {Kind::kTensor, TF_ATTR_TENSOR}, {Kind::kFunction, TF_ATTR_FUNC}};
  for (const auto& [kind, type] : kTypes) {
    if (kind == attr->kind) return type;
  }
  return TF_ATTR_PLACEHOLDER;
}

int LengthOf(const TFE_Op& op, const std::vector<ArgDef>& args, std::string_view name) {
  for (const ArgDef& arg : args) {
    if (arg.name != name) continue;
    const std::string& attr = arg.number_attr.empty() ? arg.type_list_attr : arg.number_attr;
    if (attr.empty()) return 1;
    const AttrValue* value = op.attrs.values.Find(attr);
    if (const AttrDef* def = op.schema().FindAttr(attr); def && !value) value = &def->default_value;
    if (!value || value->kind() == Kind::kNone) {
      Fail(Code::kNotFound, "the length of '", name, "' needs the attribute '", attr, "'");
    }
    return static_cast<int>(arg.number_attr.empty() ? std::ssize(value->as_list())
                                                    : value->as_int());
  }
  Fail(Code::kInvalidArgument, op.attrs.op_name, " has no such argument as '", name, "'");
}

}  // namespace

void TFE_Op::Reset(std::string_view name) {
  const OpDef* found = OpRegistry::Global().Find(name);
  Ref<const EagerFunction> called = found ? nullptr : context->calls.FindFunction(name);
  if (!found && !called) {
    Fail(Code::kNotFound, "'", name, "' is neither an op that tfcore has nor a function of the ",
         "context");
  }
  attrs = {std::string(name), {}};
  primitive = found;
  function = std::move(called);
  inputs.clear();
  next_argument = 0;
  cancellation = nullptr;
  deferred_error.reset();
}

void TFE_Op::SetDevice(std::string_view name) {
  TFC_REQUIRE(name.empty() || name.starts_with('/'), "'", name,
              "' is not the name of a device, such as '/device:CPU:0'");
  if (name != requested_device) requested_device = ToString(DeviceSpec::Parse(name));
  last_place = nullptr;
}

const OpDef& TFE_Op::schema() const {
  if (!primitive && !function) Fail(Code::kFailedPrecondition, "the op has no type yet");
  return primitive ? *primitive : function->def.signature;
}

void TFE_Op::SetAttr(std::string_view name, AttrValue value) {
  if (!attrs.values.Has(name)) attrs.values.Set(name, std::move(value));
}

void TFE_Op::AddInput(TFE_TensorHandle& input) {
  const std::vector<ArgDef>& args = schema().inputs;
  inputs.push_back(HandleRef::Share(&input));
  if (next_argument < 0 || next_argument >= std::ssize(args)) return;
  const ArgDef& arg = args[next_argument++];
  if (!arg.number_attr.empty() || !arg.type_list_attr.empty()) {
    next_argument = -1;  // A list that comes one handle at a time has no visible end.
  } else if (!arg.type_attr.empty() && !arg.is_ref) {
    SetAttr(arg.type_attr, input.dtype);
  }
}

void TFE_Op::AddInputList(std::span<TFE_TensorHandle* const> list) {
  std::vector<DType> types;
  for (TFE_TensorHandle* input : list) types.push_back(Deref(input).dtype);
  const std::vector<ArgDef>& args = schema().inputs;
  if (next_argument >= 0 && next_argument < std::ssize(args)) {
    const ArgDef& arg = args[next_argument++];
    if (!arg.type_list_attr.empty()) {
      SetAttr(arg.type_list_attr, AttrValue::Types(types));
    } else if (!arg.number_attr.empty()) {
      SetAttr(arg.number_attr, std::ssize(types));
      if (!arg.type_attr.empty() && !types.empty()) SetAttr(arg.type_attr, types[0]);
    } else if (function) {
      next_argument = -1;  // All of a function's arguments may come as one list.
    } else {
      --next_argument;
      Fail(Code::kInvalidArgument, "input '", arg.name, "' of ", attrs.op_name,
           " is one tensor, not a list");
    }
  }
  for (TFE_TensorHandle* input : list) inputs.push_back(HandleRef::Share(input));
}

TFE_Op* TFE_NewOp(TFE_Context* context, const char* op_or_function_name, TF_Status* status) {
  return GuardOrNull(status, [&] {
    auto op = MakeRef<TFE_Op>();
    op->context = Ref<TFE_Context>::Share(&Deref(context));
    op->Reset(Text(op_or_function_name));
    return op.Leak();
  });
}

void TFE_DeleteOp(TFE_Op* op) {
  if (op) op->Release();
}

void TFE_OpReset(TFE_Op* op, const char* op_or_function_name, const char* device_name,
                 TF_Status* status) {
  Guard(status, [&] {
    Deref(op).Reset(Text(op_or_function_name));
    op->SetDevice(Text(device_name));
  });
}

const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status) {
  return GuardOrNull(status, [&] { return Deref(op).attrs.op_name.c_str(); });
}

TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status) {
  return GuardOrNull(status, [&] { return Deref(op).context.get(); });
}

void TFE_OpSetDevice(TFE_Op* op, const char* device_name, TF_Status* status) {
  Guard(status, [&] { Deref(op).SetDevice(Text(device_name)); });
}

const char* TFE_OpGetDevice(const TFE_Op* op, TF_Status* status) {
  return GuardOrNull(status, [&] {
    return (Deref(op).last_place ? op->last_place->name : op->requested_device).c_str();
  });
}

void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status) {
  Guard(status, [&] { Deref(op).AddInput(Deref(input)); });
}

void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int num_inputs, TF_Status* status) {
  Guard(status, [&] { Deref(op).AddInputList(SpanOf(inputs, num_inputs)); });
}

int TFE_OpGetFlatInputCount(const TFE_Op* op, TF_Status* status) {
  return GuardOr<int>(status, -1, [&] { return static_cast<int>(Deref(op).inputs.size()); });
}

TFE_TensorHandle* TFE_OpGetFlatInput(const TFE_Op* op, int index, TF_Status* status) {
  return GuardOrNull(status, [&] {
    TFC_REQUIRE(index >= 0 && index < std::ssize(Deref(op).inputs), "the op has no input ", index);
    return op->inputs[index].get();
  });
}

int TFE_OpGetInputLength(TFE_Op* op, const char* input_name, TF_Status* status) {
  return GuardOr<int>(
      status, -1, [&] { return LengthOf(Deref(op), Deref(op).schema().inputs, Text(input_name)); });
}

int TFE_OpGetOutputLength(TFE_Op* op, const char* output_name, TF_Status* status) {
  return GuardOr<int>(status, -1, [&] {
    return LengthOf(Deref(op), Deref(op).schema().outputs, Text(output_name));
  });
}

TF_AttrType TFE_OpGetAttrType(TFE_Op* op, const char* attr_name, unsigned char* is_list,
                              TF_Status* status) {
  return GuardOr<TF_AttrType>(
      status, TF_ATTR_INT, [&] { return AttrTypeOf(Deref(op), Text(attr_name), Deref(is_list)); });
}

TF_AttrType TFE_OpNameGetAttrType(TFE_Context* context, const char* op_or_function_name,
                                  const char* attr_name, unsigned char* is_list,
                                  TF_Status* status) {
  const auto op = Ref<TFE_Op>::Adopt(TFE_NewOp(context, op_or_function_name, status));
  return op ? TFE_OpGetAttrType(op.get(), attr_name, is_list, status) : TF_ATTR_INT;
}

void TFE_OpSetAttrString(TFE_Op* op, const char* attr_name, const void* value, size_t length) {
  SetAttr(op, attr_name, nullptr, [&] { return std::string(BytesOf(value, length)); });
}

void TFE_OpSetAttrInt(TFE_Op* op, const char* attr_name, int64_t value) {
  SetAttr(op, attr_name, nullptr, [&] { return value; });
}

void TFE_OpSetAttrFloat(TFE_Op* op, const char* attr_name, float value) {
  SetAttr(op, attr_name, nullptr, [&] { return value; });
}

void TFE_OpSetAttrBool(TFE_Op* op, const char* attr_name, unsigned char value) {
  SetAttr(op, attr_name, nullptr, [&] { return value != 0; });
}

void TFE_OpSetAttrType(TFE_Op* op, const char* attr_name, TF_DataType value) {
  // Wrappers pass 0 for a type that they leave to the inputs or to the default.
  if (value != 0) SetAttr(op, attr_name, nullptr, [&] { return FromC(value); });
}

void TFE_OpSetAttrShape(TFE_Op* op, const char* attr_name, const int64_t* dims, int num_dims,
                        TF_Status* status) {
  SetAttr(op, attr_name, status, [&] { return PartialShapeFromC(dims, num_dims); });
}

void TFE_OpSetAttrFunction(TFE_Op* op, const char* attr_name, const TFE_Op* value) {
  SetAttr(op, attr_name, nullptr, [&] { return AsFunction(value); });
}

void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* attr_name, const char* data, size_t length) {
  SetAttr(op, attr_name, nullptr, [&] { return FunctionName{std::string(BytesOf(data, length))}; });
}

void TFE_OpSetAttrTensor(TFE_Op* op, const char* attr_name, TF_Tensor* tensor, TF_Status* status) {
  SetAttr(op, attr_name, status, [&] { return Deref(tensor).tensor.ToHost().Clone(); });
}

void TFE_OpSetAttrStringList(TFE_Op* op, const char* attr_name, const void* const* values,
                             const size_t* lengths, int num_values) {
  SetList(op, attr_name, nullptr, values && lengths, num_values,
          [&](int i) { return std::string(BytesOf(values[i], lengths[i])); });
}

void TFE_OpSetAttrIntList(TFE_Op* op, const char* attr_name, const int64_t* values,
                          int num_values) {
  SetList(op, attr_name, nullptr, values, num_values, [&](int i) { return values[i]; });
}

void TFE_OpSetAttrFloatList(TFE_Op* op, const char* attr_name, const float* values,
                            int num_values) {
  SetList(op, attr_name, nullptr, values, num_values, [&](int i) { return values[i]; });
}

void TFE_OpSetAttrBoolList(TFE_Op* op, const char* attr_name, const unsigned char* values,
                           int num_values) {
  SetList(op, attr_name, nullptr, values, num_values, [&](int i) { return values[i] != 0; });
}

void TFE_OpSetAttrTypeList(TFE_Op* op, const char* attr_name, const TF_DataType* values,
                           int num_values) {
  SetList(op, attr_name, nullptr, values, num_values, [&](int i) { return FromC(values[i]); });
}

void TFE_OpSetAttrShapeList(TFE_Op* op, const char* attr_name, const int64_t** dims,
                            const int* num_dims, int num_values, TF_Status* status) {
  SetList(op, attr_name, status, num_dims, num_values,
          [&](int i) { return PartialShapeFromC(dims ? dims[i] : nullptr, num_dims[i]); });
}

void TFE_OpSetAttrFunctionList(TFE_Op* op, const char* attr_name, const TFE_Op** values,
                               int num_values) {
  SetList(op, attr_name, nullptr, values, num_values, [&](int i) { return AsFunction(values[i]); });
}

void TFE_OpSetAttrValueProto(const TFE_Op* op, const char* attr_name, const void* proto,
                             size_t proto_len, TF_Status* status) {
  SetAttr(op, attr_name, status, [&] { return DecodeAttrValue(BytesOf(proto, proto_len)); });
}

const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op) { return op ? &op->attrs : nullptr; }

void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs) {
  if (!op || !attrs) return;
  for (const auto& [name, value] : attrs->values) op->SetAttr(name, value);
}

void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* buffer, TF_Status* status) {
  Guard(status, [&] {
    enum : uint8_t { kName = 1, kAttrs = 2 };
    AttrMap values = Deref(attrs).values;
    if (const OpDef* op = OpRegistry::Global().Find(attrs->op_name)) {
      for (const AttrDef& attr : op->attrs) {
        if (values.Has(attr.name) || attr.default_value.kind() == Kind::kNone) continue;
        values.Set(attr.name, attr.default_value);
      }
    }
    proto::Writer writer;
    EncodeAttrMap(kAttrs, values, writer.BytesIfSet(kName, attrs->op_name));
    FillBuffer(buffer, writer.bytes());
  });
}
