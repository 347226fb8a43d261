// Arithmetic on single integers, which is what counts a loop's steps. A kernel would spend far
// longer on its tensors than on the sum, so the executor does it itself.
#pragma once

#include "core/op_def.h"

namespace tfcore {

enum class ScalarOp : uint8_t {
  kNone,
  kAdd,
  kSub,
  kMul,
  // These give a bool.
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kEqual,
  kNotEqual,
  kAnd,
  kOr,
};

// kNone unless the node is one of those, on int32, int64 or bool, and has the built-in kernel.
ScalarOp ScalarOpOf(const NodeSpec& node);

inline bool IsHostScalar(const Tensor& tensor) { return tensor.rank() == 0 && !tensor.device(); }

// For a host tensor of one of those types.
inline int64_t ReadScalar(const Tensor& scalar) {
  if (scalar.dtype() == DType::kInt32) return *scalar.data<int32_t>();
  return scalar.dtype() == DType::kBool ? *scalar.data<bool>() : *scalar.data<int64_t>();
}

inline void WriteScalar(Tensor& scalar, int64_t value) {
  if (scalar.dtype() == DType::kInt32) {
    *scalar.data<int32_t>() = static_cast<int32_t>(value);
  } else if (scalar.dtype() == DType::kBool) {
    *scalar.data<bool>() = value != 0;
  } else {
    *scalar.data<int64_t>() = value;
  }
}

// A result wraps when it is written.
inline int64_t Apply(ScalarOp op, int64_t x, int64_t y) {
  switch (op) {
    case ScalarOp::kAdd:
      return x + y;
    case ScalarOp::kSub:
      return x - y;
    case ScalarOp::kMul:
      return x * y;
    case ScalarOp::kLess:
      return x < y;
    case ScalarOp::kLessEqual:
      return x <= y;
    case ScalarOp::kGreater:
      return x > y;
    case ScalarOp::kGreaterEqual:
      return x >= y;
    case ScalarOp::kEqual:
      return x == y;
    case ScalarOp::kNotEqual:
      return x != y;
    case ScalarOp::kAnd:
      return x & y;
    default:
      return x | y;
  }
}

}  // namespace tfcore
