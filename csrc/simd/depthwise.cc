#include "simd/blocking.h"
#include "simd/depthwise_kernels.h"
#include "simd/partial_sums.h"

namespace tfcore::simd {
namespace {

template <typename T>
const DepthwiseKernels<T>& ActiveKernels() {
  if constexpr (std::is_same_v<T, float>) {
    return TFCORE_ISA_TABLE(kDepthwiseFloatKernels);
  } else {
    return TFCORE_ISA_TABLE(kDepthwiseDoubleKernels);
  }
}

int64_t CountRows(const ConvGeometry& g) { return g.output_pixels() / g.x.output; }

double MultiplyAddsPerRow(const ConvGeometry& g) {
  return static_cast<double>(g.x.output * g.out_channels) * static_cast<double>(g.taps());
}

// The image that a row of the output, counted across the batch, belongs to.
template <typename T>
const T* ImageOf(const ConvGeometry& g, const T* input, int64_t row) {
  return input + row / g.y.output * g.y.input * g.x.input * g.in_channels;
}

}  // namespace

template <typename T>
void DepthwiseConvolve(const ConvGeometry& g, const T* input, const T* filter,
                       const Output<T>& out) {
  const auto convolve_row = ActiveKernels<T>().convolve_row;
  ParallelFor(CountRows(g), MultiplyAddsPerRow(g) / 8, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      convolve_row(g, ImageOf(g, input, row), filter, row % g.y.output,
                   out.At(row * g.x.output, 0));
    }
  });
}

template <typename T>
void DepthwiseFilterGradient(const ConvGeometry& g, const T* input, const T* output_gradient,
                             T* filter_gradient) {
  const auto add = ActiveKernels<T>().add_filter_gradient;
  const int64_t rows = CountRows(g);
  const int threads = ThreadsFor(MultiplyAddsPerRow(g) * static_cast<double>(rows));
  SumInParts<T>(rows, threads, g.taps() * g.out_channels, filter_gradient,
                [&](int64_t begin, int64_t end, T* sum) {
                  for (int64_t row = begin; row < end; ++row) {
                    const T* gradient = output_gradient + row * g.x.output * g.out_channels;
                    add(g, ImageOf(g, input, row), gradient, row % g.y.output, sum);
                  }
                });
}

template void DepthwiseConvolve(const ConvGeometry&, const float*, const float*,
                                const Output<float>&);
template void DepthwiseConvolve(const ConvGeometry&, const double*, const double*,
                                const Output<double>&);
template void DepthwiseFilterGradient(const ConvGeometry&, const float*, const float*, float*);
template void DepthwiseFilterGradient(const ConvGeometry&, const double*, const double*, double*);

}  // namespace tfcore::simd
