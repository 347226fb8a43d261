// Convolution on tensors: the step from an op's shapes and layout to the kernels of simd/conv.h.
#pragma once

#include <optional>

#include "ops/conv/conv_rules.h"
#include "simd/conv.h"

namespace tfcore {

// The shapes have passed the rule's checks, and none is empty.
simd::ConvGeometry MakeGeometry(const ConvRule& rule, const Shape& input, const Shape& filter,
                                const Shape& output);

// Between an op's layout and channels-last.
Tensor ToChannelsLast(const ConvRule& rule, const Tensor& image);
Tensor FromChannelsLast(const ConvRule& rule, const Tensor& image);
Shape ChannelsLastShape(const ConvRule& rule, const Shape& image);

// Whether each output channel reads one input channel, in two dimensions.
bool IsDepthwise(const simd::ConvGeometry& geometry);
// Whether several of them read the same one.
bool RepeatsChannels(const simd::ConvGeometry& geometry);
// For a depthwise geometry: repeats each input channel for each output channel that reads it, and
// updates the geometry to match.
Tensor RepeatChannels(const Tensor& input, simd::ConvGeometry& geometry);

// A filter of float32, float64 or int32 that is not empty, ready to be applied.
class Convolver {
 public:
  // `out_channels` tells a depthwise op's filter from the others. See ConvFilter for `reused`.
  Convolver(const Tensor& filter, int64_t out_channels, bool reused);

  // Images are channels-last.
  void Apply(const simd::ConvGeometry& geometry, const Tensor& input, Tensor& output) const;
  void Apply(const simd::ConvGeometry& geometry, const Tensor& input,
             const simd::Output<float>& out) const;
  // For a geometry that does not repeat channels.
  void Apply(const simd::ConvGeometry& geometry, const float* input,
             const simd::Output<float>& out) const;

 private:
  Tensor raw_;  // kept only if the filter is not packed, or may turn out to be depthwise
  std::optional<simd::ConvFilter<float>> floats_;
  std::optional<simd::ConvFilter<double>> doubles_;
};

}  // namespace tfcore
