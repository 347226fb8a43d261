// Max and average pooling of channels-last images.
#pragma once

#include <cstdint>

#include "simd/isa.h"

namespace tfcore::simd {

// Adjacent output pixels whose windows cover equally many input pixels. Strides are in elements.
struct PoolRun {
  int64_t pixels;
  int64_t channels;
  int64_t window_stride;  // from one pixel's window to the next one's
  int64_t planes;
  int64_t rows;
  int64_t columns;
  int64_t plane_stride;
  int64_t row_stride;
};

// `input` is the first element of the first window. A NaN in a window makes its result NaN.
template <typename T>
struct PoolFunctions {
  void (*max)(const PoolRun& run, const T* input, T* output);
  void (*average)(const PoolRun& run, const T* input, T* output);
  // Adds each gradient at the place of its window's first maximum or NaN. `sums` is like `input`.
  void (*add_max_gradient)(const PoolRun& run, const T* input, const T* gradient, T* sums);
};

struct PoolKernels {
  PoolFunctions<float> float32;
  PoolFunctions<double> float64;
};
TFCORE_DECLARE_ISA_TABLE(PoolKernels, kPoolKernels);

}  // namespace tfcore::simd
