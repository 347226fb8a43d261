#pragma once

#include "core/tensor.h"

namespace tfcore {

// The shape, of known rank, with each of `axes` set to 1 or else dropped. Throws on an axis that is
// out of range or named twice.
Shape ShapeAfterReducing(const Shape& shape, std::span<const int64_t> axes, bool keep_dims);

// An array seen as [outer, length, inner] around one of its axes.
struct AxisView {
  AxisView(const Shape& shape, int axis)
      : outer(shape.num_elements(0, axis)),
        length(shape[axis]),
        inner(shape.num_elements(axis + 1, shape.rank())) {}

  int64_t outer, length, inner;
};

}  // namespace tfcore
