// The activations that products and convolutions can apply as they write their result.
#pragma once

#include <cstdint>

#include "simd/isa.h"

namespace tfcore::simd {

struct FusedActivation {
  enum Kind { kIdentity, kRelu, kRelu6, kLeakyRelu, kSigmoid, kTanh, kSwish, kElu };

  Kind kind = kIdentity;
  float alpha = 0;  // The slope of kLeakyRelu.
};

struct FusedActivationKernels {
  // In place, on `rows` runs of `columns` values that start `stride` apart.
  void (*apply)(FusedActivation activation, float* values, int64_t rows, int64_t columns,
                int64_t stride);
};
TFCORE_DECLARE_ISA_TABLE(FusedActivationKernels, kFusedActivationKernels);

}  // namespace tfcore::simd
