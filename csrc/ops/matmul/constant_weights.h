#pragma once

#include "core/kernel.h"

namespace tfcore {

// The right operand of a product, if it is a float32 constant. Otherwise null.
inline const Tensor* ConstantWeights(const KernelSetup& setup) {
  const Tensor* weights = setup.constant(1);
  return weights && weights->dtype() == DType::kFloat32 && weights->size() > 0 ? weights : nullptr;
}

// Narrower weights are multiplied faster as they are, by dot products.
inline constexpr int64_t kMinPackedColumns = 4;

}  // namespace tfcore
