// Distributions with parameters. Each sample has a stretch of the stream to itself.
#pragma once

#include "core/tensor.h"
#include "scalar/philox.h"

namespace tfcore::random {

// The shape of `result` ends with that of the parameters, and it may have any real dtype.
void SampleGamma(const Tensor& alpha, Philox stream, Tensor& result);
void SamplePoisson(const Tensor& rate, Philox stream, Tensor& result);
// The two parameters have one shape.
void SampleBinomial(const Tensor& counts, const Tensor& probabilities, Philox stream,
                    Tensor& result);

}  // namespace tfcore::random
