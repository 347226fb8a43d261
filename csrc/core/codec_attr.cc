// AttrValue and OpDef.
#include "core/codec.h"
#include "core/codec_parts.h"

namespace tfcore {
namespace {

using proto::Field;
using proto::Fields;
using proto::WireType;
using proto::Writer;
using Kind = AttrValue::Kind;

// A list numbers its fields as a single value does, but for functions.
enum ValueField : uint8_t {
  kList = 1,
  kString = 2,
  kInt = 3,
  kFloat = 4,
  kBool = 5,
  kType = 6,
  kShape = 7,
  kTensor = 8,
  kPlaceholder = 9,
  kListedFunction = 9,
  kFunction = 10,
};
enum OpField : uint8_t {
  kOpName = 1,
  kInputs = 2,
  kOutputs = 3,
  kAttrs = 4,
  kDeprecation = 8,
  kAggregate = 16,
  kStateful = 17,
  kCommutative = 18,
  kAllowsUninitialized = 19,
  kControlOutputs = 20,
};
enum ArgField : uint8_t {
  kArgName = 1,
  kArgType = 3,
  kTypeAttr = 4,
  kNumberAttr = 5,
  kTypeListAttr = 6,
  kIsRef = 16,
};
enum AttrField : uint8_t {
  kAttrName = 1,
  kAttrType = 2,
  kDefault = 3,
  kHasMinimum = 5,
  kMinimum = 6,
  kAllowed = 7,
};

// Indexed by Kind.
constexpr std::string_view kKindNames[] = {"",     "string", "int",    "float", "bool",
                                           "type", "shape",  "tensor", "func"};

DType DTypeOrInvalid(int64_t number) {
  return number == 0 ? DType::kInvalid : DTypeFromNumber(number);
}

AttrValue FromVarint(uint32_t number, uint64_t value) {
  if (number == kInt) return static_cast<int64_t>(value);
  if (number == kBool) return value != 0;
  return DTypeOrInvalid(static_cast<int64_t>(value));
}

AttrValue FromBytes(const Field& field) {
  if (field.number == kShape) return DecodeShape(field.as_bytes());
  std::string bytes(field.as_bytes());
  return field.number == kTensor ? AttrValue::EncodedTensor(std::move(bytes)) : std::move(bytes);
}

AttrValue DecodeFunctionName(std::string_view bytes, int depth) {
  FunctionName function;
  for (const Field& field : Fields(bytes)) {
    if (field.number == 1) function.name = field.as_bytes();
    if (field.number == 2) DecodeAttrEntry(field, function.attrs, depth + 1);
  }
  return function;
}

AttrValue DecodeList(std::string_view bytes, int depth) {
  std::vector<AttrValue> items;
  for (const Field& field : Fields(bytes)) {
    if (field.number == kInt || field.number == kBool || field.number == kType) {
      for (std::string_view rest = field.as_packed(WireType::kVarint); !rest.empty();) {
        items.push_back(FromVarint(field.number, proto::TakeVarint(rest)));
      }
    } else if (field.number == kFloat) {
      for (std::string_view rest = field.as_packed(WireType::kFixed32); !rest.empty();) {
        items.push_back(proto::TakeFixed<float>(rest));
      }
    } else if (field.number == kString || field.number == kShape || field.number == kTensor) {
      items.push_back(FromBytes(field));
    } else if (field.number == kListedFunction) {
      items.push_back(DecodeFunctionName(field.as_bytes(), depth));
    }
  }
  for (const AttrValue& item : items) {
    TFC_REQUIRE(item.kind() == items[0].kind(), "a stored list mixes ", items[0].kind(), " and ",
                item.kind());
  }
  return AttrValue::List(std::move(items));
}

AttrValue DecodeValue(std::string_view bytes, int depth) {
  proto::CheckDepth(depth);
  Field last;
  for (const Field& field : Fields(bytes)) {
    if (field.number <= kFunction) last = field;
  }
  switch (last.number) {
    case kList:
      return DecodeList(last.as_bytes(), depth);
    case kInt:
    case kBool:
    case kType:
      return FromVarint(last.number, last.as_uint());
    case kFloat:
      return last.as_float();
    case kString:
    case kShape:
    case kTensor:
      return FromBytes(last);
    case kPlaceholder:
      return AttrValue::Placeholder(std::string(last.as_bytes()));
    case kFunction:
      return DecodeFunctionName(last.as_bytes(), depth);
    default:
      return {};
  }
}

// A list of numbers as protobuf's own libraries write it. Other lists stay as they are.
std::string PackNumbers(std::string list) {
  std::string packed;
  uint32_t number = 0;
  for (const Field& field : Fields(list)) {
    if (field.type == proto::WireType::kBytes || (number && field.number != number)) return list;
    number = field.number;
    packed += field.payload;
  }
  return Writer().BytesIfSet(number, packed).Take();
}

void EncodeValue(const AttrValue& value, bool in_list, Writer& writer) {
  switch (value.kind()) {
    case Kind::kNone:
      break;
    case Kind::kString:
      writer.Bytes(kString, value.as_string());
      break;
    case Kind::kInt:
      writer.Int(kInt, value.as_int());
      break;
    case Kind::kFloat:
      writer.Float(kFloat, value.as_float());
      break;
    case Kind::kBool:
      writer.Int(kBool, value.as_bool() ? 1 : 0);
      break;
    case Kind::kType:
      writer.Int(kType, static_cast<int>(value.as_type()));
      break;
    case Kind::kShape:
      writer.Bytes(kShape, EncodeShape(value.as_shape()));
      break;
    case Kind::kTensor:
      if (const std::string* encoded = value.encoded_tensor()) {
        writer.Bytes(kTensor, *encoded);
      } else {
        writer.Bytes(kTensor, EncodeTensor(value.as_tensor()));
      }
      break;
    case Kind::kFunction: {
      Writer function;
      function.BytesIfSet(1, value.as_function().name);
      EncodeAttrMap(2, value.as_function().attrs, function);
      writer.Bytes(in_list ? kListedFunction : kFunction, function.bytes());
      break;
    }
    case Kind::kPlaceholder:
      writer.Bytes(kPlaceholder, value.as_placeholder());
      break;
    case Kind::kList: {
      Writer list;
      for (const AttrValue& item : value.as_list()) EncodeValue(item, true, list);
      writer.Bytes(kList, PackNumbers(list.Take()));
      break;
    }
  }
}

ArgDef DecodeArgDef(std::string_view bytes) {
  ArgDef arg;
  for (const Field& field : Fields(bytes)) {
    if (field.number == kArgName) arg.name = field.as_bytes();
    if (field.number == kTypeAttr) arg.type_attr = field.as_bytes();
    if (field.number == kNumberAttr) arg.number_attr = field.as_bytes();
    if (field.number == kTypeListAttr) arg.type_list_attr = field.as_bytes();
    if (field.number == kIsRef) arg.is_ref = field.as_bool();
    if (field.number == kArgType) arg.type = DTypeOrInvalid(field.as_int());
  }
  return arg;
}

std::string EncodeArgDef(const ArgDef& arg) {
  return Writer()
      .BytesIfSet(kArgName, arg.name)
      .IntIfSet(kArgType, static_cast<int>(arg.type))
      .BytesIfSet(kTypeAttr, arg.type_attr)
      .BytesIfSet(kNumberAttr, arg.number_attr)
      .BytesIfSet(kTypeListAttr, arg.type_list_attr)
      .IntIfSet(kIsRef, arg.is_ref ? 1 : 0)
      .Take();
}

void SetAttrType(std::string_view type, AttrDef& attr) {
  attr.is_list = type.starts_with("list(") && type.ends_with(")");
  const std::string_view item = attr.is_list ? type.substr(5, type.size() - 6) : type;
  for (size_t kind = 1; kind < std::size(kKindNames); ++kind) {
    if (item == kKindNames[kind]) attr.kind = static_cast<Kind>(kind);
  }
  TFC_REQUIRE(attr.kind != Kind::kNone, "attribute '", attr.name, "' has the unknown type '", type,
              "'");
}

AttrDef DecodeAttrDef(std::string_view bytes) {
  AttrDef attr;
  attr.name = proto::FindBytes(bytes, kAttrName);
  SetAttrType(proto::FindBytes(bytes, kAttrType), attr);
  attr.default_value = DecodeAttrValue(proto::FindBytes(bytes, kDefault));
  if (proto::FindInt(bytes, kHasMinimum) != 0) attr.minimum = proto::FindInt(bytes, kMinimum);
  const AttrValue allowed = DecodeAttrValue(proto::FindBytes(bytes, kAllowed));
  if (allowed.kind() == Kind::kList) attr.allowed = allowed.as_list();
  return attr;
}

std::string EncodeAttrDef(const AttrDef& attr) {
  const std::string item = ToString(attr.kind);
  Writer writer;
  writer.Bytes(kAttrName, attr.name)
      .Bytes(kAttrType, attr.is_list ? StrCat("list(", item, ")") : item)
      .BytesIfSet(kDefault, EncodeAttrValue(attr.default_value));
  if (attr.minimum) writer.Int(kHasMinimum, 1).IntIfSet(kMinimum, *attr.minimum);
  if (!attr.allowed.empty()) writer.Bytes(kAllowed, EncodeAttrValue(AttrValue::List(attr.allowed)));
  return writer.Take();
}

}  // namespace

void DecodeAttrEntry(const Field& entry, AttrMap& attrs, int depth) {
  const proto::MapEntry attr(entry);
  attrs.Set(attr.key, DecodeValue(attr.value, depth));
}

void EncodeAttrMap(uint32_t number, const AttrMap& attrs, Writer& writer) {
  for (const auto& [name, value] : attrs) writer.Entry(number, name, EncodeAttrValue(value));
}

AttrValue DecodeAttrValue(std::string_view attr_value) { return DecodeValue(attr_value, 0); }

std::string EncodeAttrValue(const AttrValue& value) {
  Writer writer;
  EncodeValue(value, false, writer);
  return writer.Take();
}

OpDef DecodeOpDef(std::string_view op_def) {
  OpDef op;
  for (const Field& field : Fields(op_def)) {
    if (field.number == kOpName) op.name = field.as_bytes();
    if (field.number == kInputs) op.inputs.push_back(DecodeArgDef(field.as_bytes()));
    if (field.number == kOutputs) op.outputs.push_back(DecodeArgDef(field.as_bytes()));
    if (field.number == kAttrs) op.attrs.push_back(DecodeAttrDef(field.as_bytes()));
    if (field.number == kControlOutputs) op.control_outputs.emplace_back(field.as_bytes());
    if (field.number == kAggregate) op.is_aggregate = field.as_bool();
    if (field.number == kStateful) op.is_stateful = field.as_bool();
    if (field.number == kCommutative) op.is_commutative = field.as_bool();
    if (field.number == kAllowsUninitialized) op.allows_uninitialized_input = field.as_bool();
    if (field.number == kDeprecation) {
      op.deprecation_version = static_cast<int>(proto::FindInt(field.as_bytes(), 1));
      op.deprecation_reason = proto::FindBytes(field.as_bytes(), 2);
    }
  }
  return op;
}

std::string EncodeOpDef(const OpDef& op) {
  Writer writer;
  writer.BytesIfSet(kOpName, op.name);
  for (const ArgDef& arg : op.inputs) writer.Bytes(kInputs, EncodeArgDef(arg));
  for (const ArgDef& arg : op.outputs) writer.Bytes(kOutputs, EncodeArgDef(arg));
  for (const AttrDef& attr : op.attrs) writer.Bytes(kAttrs, EncodeAttrDef(attr));
  Writer deprecation;
  deprecation.IntIfSet(1, op.deprecation_version).BytesIfSet(2, op.deprecation_reason);
  writer.BytesIfSet(kDeprecation, deprecation.bytes())
      .IntIfSet(kAggregate, op.is_aggregate ? 1 : 0)
      .IntIfSet(kStateful, op.is_stateful ? 1 : 0)
      .IntIfSet(kCommutative, op.is_commutative ? 1 : 0)
      .IntIfSet(kAllowsUninitialized, op.allows_uninitialized_input ? 1 : 0);
  for (const std::string& name : op.control_outputs) writer.Bytes(kControlOutputs, name);
  return writer.Take();
}

}  // namespace tfcore
