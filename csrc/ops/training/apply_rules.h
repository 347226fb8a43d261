#pragma once

#include "core/op_def.h"

namespace tfcore {

// An optimizer op takes its variables first, and then a gradient among scalars.
enum class ApplyInput : uint8_t { kVariable, kGradient, kScalar };

inline ApplyInput RoleOf(const ArgDef& input) {
  if (input.is_ref || input.type == DType::kResource) return ApplyInput::kVariable;
  return input.name == "grad" || input.name == "delta" ? ApplyInput::kGradient
                                                       : ApplyInput::kScalar;
}

}  // namespace tfcore
