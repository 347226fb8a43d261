// An op's schema, and a node's use of one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/attr.h"

namespace tfcore {

class ShapeContext;

// An input or output argument: one tensor, `number_attr` tensors of one type, or a list of tensors
// typed by `type_list_attr`.
struct ArgDef {
  std::string name;
  DType type = DType::kInvalid;
  std::string type_attr;
  std::string number_attr;
  std::string type_list_attr;
  bool is_ref = false;
};

struct AttrDef {
  std::string name;
  AttrValue::Kind kind = AttrValue::Kind::kNone;  // of the value, or of a list's items
  bool is_list = false;
  AttrValue default_value;         // of kind kNone if the attribute is required
  std::optional<int64_t> minimum;  // of an int, or of a list's length
  std::vector<AttrValue> allowed;  // types or strings; empty if any will do
};

// `data` is OpDef::shape_data, for functions that adapt a plugin's.
using ShapeFunction = void (*)(ShapeContext& context);

struct OpDef {
  const AttrDef* FindAttr(std::string_view attr_name) const;

  std::string name;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attrs;
  std::vector<std::string> control_outputs;  // of a function's signature
  // Never folded or merged with an equal node, because it has effects or reads state.
  bool is_stateful = false;
  bool is_commutative = false;
  bool is_aggregate = false;
  bool allows_uninitialized_input = false;
  int deprecation_version = 0;
  std::string deprecation_reason;

  std::string family;  // the folder under ops/; empty for a plugin's op or a function
  ShapeFunction shape_function = nullptr;
  void* shape_data = nullptr;
};

// An op with its attributes settled: all that a kernel or a shape function may know of a node.
struct NodeSpec {
  NodeSpec();
  // Fills in default attributes, checks all of them against the schema, and derives the types.
  // Attributes that the schema lacks are kept, and ignored.
  NodeSpec(const OpDef& op, AttrMap attrs, std::string name = "");
  NodeSpec(const NodeSpec& other);
  NodeSpec(NodeSpec&& other) noexcept;
  NodeSpec& operator=(const NodeSpec& other);
  NodeSpec& operator=(NodeSpec&& other) noexcept;
  ~NodeSpec();

  // The flat positions [begin, end) that a named argument covers.
  struct Range {
    int begin;
    int end;
    int size() const { return end - begin; }
  };
  Range InputRange(std::string_view arg) const;
  Range OutputRange(std::string_view arg) const;
  // The argument that covers a flat position.
  const ArgDef& InputArg(int index) const;
  const ArgDef& OutputArg(int index) const;

  std::string name;
  const OpDef* op = nullptr;
  AttrMap attrs;
  std::vector<DType> input_types;
  std::vector<DType> output_types;
};

// Sets the type and length attributes that `attrs` lacks from the dtypes given for each input
// argument, and throws if those contradict the schema, `attrs` or each other.
void InferAttrs(const OpDef& op, const std::vector<std::vector<DType>>& argument_types,
                AttrMap& attrs);

// TensorFlow's spec-string grammar: "values: N * T", "ref: Ref(T)", "N: int >= 2",
// "T: {half, numbertype} = DT_FLOAT", "padding: {'SAME', 'VALID'}", "axes: list(int) = [0]".
AttrDef ParseAttrSpec(std::string_view spec);
ArgDef ParseArgSpec(std::string_view spec, const std::vector<AttrDef>& attrs);

}  // namespace tfcore
