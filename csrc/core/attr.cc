#include "core/attr.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/codec.h"

namespace tfcore {
namespace {

using Kind = AttrValue::Kind;

bool SameContents(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) return false;
  if (a.size() == 0 || a.data() == b.data()) return true;
  if (a.dtype() == DType::kString) {
    return std::equal(a.data<TString>(), a.data<TString>() + a.size(), b.data<TString>());
  }
  return std::memcmp(a.data(), b.data(), a.byte_size()) == 0;
}

template <typename T, typename Read>
std::vector<T> ReadList(const AttrValue& list, Read read) {
  std::vector<T> values;
  values.reserve(list.as_list().size());
  for (const AttrValue& item : list.as_list()) values.push_back((item.*read)());
  return values;
}

}  // namespace

// A graph holds very many attributes, so each kind stores only its own payload.
struct AttrValue::Value : RefCounted {
  template <typename T>
  struct Of;
  struct Encoded {
    std::string bytes;
  };

  explicit Value(Kind kind, bool is_encoded) : kind(kind), is_encoded(is_encoded) {}
  template <typename T>
  static Ref<const Value> Make(Kind kind, T payload);
  template <typename T>
  const T& as() const;

  Kind kind;
  bool is_encoded;
};

template <typename T>
struct AttrValue::Value::Of final : Value {
  Of(Kind kind, T payload) : Value(kind, std::is_same_v<T, Encoded>), payload(std::move(payload)) {}
  T payload;
};

template <typename T>
Ref<const AttrValue::Value> AttrValue::Value::Make(Kind kind, T payload) {
  return Ref<const Value>::Adopt(new Of<T>(kind, std::move(payload)));
}

template <typename T>
const T& AttrValue::Value::as() const {
  return static_cast<const Of<T>*>(this)->payload;
}

AttrValue::AttrValue() = default;
AttrValue::AttrValue(const AttrValue& other) = default;
AttrValue::AttrValue(AttrValue&& other) noexcept = default;
AttrValue& AttrValue::operator=(const AttrValue& other) = default;
AttrValue& AttrValue::operator=(AttrValue&& other) noexcept = default;
AttrValue::~AttrValue() = default;

AttrValue::AttrValue(std::string value) : value_(Value::Make(Kind::kString, std::move(value))) {}
AttrValue::AttrValue(const char* value) : AttrValue(std::string(value)) {}
AttrValue::AttrValue(int64_t value) : value_(Value::Make(Kind::kInt, value)) {}
AttrValue::AttrValue(int value) : AttrValue(int64_t{value}) {}
AttrValue::AttrValue(float value) : value_(Value::Make(Kind::kFloat, value)) {}
AttrValue::AttrValue(bool value) : value_(Value::Make(Kind::kBool, value)) {}
AttrValue::AttrValue(DType value) : value_(Value::Make(Kind::kType, value)) {}
AttrValue::AttrValue(Shape value) : value_(Value::Make(Kind::kShape, std::move(value))) {}
AttrValue::AttrValue(Tensor value)
    : value_(Value::Make(Kind::kTensor, value.device() ? value.ToHost() : std::move(value))) {}
AttrValue::AttrValue(FunctionName value) : value_(Value::Make(Kind::kFunction, std::move(value))) {}

AttrValue AttrValue::List(std::vector<AttrValue> items) {
  for (const AttrValue& item : items) {
    TFC_REQUIRE(item.kind() == items[0].kind(), "a list attribute mixes ", items[0].kind(), " and ",
                item.kind(), " values");
  }
  AttrValue list;
  list.value_ = Value::Make(Kind::kList, std::move(items));
  return list;
}

AttrValue AttrValue::Ints(std::span<const int64_t> values) {
  return List({values.begin(), values.end()});
}

AttrValue AttrValue::Types(std::span<const DType> values) {
  return List({values.begin(), values.end()});
}

AttrValue AttrValue::Placeholder(std::string name) {
  AttrValue placeholder;
  placeholder.value_ = Value::Make(Kind::kPlaceholder, std::move(name));
  return placeholder;
}

AttrValue AttrValue::EncodedTensor(std::string bytes) {
  AttrValue tensor;
  tensor.value_ = Value::Make(Kind::kTensor, Value::Encoded{std::move(bytes)});
  return tensor;
}

Kind AttrValue::kind() const { return value_ ? value_->kind : Kind::kNone; }

const AttrValue::Value& AttrValue::Expect(Kind wanted) const {
  TFC_REQUIRE(kind() == wanted, "expected an attribute of type ", wanted, ", but got the ", kind(),
              " ", *this);
  return *value_;
}

const std::string& AttrValue::as_string() const { return Expect(Kind::kString).as<std::string>(); }
int64_t AttrValue::as_int() const { return Expect(Kind::kInt).as<int64_t>(); }
float AttrValue::as_float() const { return Expect(Kind::kFloat).as<float>(); }
bool AttrValue::as_bool() const { return Expect(Kind::kBool).as<bool>(); }
DType AttrValue::as_type() const { return Expect(Kind::kType).as<DType>(); }
const Shape& AttrValue::as_shape() const { return Expect(Kind::kShape).as<Shape>(); }

Tensor AttrValue::as_tensor() const {
  if (const std::string* bytes = encoded_tensor()) return DecodeTensor(*bytes);
  return Expect(Kind::kTensor).as<Tensor>();
}

Shape AttrValue::tensor_shape() const {
  if (const std::string* bytes = encoded_tensor()) return DecodeTensorShape(*bytes);
  return as_tensor().shape();
}

