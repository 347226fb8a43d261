// Winograd's F(4x4, 3x3) for float32: a 4x4 tile of output costs 36 multiplications for each pair
// of channels, in place of 144. Each of the 36 points of a transformed tile is one matrix product.
#pragma once

#include "simd/conv.h"
#include "simd/isa.h"

namespace tfcore::simd {

// Whether the convolution has the right form, and would be faster this way.
bool WinogradPays(const ConvGeometry& geometry, bool filter_is_reused);
// From 9 rows for each input channel to 36.
PackedMatrix<float> WinogradFilter(const PackedMatrix<float>& filter);
// Returns false if a sum is not finite. The transforms smear such values over a whole tile, so the
// caller must then compute the output another way.
bool WinogradConvolve(const ConvGeometry& geometry, const float* input,
                      const PackedMatrix<float>& filter, const Output<float>& out);

// A tile's points, or a filter's taps, are `stride` elements apart.
struct WinogradKernels {
  // `count` is a multiple of the vector's length.
  void (*transform_filter)(const float* taps, float* points, int64_t stride, int64_t count);
  // From the tile's 36 pixels. It writes whole vectors.
  void (*transform_input)(const float* const* pixels, int64_t channels, float* points,
                          int64_t stride);
  // Writes the tile's first rows and columns to an image that is `width` pixels wide. It reads
  // whole vectors, and returns whether all sums were finite.
  bool (*transform_output)(const float* points, int64_t stride, int64_t channels, int64_t rows,
                           int64_t columns, int64_t width, const Output<float>& out);
};
TFCORE_DECLARE_ISA_TABLE(WinogradKernels, kWinogradKernels);

}  // namespace tfcore::simd
