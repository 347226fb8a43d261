// Attributes: the constant arguments of a node.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/tensor.h"

namespace tfcore {

class AttrMap;
struct FunctionName;

// An immutable value, cheap to copy. A reader for another kind than it holds throws.
class AttrValue {
 public:
  // kPlaceholder, in a function's body, stands for an attribute of the function.
  enum class Kind : uint8_t {
    kNone,
    kString,
    kInt,
    kFloat,
    kBool,
    kType,
    kShape,
    kTensor,
    kFunction,
    kPlaceholder,
    kList,
  };

  AttrValue();
  AttrValue(std::string value);
  AttrValue(const char* value);
  AttrValue(int64_t value);
  AttrValue(int value);
  AttrValue(float value);
  AttrValue(bool value);
  AttrValue(DType value);
  AttrValue(Shape value);
  AttrValue(Tensor value);
  AttrValue(FunctionName value);
  // A list's items are all of one kind. An empty list passes for a list of any kind.
  static AttrValue List(std::vector<AttrValue> items);
  static AttrValue Ints(std::span<const int64_t> values);
  static AttrValue Types(std::span<const DType> values);
  static AttrValue Placeholder(std::string name);
  // A serialized TensorProto, decoded on each as_tensor(). A constant that is never needed then
  // costs no time, cannot fail, and is written back exactly as it was read.
  static AttrValue EncodedTensor(std::string bytes);

  AttrValue(const AttrValue& other);
  AttrValue(AttrValue&& other) noexcept;
  AttrValue& operator=(const AttrValue& other);
  AttrValue& operator=(AttrValue&& other) noexcept;
  ~AttrValue();

  Kind kind() const;
  const std::string& as_string() const;
  int64_t as_int() const;
  float as_float() const;
  bool as_bool() const;
  DType as_type() const;
  const Shape& as_shape() const;
  Tensor as_tensor() const;
  Shape tensor_shape() const;  // without decoding the values
  const FunctionName& as_function() const;
  const std::string& as_placeholder() const;
  const std::vector<AttrValue>& as_list() const;
  // The bytes given to EncodedTensor, or null.
  const std::string* encoded_tensor() const;

  bool operator==(const AttrValue& other) const;

 private:
  struct Value;
  const Value& Expect(Kind kind) const;

  Ref<const Value> value_;
};

// As op specs name it: "int", "func".
std::string ToString(AttrValue::Kind kind);
// A short form for messages.
std::string ToString(const AttrValue& value);

// Attributes by name, in sorted order. The typed getters throw if one is absent or of another kind.
class AttrMap {
 public:
  using Entry = std::pair<std::string, AttrValue>;

  AttrMap();
  AttrMap(std::initializer_list<Entry> entries);
  AttrMap(const AttrMap& other);
  AttrMap(AttrMap&& other) noexcept;
  AttrMap& operator=(const AttrMap& other);
  AttrMap& operator=(AttrMap&& other) noexcept;
  ~AttrMap();

  void Set(std::string_view name, AttrValue value);
  void Erase(std::string_view name);
  const AttrValue* Find(std::string_view name) const;
  bool Has(std::string_view name) const { return Find(name) != nullptr; }
  const AttrValue& Get(std::string_view name) const;

  const std::string& GetString(std::string_view name) const;
  int64_t GetInt(std::string_view name) const;
  float GetFloat(std::string_view name) const;
  bool GetBool(std::string_view name) const;
  DType GetType(std::string_view name) const;
  const Shape& GetShape(std::string_view name) const;
  Tensor GetTensor(std::string_view name) const;
  const FunctionName& GetFunction(std::string_view name) const;
  std::vector<std::string> GetStrings(std::string_view name) const;
  std::vector<int64_t> GetInts(std::string_view name) const;
  std::vector<float> GetFloats(std::string_view name) const;
  std::vector<DType> GetTypes(std::string_view name) const;
  std::vector<Shape> GetShapes(std::string_view name) const;

  const Entry* begin() const { return entries_.data(); }
  const Entry* end() const { return entries_.data() + entries_.size(); }
  size_t size() const { return entries_.size(); }
  bool operator==(const AttrMap& other) const;

 private:
  std::vector<Entry> entries_;
};

// A function of the library, with values for its own attributes.
struct FunctionName {
  std::string name;
  AttrMap attrs;
};

}  // namespace tfcore
