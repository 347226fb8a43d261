// The spec-string grammar in which ops, built in or from plugins, declare their schemas.
#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/convert.h"
#include "core/op_def.h"

namespace tfcore {
namespace {

using Kind = AttrValue::Kind;

class Scanner {
 public:
  explicit Scanner(std::string_view spec) : spec_(spec), rest_(spec) {}

  [[noreturn]] void Reject(std::string_view problem) const {
    Fail(Code::kInvalidArgument, "bad op spec \"", spec_, "\": ", problem, " at \"", rest_, "\"");
  }

  bool Peek(std::string_view token) {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0]))) {
      rest_.remove_prefix(1);
    }
    return rest_.starts_with(token);
  }

  bool Accept(std::string_view token) {
    if (!Peek(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) Reject(StrCat("expected '", token, "'"));
  }

  void ExpectEnd() {
    Peek("");
    if (!rest_.empty()) Reject("unexpected text");
  }

  std::string_view Word(std::string_view extra = "_") {
    Peek("");
    size_t length = 0;
    while (length < rest_.size() && (std::isalnum(static_cast<unsigned char>(rest_[length])) ||
                                     extra.find(rest_[length]) != std::string_view::npos)) {
      ++length;
    }
    if (length == 0) Reject("expected a name or a number");
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return word;
  }

  template <typename T>
  T Number() {
    Accept("+");
    std::string_view word = Word("+-.");
    if (word.size() > 1 && word.ends_with('f') && !word.ends_with("inf")) word.remove_suffix(1);
    T value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) Reject("expected a number");
    return value;
  }

  bool AtQuote() { return Peek("'") || Peek("\""); }

  std::string Quoted() {
    if (!AtQuote()) Reject("expected a quoted string");
    std::string text;
    size_t i = 1;
    for (; i < rest_.size() && rest_[i] != rest_[0]; ++i) {
      char c = rest_[i];
      if (c == '\\' && i + 1 < rest_.size()) {
        c = rest_[++i];
        c = c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
      }
      text += c;
    }
    if (i == rest_.size()) Reject("the string is not closed");
    rest_.remove_prefix(i + 1);
    return text;
  }

 private:
  std::string_view spec_;
  std::string_view rest_;
};

// The dtypes that a word stands for: one, a named group, or none.
TypeSet TypesNamed(std::string_view word) {
  if (word == "numbertype" || word == "numerictype") return kNumberTypes | kQuantizedTypes;
  if (word == "realnumbertype" || word == "realnumerictype") return kRealTypes;
  if (word == "quantizedtype") return kQuantizedTypes;
  const DType type = DTypeFromName(word);
  return type == DType::kInvalid ? TypeSet() : TypeSet(type);
}

void Allow(AttrDef& attr, TypeSet types) {
  attr.kind = Kind::kType;
  for (int i = 1; i < kNumDTypes; ++i) {
    const auto type = static_cast<DType>(i);
    if (types.Has(type) && std::find(attr.allowed.begin(), attr.allowed.end(), AttrValue(type)) ==
                               attr.allowed.end()) {
      attr.allowed.emplace_back(type);
    }
  }
}

void ParseChoices(Scanner& in, AttrDef& attr) {
  const bool strings = in.AtQuote();
  do {
    if (in.Peek("}") && !attr.allowed.empty()) break;
    if (strings) {
      attr.kind = Kind::kString;
      attr.allowed.emplace_back(in.Quoted());
    } else {
      const TypeSet types = TypesNamed(in.Word());
      if (types.empty()) in.Reject("unknown dtype");
      Allow(attr, types);
    }
  } while (in.Accept(","));
  in.Expect("}");
}

void ParseAttrType(Scanner& in, AttrDef& attr) {
  if (in.Accept("{")) return ParseChoices(in, attr);
  const std::string_view word = in.Word();
  if (word == "list" && !attr.is_list) {
    attr.is_list = true;
    in.Expect("(");
    ParseAttrType(in, attr);
    return in.Expect(")");
  }
  for (Kind kind : {Kind::kString, Kind::kInt, Kind::kFloat, Kind::kBool, Kind::kType, Kind::kShape,
                    Kind::kTensor, Kind::kFunction}) {
    if (word == ToString(kind)) attr.kind = kind;
  }
  if (attr.kind != Kind::kNone) return;
  if (!word.ends_with("type") || TypesNamed(word).empty()) in.Reject("unknown attribute type");
  Allow(attr, TypesNamed(word));
}

// Defaults are written in protobuf's text format. This calls `field` for each one in braces.
template <typename Field>
void ParseMessage(Scanner& in, Field field) {
  in.Expect("{");
  while (!in.Accept("}")) {
    const std::string_view name = in.Word();
    in.Accept(":");
    field(name);
    in.Accept(",");
  }
}

