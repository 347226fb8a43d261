// What lists, arrays and optionals do with the tensors that they hold. An invalid tensor stands for
// an element that was never set.
#pragma once

#include <span>
#include <vector>

#include "core/tensor.h"

namespace tfcore {

// Reads an `element_shape` input: the scalar -1 is an unknown rank, and a -1 in a vector an unknown
// dimension.
Shape ElementShapeFrom(const Tensor& tensor);

// Zeros of a shape that has to be fully known.
Tensor ZeroElement(DType dtype, const Shape& shape);
Tensor ZerosLikeElement(const Tensor& element);
// The sum of two elements of one dtype and shape. An unset element counts as zero.
Tensor AddElements(const Tensor& a, const Tensor& b);

// Joins elements along a new first axis. All must fit `element_shape`; unset ones become zeros.
Tensor StackElements(DType dtype, std::span<const Tensor> elements, Shape element_shape);

struct Concatenation {
  Tensor values;
  Tensor lengths;  // int64: the first dimension of each element
};
// Joins elements, all of them set, along their first axis. Their other axes must fit `row_shape`.
Concatenation ConcatElements(DType dtype, std::span<const Tensor> elements, Shape row_shape);
// The inverse, as views of `values`.
std::vector<Tensor> SplitElements(const Tensor& values, const Tensor& lengths);

// Checks that `indices` is a vector that gives each row of `values` a non-negative position, and
// returns one more than the largest.
int64_t CheckScatterIndices(const Tensor& indices, const Tensor& values);

}  // namespace tfcore
