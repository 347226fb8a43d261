// The microkernels under depthwise convolution. Each handles row `y` of one image's output.
#pragma once

#include "simd/conv.h"
#include "simd/isa.h"

namespace tfcore::simd {

template <typename T>
struct DepthwiseKernels {
  void (*convolve_row)(const ConvGeometry& geometry, const T* image, const T* filter, int64_t y,
                       const Output<T>& row);
  void (*add_filter_gradient)(const ConvGeometry& geometry, const T* image, const T* row_gradient,
                              int64_t y, T* filter_gradient);
};
TFCORE_DECLARE_ISA_TABLE(DepthwiseKernels<float>, kDepthwiseFloatKernels);
TFCORE_DECLARE_ISA_TABLE(DepthwiseKernels<double>, kDepthwiseDoubleKernels);

}  // namespace tfcore::simd
