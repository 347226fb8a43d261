// From random bits to samples. Which bits make which sample is fixed by TensorFlow's results, and
// does not depend on how the work is split between threads.
#pragma once

#include "core/tensor.h"
#include "scalar/samples.h"

namespace tfcore::random {

enum class Distribution : uint8_t {
  kUniform,          // in [0, 1), or for an integer dtype over all of its values
  kNormal,           // standard
  kTruncatedNormal,  // standard, and less than 2 from 0
};

// `result` is of a float dtype, or for kUniform of 32 or 64 bit integers.
void Sample(Distribution distribution, Philox stream, Tensor& result);
// Integers in [min, max). Throws unless these are scalars, in that order.
void SampleRange(const Tensor& min, const Tensor& max, Philox stream, Tensor& result);
// Fills each row of `result` with classes drawn by the same row of `logits`.
void SampleClasses(const Tensor& logits, Philox stream, Tensor& result);
// Reorders axis 0, using one word for each of its items but the first.
Tensor Shuffled(const Tensor& input, Philox stream);

}  // namespace tfcore::random
