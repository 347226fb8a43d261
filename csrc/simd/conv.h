// Convolution on plain pointers, for T = float or double. Images are channels-last, and filters are
// [depth, height, width, input channels of a group, output channels]. No size may be zero.
#pragma once

#include "base/mutex.h"
#include "simd/gemm.h"

namespace tfcore::simd {

// Tap t of output position o reads input position o * stride - padding + t * dilation, or zero if
// there is none. Padding may be negative.
struct ConvAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0;

  [[gnu::always_inline]] int64_t Source(int64_t position, int64_t tap) const {
    return position * stride - padding + tap * dilation;
  }
  [[gnu::always_inline]] bool Holds(int64_t source) const {
    return static_cast<uint64_t>(source) < static_cast<uint64_t>(input);
  }
  bool IsIdentity() const { return taps == 1 && stride == 1 && padding == 0 && input == output; }
};

struct ConvGeometry {
  int64_t batch = 1;
  ConvAxis z;  // left as it is for two dimensions
  ConvAxis y;
  ConvAxis x;
  int64_t in_channels = 1;
  int64_t out_channels = 1;
  int64_t groups = 1;

  int64_t taps() const { return z.taps * y.taps * x.taps; }
  int64_t input_pixels() const { return batch * z.input * y.input * x.input; }
  int64_t output_pixels() const { return batch * z.output * y.output * x.output; }
  // Whether this is a matrix product as it stands.
  bool IsPointwise() const {
    return groups == 1 && z.IsIdentity() && y.IsIdentity() && x.IsIdentity();
  }
};

// A filter, packed for the kernels. Many threads may use one at once.
template <typename T>
class ConvFilter {
 public:
  // `rows` is the product of all dimensions but the last. A filter that is `reused` will serve many
  // calls, so further preparation of it counts as free.
  ConvFilter(const T* filter, int64_t rows, int64_t out_channels, bool reused)
      : packed_(rows, out_channels, {filter, out_channels}), reused_(reused) {}

  // The output's residual may be its data only if the filter has a single tap.
  void Convolve(const ConvGeometry& geometry, const T* input, const Output<T>& out) const;

 private:
  PackedMatrix<T> packed_;
  bool reused_;
  mutable Mutex mutex_;
  mutable PackedMatrix<T> winograd_;  // made on first use
};

// The gradient with respect to the filter.
template <typename T>
void ConvFilterGradient(const ConvGeometry& geometry, const T* input, const T* output_gradient,
                        T* filter_gradient);

// For groups == in_channels == out_channels and an identity along z. The residual is not the data.
template <typename T>
void DepthwiseConvolve(const ConvGeometry& geometry, const T* input, const T* filter,
                       const Output<T>& out);
template <typename T>
void DepthwiseFilterGradient(const ConvGeometry& geometry, const T* input, const T* output_gradient,
                             T* filter_gradient);

}  // namespace tfcore::simd
