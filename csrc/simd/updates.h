// The optimizers of scalar/updates.h whose time goes to square roots and divisions, which wider
// vectors shorten. Each gives the same bits on every instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/isa.h"

namespace tfcore::simd {

struct UpdateRun {
  static constexpr size_t kMostVariables = 4, kMostScalars = 6;

  float* variables[kMostVariables];
  float scalars[kMostScalars];
  size_t num_scalars;
  const float* gradient;
  int64_t count;
  bool flag;
};

using Update = void (*)(const UpdateRun& run);

struct UpdateKernels {
  Update adam;
  Update amsgrad;
  Update root_scaled;
};
TFCORE_DECLARE_ISA_TABLE(UpdateKernels, kUpdateKernels);

}  // namespace tfcore::simd
