#pragma once

#include "autodiff/gradient.h"

namespace tfcore {

// Whether the node's tensors of this type have gradients. Integers do in plain arithmetic, as in
// TensorFlow's TF_AddGradients, if one is asked for by an integer. A tape never asks that.
inline bool CarriesGradient(const NodeSpec& node, DType type) {
  if (!kSignedTypes.Has(type)) return kDifferentiableTypes.Has(type);
  for (const char* op :
       {"Identity", "Add", "AddV2", "AddN", "Sub", "Neg", "Mul", "Square", "MatMul"}) {
    if (node.op->name == op) return true;
  }
  return false;
}

}  // namespace tfcore
