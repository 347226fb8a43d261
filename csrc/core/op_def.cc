#include "core/op_def.h"

#include <algorithm>

namespace tfcore {
namespace {

using Kind = AttrValue::Kind;

// Far above real use, and low enough that a damaged count cannot exhaust memory.
constexpr int64_t kMaxTensorsPerArgument = int64_t{1} << 20;

void CheckItem(const OpDef& op, const AttrDef& attr, const AttrValue& item) {
  TFC_REQUIRE(item.kind() == attr.kind, "attribute '", attr.name, "' of ", op.name, " takes ",
              attr.kind, " values, but got the ", item.kind(), " ", item);
  TFC_REQUIRE(attr.allowed.empty() ||
                  std::find(attr.allowed.begin(), attr.allowed.end(), item) != attr.allowed.end(),
              "attribute '", attr.name, "' of ", op.name, " is ", item, ", but must be one of ",
              StrJoin(attr.allowed));
}

void CheckAttr(const OpDef& op, const AttrDef& attr, const AttrValue& value) {
  if (attr.is_list) {
    TFC_REQUIRE(value.kind() == Kind::kList, "attribute '", attr.name, "' of ", op.name,
                " must be a list, but is ", value);
    for (const AttrValue& item : value.as_list()) CheckItem(op, attr, item);
    TFC_REQUIRE(static_cast<int64_t>(value.as_list().size()) >= attr.minimum.value_or(0),
                "attribute '", attr.name, "' of ", op.name, " needs at least ",
                attr.minimum.value_or(0), " items, but is ", value);
    return;
  }
  CheckItem(op, attr, value);
  if (attr.kind == Kind::kInt && attr.minimum) {
    TFC_REQUIRE(value.as_int() >= *attr.minimum, "attribute '", attr.name, "' of ", op.name,
                " must be at least ", *attr.minimum, ", but is ", value);
  }
}

int CountOf(const ArgDef& arg, const AttrMap& attrs) {
  int64_t count = 1;
  if (!arg.number_attr.empty()) count = attrs.GetInt(arg.number_attr);
  if (!arg.type_list_attr.empty()) count = std::ssize(attrs.Get(arg.type_list_attr).as_list());
  TFC_REQUIRE(count >= 0 && count <= kMaxTensorsPerArgument, "argument '", arg.name,
              "' cannot have ", count, " tensors");
  return static_cast<int>(count);
}

std::vector<DType> TypesOf(const std::vector<ArgDef>& args, const AttrMap& attrs) {
  std::vector<DType> types;
  types.reserve(args.size());
  for (const ArgDef& arg : args) {
    if (!arg.type_list_attr.empty()) {
      for (const AttrValue& type : attrs.Get(arg.type_list_attr).as_list()) {
        types.push_back(type.as_type());
      }
    } else {
      const DType type = arg.type_attr.empty() ? arg.type : attrs.GetType(arg.type_attr);
      types.insert(types.end(), CountOf(arg, attrs), type);
    }
  }
  return types;
}

NodeSpec::Range RangeOf(const std::vector<ArgDef>& args, const AttrMap& attrs,
                        std::string_view name) {
  int begin = 0;
  for (const ArgDef& arg : args) {
    const int end = begin + CountOf(arg, attrs);
    if (arg.name == name) return {begin, end};
    begin = end;
  }
  Fail(Code::kInvalidArgument, "the op has no argument named '", name, "'");
}

const ArgDef& ArgAt(const std::vector<ArgDef>& args, const AttrMap& attrs, int index) {
  int end = 0;
  for (const ArgDef& arg : args) {
    end += CountOf(arg, attrs);
    if (index < end) return arg;
  }
  Fail(Code::kInvalidArgument, "the op has no argument at position ", index);
}

}  // namespace

const AttrDef* OpDef::FindAttr(std::string_view attr_name) const {
  for (const AttrDef& attr : attrs) {
    if (attr.name == attr_name) return &attr;
  }
  return nullptr;
}

NodeSpec::NodeSpec() = default;
NodeSpec::NodeSpec(const NodeSpec& other) = default;
NodeSpec::NodeSpec(NodeSpec&& other) noexcept = default;
NodeSpec& NodeSpec::operator=(const NodeSpec& other) = default;
NodeSpec& NodeSpec::operator=(NodeSpec&& other) noexcept = default;
NodeSpec::~NodeSpec() = default;

NodeSpec::NodeSpec(const OpDef& schema, AttrMap given, std::string node_name)
    : name(std::move(node_name)), op(&schema), attrs(std::move(given)) {
  for (const AttrDef& attr : op->attrs) {
    const AttrValue* value = attrs.Find(attr.name);
    if (value && value->kind() != Kind::kNone) {
      CheckAttr(*op, attr, *value);
    } else if (value && attr.is_list) {  // Old files write an empty list as no value at all.
      attrs.Set(attr.name, AttrValue::List({}));
      CheckAttr(*op, attr, attrs.Get(attr.name));
    } else {
      TFC_REQUIRE(attr.default_value.kind() != Kind::kNone, op->name, " needs the attribute '",
                  attr.name, "'");
      attrs.Set(attr.name, attr.default_value);
    }
  }
  input_types = TypesOf(op->inputs, attrs);
  output_types = TypesOf(op->outputs, attrs);
}

NodeSpec::Range NodeSpec::InputRange(std::string_view arg) const {
  return RangeOf(op->inputs, attrs, arg);
}

NodeSpec::Range NodeSpec::OutputRange(std::string_view arg) const {
  return RangeOf(op->outputs, attrs, arg);
}

const ArgDef& NodeSpec::InputArg(int index) const { return ArgAt(op->inputs, attrs, index); }

const ArgDef& NodeSpec::OutputArg(int index) const { return ArgAt(op->outputs, attrs, index); }

void InferAttrs(const OpDef& op, const std::vector<std::vector<DType>>& argument_types,
                AttrMap& attrs) {
  TFC_REQUIRE(argument_types.size() == op.inputs.size(), op.name, " takes ", op.inputs.size(),
              " inputs, but got ", argument_types.size());
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const ArgDef& arg = op.inputs[i];
    const std::vector<DType>& types = argument_types[i];
    const auto settle = [&](const std::string& name, AttrValue value) {
      const AttrValue* known = attrs.Find(name);
      if (!known) return attrs.Set(name, std::move(value));
      TFC_REQUIRE(*known == value, "input '", arg.name, "' of ", op.name, " makes ", name, " ",
                  value, ", but ", name, " is already ", *known);
    };
    if (!arg.type_list_attr.empty()) {
      settle(arg.type_list_attr, AttrValue::Types(types));
      continue;
    }
    if (!arg.number_attr.empty()) {
      settle(arg.number_attr, static_cast<int64_t>(types.size()));
    } else {
      TFC_REQUIRE(types.size() == 1, "input '", arg.name, "' of ", op.name,
                  " is one tensor, but got ", types.size());
    }
    for (DType type : types) {
      if (!arg.type_attr.empty()) {
        settle(arg.type_attr, type);
      } else {
        TFC_REQUIRE(type == arg.type, "input '", arg.name, "' of ", op.name, " must be ", arg.type,
                    ", but is ", type);
      }
    }
  }
}

}  // namespace tfcore
