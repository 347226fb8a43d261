// Elementwise loops over float32 and bool arrays.
#pragma once

#include <cstdint>

#include "simd/isa.h"

namespace tfcore::simd {

// Sets out[i] = f(inputs[0][i], inputs[1][i], ...) for i in [0, count). If bit k of `repeated` is
// set, input k is one value that stands for all. `out` may be an input, but not overlap one
// otherwise. An element's result does not depend on its position.
using Loop = void (*)(const void* const* inputs, unsigned repeated, void* out, int64_t count);

// Each takes the inputs of the op that it is named after, in order, and then any float attribute.
struct ElementwiseLoops {
  Loop add, sub, mul, div, div_no_nan, pow, maximum, minimum, squared_difference, clip;
  Loop less, less_equal, greater, greater_equal, equal, not_equal;
  Loop logical_and, logical_or, logical_not;
  Loop select;  // moves any 4-byte elements
  Loop neg, abs, sign, square, sqrt, rsqrt, reciprocal, floor, ceil, rint;
  Loop exp, expm1, log, log1p, sin, cos, erf, erfc;
  Loop tanh, sigmoid, relu, relu6, leaky_relu, elu, selu, softplus, softsign;
  Loop mul_no_nan, xdivy, copy;
  Loop sqrt_grad, rsqrt_grad, reciprocal_grad, elu_grad;
  Loop tanh_grad, sigmoid_grad, relu_grad, relu6_grad, leaky_relu_grad, softplus_grad;
  // Adds each of `rows` consecutive rows to `totals`.
  void (*add_rows)(const float* x, int64_t rows, int64_t length, double* totals);
};
TFCORE_DECLARE_ISA_TABLE(ElementwiseLoops, kElementwiseLoops);

// Selu(x) is kSeluScale * x above zero, and kSeluSaturation * expm1(x) below.
inline constexpr double kSeluScale = 1.0507009873554804934;
inline constexpr double kSeluSaturation = 1.7580993408473768599;

}  // namespace tfcore::simd
