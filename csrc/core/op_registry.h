// Declaring ops. A file ops/FAMILY/TOPIC_ops.cc holds:
//
//   TFC_OPS(FAMILY, TOPIC) {
//     ops.Add("Relu").In("features: T").Out("activations: T").Attr("T: realnumbertype")
//         .ShapeFn(shapes::Unchanged);
//   }
#pragma once

#include "core/shape_context.h"

namespace tfcore {

// Collects spec strings. They are parsed when the op is first used, which keeps import fast.
class OpBuilder {
 public:
  explicit OpBuilder(std::string_view name);

  OpBuilder& In(std::string_view spec);
  OpBuilder& Out(std::string_view spec);
  OpBuilder& Attr(std::string_view spec);
  OpBuilder& ShapeFn(ShapeFunction function, void* data = nullptr);
  // Implied for an op that has a `resource` argument.
  OpBuilder& Stateful(bool value = true);
  OpBuilder& Commutative(bool value = true);
  OpBuilder& Aggregate(bool value = true);
  OpBuilder& AllowsUninitializedInput(bool value = true);
  OpBuilder& Deprecated(int version, std::string_view reason);

  const std::string& name() const { return op_.name; }
  // Throws kInvalidArgument on a bad spec.
  OpDef Build() const;

 private:
  friend class OpRegistry;
  OpDef op_;
  std::string specs_;  // each is a tag letter, the text and a NUL
};

// Safe to use from any thread. An OpDef, once found, lives as long as the process.
class OpRegistry {
 public:
  static OpRegistry& Global();

  // For built-in ops. The builder may be used until TFC_OPS returns.
  OpBuilder& Add(std::string_view name);
  void BeginFamily(const char* family);
  // For plugins. Throws kAlreadyExists if the name is taken.
  void Register(OpDef op);

  const OpDef* Find(std::string_view name) const;
  const OpDef& Get(std::string_view name) const;  // throws kNotFound
  std::vector<std::string> Names() const;         // sorted

 private:
  OpRegistry();
  struct State;
  State* state_;
};

#define TFC_OPS(family, topic) void DeclareOps_##family##_##topic(::tfcore::OpRegistry& ops)

}  // namespace tfcore
