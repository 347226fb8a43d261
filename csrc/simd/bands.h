// Runs a few two-dimensional convolutions, each on the result of the last, a band of rows at a
// time. What lies between them then stays in the core's own cache, and is never whole in memory.
#pragma once

#include <span>

#include "base/function_ref.h"
#include "simd/conv.h"

namespace tfcore::simd {

inline constexpr size_t kMaxBandedStages = 3;

// Computes a part of one stage's result: `part` is the stage's geometry cut down to those rows.
using BandStage = FunctionRef<void(size_t stage, const ConvGeometry& part, const float* input,
                                   const Output<float>& out)>;

// Whether bands are faster than one stage after the other. Both give the same bits.
bool BandsPay(std::span<const ConvGeometry> stages);

// The last stage gets parts of `out`, and the others outputs with no bias, residual or activation.
void ConvolveInBands(std::span<const ConvGeometry> stages, const float* input,
                     const Output<float>& out, BandStage compute);

}  // namespace tfcore::simd
