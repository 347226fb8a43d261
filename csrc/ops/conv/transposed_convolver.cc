#include "ops/conv/transposed_convolver.h"

#include <algorithm>
#include <numeric>

#include "core/copy.h"
#include "simd/blocking.h"

namespace tfcore {
namespace {

using simd::CeilDiv;
using simd::ConvAxis;

// Taps this far apart reach the same phase.
int64_t TapStep(int64_t stride, int64_t dilation) { return stride / std::gcd(stride, dilation); }

// The first input position that the class of `first_tap` reaches.
int64_t PhaseStart(const ConvAxis& forward, int64_t first_tap) {
  return (forward.Source(0, first_tap) % forward.stride + forward.stride) % forward.stride;
}

// The convolution that gives a phase from the gradient. Its output may be empty.
ConvAxis PhaseAxis(const ConvAxis& forward, int64_t first_tap) {
  const int64_t step = TapStep(forward.stride, forward.dilation);
  const int64_t taps = CeilDiv(forward.taps - first_tap, step);
  const int64_t start = PhaseStart(forward, first_tap);
  const int64_t last_tap = first_tap + (taps - 1) * step;
  return {.input = forward.output,
          .output = CeilDiv(forward.input - start, forward.stride),
          .taps = taps,
          .dilation = step * forward.dilation / forward.stride,
          .padding = (forward.Source(0, last_tap) - start) / forward.stride};
}

}  // namespace

TransposedConvolver::TransposedConvolver(const ConvRule& rule, const Tensor& filter, int64_t groups,
                                         bool reused) {
  Triple taps = {1, 1, 1};
  Triple steps = {1, 1, 1};
  for (int i = 0, axis = 3 - rule.spatial_rank(); axis < 3; ++i, ++axis) {
    taps[axis] = filter.dim(i);
    steps[axis] = std::min(taps[axis], TapStep(rule.axis(i).stride, rule.axis(i).dilation));
  }
  const int64_t inputs = rule.is_depthwise() ? 1 : filter.dim(-2);
  const int64_t outputs = filter.dim(-2) * filter.dim(-1) / inputs / groups;
  const Shape strides = StridesOf({taps[0], taps[1], taps[2], inputs, groups, outputs});

  for (int64_t index = 0; index < steps[0] * steps[1] * steps[2]; ++index) {
    const Triple first = {index / steps[2] / steps[1], index / steps[2] % steps[1],
                          index % steps[2]};
    // Within each group, input and output channels trade places.
    Shape extent = {0, 0, 0, outputs, groups, inputs};
    Shape from = {0, 0, 0, strides[5], strides[4], strides[3]};
    int64_t last = 0;
    for (int axis = 0; axis < 3; ++axis) {
      extent[axis] = CeilDiv(taps[axis] - first[axis], steps[axis]);
      from[axis] = -steps[axis] * strides[axis];
      last += (first[axis] + (extent[axis] - 1) * steps[axis]) * strides[axis];
    }
    Tensor reversed(filter.dtype(), extent.Slice(0, 4).Append(groups * inputs));
    CopyStrided(filter.dtype(), extent.dims(), filter.data<char>() + last * SizeOf(filter.dtype()),
                from.dims(), reversed.data(), StridesOf(extent).dims());
    phases_.emplace_back(first, reversed, reused);
  }
}

Tensor TransposedConvolver::Apply(const simd::ConvGeometry& forward, const Tensor& gradient,
                                  const Shape& shape) const {
  const DType dtype = gradient.dtype();
  const int64_t all_phases =
      std::min<int64_t>(forward.z.stride * forward.y.stride, INT32_MAX) * forward.x.stride;
  Tensor result =
      std::ssize(phases_) == all_phases ? Tensor(dtype, shape) : Tensor::Zeros(dtype, shape);
  const Shape strides = StridesOf(
      {forward.batch, forward.z.input, forward.y.input, forward.x.input, forward.in_channels});

  for (const Phase& phase : phases_) {
    const simd::ConvGeometry g = {.batch = forward.batch,
                                  .z = PhaseAxis(forward.z, phase.first_tap[0]),
                                  .y = PhaseAxis(forward.y, phase.first_tap[1]),
                                  .x = PhaseAxis(forward.x, phase.first_tap[2]),
                                  .in_channels = forward.out_channels,
                                  .out_channels = forward.in_channels,
                                  .groups = forward.groups};
    if (g.output_pixels() == 0) continue;
    if (all_phases == 1) {
      phase.convolver.Apply(g, gradient, result);
      continue;
    }
    Tensor dense(dtype, {g.batch, g.z.output, g.y.output, g.x.output, g.out_channels});
    phase.convolver.Apply(g, gradient, dense);
    Shape spread = strides;
    int64_t start = 0;
    for (int axis = 0; const ConvAxis* along : {&forward.z, &forward.y, &forward.x}) {
      start += PhaseStart(*along, phase.first_tap[axis]) * strides[axis + 1];
      spread[++axis] *= along->stride;
    }
    CopyStrided(dtype, dense.shape().dims(), dense.data(), StridesOf(dense.shape()).dims(),
                result.data<char>() + start * SizeOf(dtype), spread.dims());
  }
  return result;
}

}  // namespace tfcore
