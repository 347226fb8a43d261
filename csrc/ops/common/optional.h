#pragma once

#include "core/tensor.h"

namespace tfcore {

// The variant of the Optional* ops. It is implemented in ops/list/optional_rules.cc.
struct __attribute__((visibility("default"))) Optional : Object {
  static constexpr const char* kTypeName = "optional";

  const char* type_name() const override;
  Ref<Object> ZerosLike() const override;
  Ref<Object> Add(const Object& object) const override;

  std::vector<Tensor> components;  // empty if there is no value
};

}  // namespace tfcore
