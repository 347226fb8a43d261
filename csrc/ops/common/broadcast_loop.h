#pragma once

#include <span>

#include "core/tensor.h"
#include "simd/elementwise.h"

namespace tfcore {

inline constexpr int kMaxLoopInputs = 3;

// Fills `output` by running `loop` over the inputs, whose shapes must broadcast to the output's
// unless all have as many elements.
// `cost` is in CPU cycles an element. An input as large as the output may share its buffer.
void BroadcastLoop(simd::Loop loop, double cost, std::span<const Tensor* const> inputs,
                   Tensor& output);

}  // namespace tfcore
