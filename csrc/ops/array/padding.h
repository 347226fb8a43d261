#pragma once

#include "core/tensor.h"

namespace tfcore::array {

enum class Border : uint8_t { kConstant, kReflect, kSymmetric };

// A tensor of `shape` with `input` placed at `before`. The caller has checked that it fits, and
// that a mirrored border is no wider than what it mirrors. `constant` is a scalar, for kConstant.
Tensor Pad(const Tensor& input, const Shape& before, const Shape& shape, Border border,
           const Tensor& constant);

}  // namespace tfcore::array