bool ParseBool(Scanner& in) {
  const std::string_view word = in.Word();
  if (word == "true" || word == "True" || word == "1") return true;
  if (word == "false" || word == "False" || word == "0") return false;
  in.Reject("expected true or false");
}

DType ParseDType(Scanner& in) {
  in.Expect("DT_");
  std::string name(in.Word());
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const DType type = DTypeFromName(name);
  if (type == DType::kInvalid && name != "invalid") in.Reject("unknown dtype");
  return type;
}

Shape ParseShape(Scanner& in) {
  Shape shape;
  ParseMessage(in, [&](std::string_view field) {
    if (field == "unknown_rank") {
      if (ParseBool(in)) shape = Shape::Unknown();
    } else if (field == "dim") {
      int64_t size = 0;
      ParseMessage(in, [&](std::string_view) { size = in.Number<int64_t>(); });
      shape.Append(size);
    } else {
      in.Reject("unknown field of a shape");
    }
  });
  return shape;
}

Tensor ParseNumericTensor(Scanner& in) {
  DType dtype = DType::kFloat32;
  Shape shape;
  std::vector<double> values;
  ParseMessage(in, [&](std::string_view field) {
    if (field == "dtype") {
      dtype = ParseDType(in);
    } else if (field == "tensor_shape") {
      shape = ParseShape(in);
    } else if (field.ends_with("_val")) {
      values.push_back(field == "bool_val" ? ParseBool(in) : in.Number<double>());
    } else {
      in.Reject("unknown field of a tensor");
    }
  });
  Tensor tensor = Tensor::Zeros(DType::kFloat64, shape);
  for (int64_t i = 0; i < tensor.size() && !values.empty(); ++i) {
    tensor.data<double>()[i] = values[std::min<size_t>(i, values.size() - 1)];
  }
  return Convert(tensor, dtype);
}

AttrValue ParseValue(Scanner& in, Kind kind) {
  switch (kind) {
    case Kind::kString:
      return in.Quoted();
    case Kind::kInt:
      return in.Number<int64_t>();
    case Kind::kFloat:
      return static_cast<float>(in.Number<double>());
    case Kind::kBool:
      return ParseBool(in);
    case Kind::kType:
      return ParseDType(in);
    case Kind::kShape:
      return ParseShape(in);
    case Kind::kTensor:
      return ParseNumericTensor(in);
    default: {
      FunctionName function;
      ParseMessage(in, [&](std::string_view) { function.name = in.Quoted(); });
      return function;
    }
  }
}

AttrValue ParseList(Scanner& in, Kind kind) {
  std::vector<AttrValue> items;
  in.Expect("[");
  while (!in.Accept("]")) {
    if (!items.empty()) in.Expect(",");
    items.push_back(ParseValue(in, kind));
  }
  return AttrValue::List(std::move(items));
}

}  // namespace

AttrDef ParseAttrSpec(std::string_view spec) {
  Scanner in(spec);
  AttrDef attr;
  attr.name = in.Word();
  in.Expect(":");
  ParseAttrType(in, attr);
  if (in.Accept(">=")) {
    if (!attr.is_list && attr.kind != Kind::kInt) in.Reject("only an int or a list has a minimum");
    attr.minimum = in.Number<int64_t>();
  }
  if (in.Accept("=")) {
    attr.default_value = attr.is_list ? ParseList(in, attr.kind) : ParseValue(in, attr.kind);
  }
  in.ExpectEnd();
  return attr;
}

ArgDef ParseArgSpec(std::string_view spec, const std::vector<AttrDef>& attrs) {
  Scanner in(spec);
  const auto find = [&](std::string_view name, Kind kind) -> const AttrDef& {
    for (const AttrDef& attr : attrs) {
      if (attr.name == name && attr.kind == kind) return attr;
    }
    in.Reject(StrCat("'", name, "' is not an attribute of type ", kind));
  };
  ArgDef arg;
  arg.name = in.Word();
  in.Expect(":");
  std::string_view word = in.Word();
  arg.is_ref = word == "Ref" && in.Accept("(");
  if (arg.is_ref) word = in.Word();
  if (in.Accept("*")) {
    arg.number_attr = find(word, Kind::kInt).name;
    word = in.Word();
  }
  arg.type = DTypeFromName(word);
  if (arg.type == DType::kInvalid) {
    (find(word, Kind::kType).is_list ? arg.type_list_attr : arg.type_attr) = word;
  }
  if (!arg.number_attr.empty() && !arg.type_list_attr.empty()) {
    in.Reject("a list of types cannot be repeated");
  }
  if (arg.is_ref) in.Expect(")");
  in.ExpectEnd();
  return arg;
}

}  // namespace tfcore
