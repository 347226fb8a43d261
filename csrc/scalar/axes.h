// Index arithmetic along one axis.
#pragma once

#include <cstdint>

#include "scalar/host_device.h"

namespace tfcore {

// A sliding window's movement.
struct WindowAxis {
  // The input position of a tap. It may lie in the padding.
  TFC_HOST_DEVICE int64_t Position(int64_t at, int64_t tap) const {
    return at * stride - before + tap * dilation;
  }
  bool Contains(int64_t position) const { return position >= 0 && position < input; }
  // The input positions [First, First + Count) that an undilated window covers.
  TFC_HOST_DEVICE int64_t First(int64_t at) const {
    return scalar::Clamp<int64_t>(Position(at, 0), 0, input);
  }
  TFC_HOST_DEVICE int64_t Count(int64_t at) const {
    return scalar::Clamp<int64_t>(Position(at, size), 0, input) - First(at);
  }
  int64_t Extent() const { return (size - 1) * dilation + 1; }

  // Sets `output`, and with SAME padding `before`. As in TensorFlow, a window that overhangs only
  // slightly gives an empty result. One that overhangs more gives a negative size.
  void Fit(bool same_padding) {
    output = (input + before + after + stride - (same_padding ? 1 : Extent())) / stride;
    if (!same_padding) return;
    before = scalar::Larger<int64_t>((output - 1) * stride + Extent() - input, 0) / 2;
  }

  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;  // padding
  int64_t after = 0;
  int64_t input = 1;
  int64_t output = 1;
};

// Python's `start:stop:step`, for a step other than 0.
struct SliceAxis {
  // What a bound that is left out stands for, and what one that is given does.
  int64_t Start() const { return step > 0 ? 0 : input - 1; }
  int64_t Stop() const { return step > 0 ? input : -1; }
  int64_t Bound(int64_t given) const {
    const int64_t low = step > 0 ? 0 : -1;
    return scalar::Clamp(given < 0 ? given + input : given, low, input + low);
  }

  // Sets `first` and `count`. A step that is never taken becomes 1, so that it cannot overflow.
  void Select(int64_t start, int64_t stop) {
    const bool is_empty = step > 0 ? stop <= start : stop >= start;
    first = start;
    count = is_empty ? 0 : 1 + (stop - start - (step > 0 ? 1 : -1)) / step;
    if (count <= 1) step = 1;
  }

  int64_t input;
  int64_t step;
  int64_t first = 0;
  int64_t count = 0;
};

}  // namespace tfcore
