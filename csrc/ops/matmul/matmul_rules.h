// Shapes of matrix products, for inference and for the kernels alike.
#pragma once

#include "core/op_def.h"

namespace tfcore {

struct MatMulRule {
  // What the axes before the last two may be.
  enum class Batch { kNone, kEqual, kBroadcast, kLeftOnly };

  // For MatMul, the three versions of BatchMatMul, and _MatMulFused.
  explicit MatMulRule(const NodeSpec& node);

  Shape ProductShape(const Shape& a, const Shape& b) const;

  Batch batch;
  bool transpose_a;
  bool transpose_b;
  bool conjugate;  // whether a transposed operand is conjugated too
};

}  // namespace tfcore
