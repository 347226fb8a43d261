// Python's `x[a:b:c, ..., None, i]`, as StridedSlice and the ops that assign through it spell it.
#pragma once

#include "core/shape_context.h"

namespace tfcore {

// Bit i of each mask is about item i of `begin`, `end` and `strides`.
struct SliceMasks {
  explicit SliceMasks(const AttrMap& attrs);

  int64_t begin, end, ellipsis, new_axis, shrink;
};

// A regular selection of a tensor's elements. The first three have one item for each of its axes.
struct Window {
  // A step of 1 on every axis, and no axis added or dropped.
  static Window Box(Shape begin, const Shape& extent);

  Shape begin;
  Shape step;
  Shape extent;
  Shape shape;  // of the selection: `extent` with new axes added and indexed ones dropped
};

// Checks the slice against the shape, and clamps it as Python does.
Window ResolveStridedSlice(const Shape& input, const SliceMasks& masks, const Tensor& begin,
                           const Tensor& end, const Tensor& strides);
// What is known of the selection's shape, with `begin`, `end` and `strides` as the context's inputs
// from `first` on.
Shape InferStridedSlice(const ShapeContext& context, const Shape& input, int first);

// Shares the buffer if the elements are consecutive.
Tensor ReadWindow(const Tensor& input, const Window& window);
// Throws, before it writes, unless `value` broadcasts to the window's shape.
void WriteWindow(Tensor& target, const Window& window, const Tensor& value);

}  // namespace tfcore