const FunctionName& AttrValue::as_function() const {
  return Expect(Kind::kFunction).as<FunctionName>();
}

const std::string& AttrValue::as_placeholder() const {
  return Expect(Kind::kPlaceholder).as<std::string>();
}

const std::vector<AttrValue>& AttrValue::as_list() const {
  return Expect(Kind::kList).as<std::vector<AttrValue>>();
}

const std::string* AttrValue::encoded_tensor() const {
  return value_ && value_->is_encoded ? &value_->as<Value::Encoded>().bytes : nullptr;
}

bool AttrValue::operator==(const AttrValue& other) const {
  if (value_.get() == other.value_.get()) return true;
  if (kind() != other.kind()) return false;
  switch (kind()) {
    case Kind::kString:
    case Kind::kPlaceholder:
      return value_->as<std::string>() == other.value_->as<std::string>();
    case Kind::kInt:
      return as_int() == other.as_int();
    case Kind::kFloat:
      return std::bit_cast<uint32_t>(as_float()) == std::bit_cast<uint32_t>(other.as_float());
    case Kind::kBool:
      return as_bool() == other.as_bool();
    case Kind::kType:
      return as_type() == other.as_type();
    case Kind::kShape:
      return as_shape() == other.as_shape();
    case Kind::kTensor:
      return SameContents(as_tensor(), other.as_tensor());
    case Kind::kFunction:
      return as_function().name == other.as_function().name &&
             as_function().attrs == other.as_function().attrs;
    case Kind::kList:
      return as_list() == other.as_list();
    default:
      return true;
  }
}

std::string ToString(Kind kind) {
  constexpr const char* kNames[] = {"none",  "string", "int",  "float",       "bool", "type",
                                    "shape", "tensor", "func", "placeholder", "list"};
  return kNames[static_cast<int>(kind)];
}

std::string ToString(const AttrValue& value) {
  switch (value.kind()) {
    case Kind::kString:
      return StrCat('"', value.as_string().substr(0, 200), '"');
    case Kind::kInt:
      return StrCat(value.as_int());
    case Kind::kFloat:
      return StrCat(value.as_float());
    case Kind::kBool:
      return StrCat(value.as_bool());
    case Kind::kType:
      return ToString(value.as_type());
    case Kind::kShape:
      return ToString(value.as_shape());
    case Kind::kTensor:
      return "<tensor>";
    case Kind::kFunction:
      return value.as_function().name;
    case Kind::kPlaceholder:
      return StrCat('$', value.as_placeholder());
    case Kind::kList:
      return StrCat('[', StrJoin(value.as_list()), ']');
    default:
      return "<unset>";
  }
}

AttrMap::AttrMap() = default;
AttrMap::AttrMap(const AttrMap& other) = default;
AttrMap::AttrMap(AttrMap&& other) noexcept = default;
AttrMap& AttrMap::operator=(const AttrMap& other) = default;
AttrMap& AttrMap::operator=(AttrMap&& other) noexcept = default;
AttrMap::~AttrMap() = default;

AttrMap::AttrMap(std::initializer_list<Entry> entries) {
  for (const auto& [name, value] : entries) Set(name, value);
}

void AttrMap::Set(std::string_view name, AttrValue value) {
  const auto at =
      std::lower_bound(entries_.begin(), entries_.end(), name,
                       [](const Entry& entry, std::string_view key) { return entry.first < key; });
  if (at != entries_.end() && at->first == name) {
    at->second = std::move(value);
  } else {
    entries_.emplace(at, name, std::move(value));
  }
}

void AttrMap::Erase(std::string_view name) {
  std::erase_if(entries_, [name](const Entry& entry) { return entry.first == name; });
}

const AttrValue* AttrMap::Find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.first == name) return &entry.second;
  }
  return nullptr;
}

const AttrValue& AttrMap::Get(std::string_view name) const {
  const AttrValue* value = Find(name);
  TFC_REQUIRE(value, "attribute '", name, "' is missing");
  return *value;
}

const std::string& AttrMap::GetString(std::string_view name) const { return Get(name).as_string(); }
int64_t AttrMap::GetInt(std::string_view name) const { return Get(name).as_int(); }
float AttrMap::GetFloat(std::string_view name) const { return Get(name).as_float(); }
bool AttrMap::GetBool(std::string_view name) const { return Get(name).as_bool(); }
DType AttrMap::GetType(std::string_view name) const { return Get(name).as_type(); }
const Shape& AttrMap::GetShape(std::string_view name) const { return Get(name).as_shape(); }
Tensor AttrMap::GetTensor(std::string_view name) const { return Get(name).as_tensor(); }

const FunctionName& AttrMap::GetFunction(std::string_view name) const {
  return Get(name).as_function();
}

std::vector<std::string> AttrMap::GetStrings(std::string_view name) const {
  return ReadList<std::string>(Get(name), &AttrValue::as_string);
}

std::vector<int64_t> AttrMap::GetInts(std::string_view name) const {
  return ReadList<int64_t>(Get(name), &AttrValue::as_int);
}

std::vector<float> AttrMap::GetFloats(std::string_view name) const {
  return ReadList<float>(Get(name), &AttrValue::as_float);
}

std::vector<DType> AttrMap::GetTypes(std::string_view name) const {
  return ReadList<DType>(Get(name), &AttrValue::as_type);
}

std::vector<Shape> AttrMap::GetShapes(std::string_view name) const {
  return ReadList<Shape>(Get(name), &AttrValue::as_shape);
}

bool AttrMap::operator==(const AttrMap& other) const { return entries_ == other.entries_; }

}  // namespace tfcore
