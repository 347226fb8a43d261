// Shape rules that the shape functions share with those kernels which loops run at every step.
// The other kernels get their output shapes, and their checks, from KernelContext::InferShapes.
#pragma once

#include "core/shape_context.h"

namespace tfcore::array {

// The value of an integer tensor with one element, of any rank: old graphs give an axis as [1].
int64_t OnlyInt(const Tensor& tensor, const char* what);
// The value of an input that must be an integer scalar, if it is known.
std::optional<int64_t> KnownInt(const ShapeContext& context, int index, const char* what);
// Input 0, at the rank that the length of another input implies. `lengths` is that input's shape.
Shape WithRankFrom(const Shape& input, const Shape& lengths, const char* what);

// `input` is fully known. `sizes` may hold one -1, which stands for the size that makes it fit.
Shape ReshapedShape(const Shape& input, const Tensor& sizes);
Shape ExpandedShape(Shape input, const Tensor& axis);
// With no `axes`, every dimension of size 1 goes.
Shape SqueezedShape(const Shape& input, std::span<const int64_t> axes);
// SplitV's `sizes`, with its one -1 worked out if `total` is known.
std::vector<int64_t> SplitSizes(int64_t total, const Tensor& sizes, int count);
// Slice's `size`, with each -1 worked out as far as `input` is known.
Shape SliceExtent(const Shape& input, const Tensor& begin, const Tensor& size);

// The diagonals [lower, upper] of a matrix: 0 is the main one, and those above it are positive.
struct Band {
  Band() = default;
  explicit Band(const Tensor& k);

  int64_t count() const { return upper - lower + 1; }

  int64_t lower = 0;
  int64_t upper = 0;
};

}  // namespace tfcore::array
