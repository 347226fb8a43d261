// Convolutions, through cuDNN, in the one form that all of its algorithms take: dense float32
// images [batch, channels, height, width] and filters [outputs, inputs of a group, height, width].
#pragma once

#include "base/context.h"

namespace tfcore::gpu {

// No tensor is empty. The last three have an entry for the height and one for the width.
struct Convolution {
  Dims input, filter, output;
  Dims padding;  // on both sides
  Dims strides, dilations;
};

// Which of the three tensors to compute from the other two. Computing the input or the filter gives
// its gradient, from the output's.
enum class Unknown { kOutput, kInput, kFilter };

void Convolve(Context& ctx, const Convolution& convolution, Unknown unknown, float* input,
              float* filter, float* output);

}  // namespace tfcore::gpu
