// Addressing the elements of a tensor of any dtype. Nothing here checks its arguments.
#pragma once

#include "core/tensor.h"

namespace tfcore {

inline const void* ElementAt(const Tensor& tensor, int64_t index) {
  return tensor.data<char>() + index * static_cast<int64_t>(SizeOf(tensor.dtype()));
}
inline void* ElementAt(Tensor& tensor, int64_t index) {
  return tensor.data<char>() + index * static_cast<int64_t>(SizeOf(tensor.dtype()));
}

// An element of an integer tensor. Unlike Tensor::ToInts, it allocates nothing.
int64_t IntAt(const Tensor& tensor, int64_t index);

// The consecutive elements from `first` on, as a tensor of that shape that shares the buffer.
Tensor ViewFrom(const Tensor& tensor, int64_t first, Shape shape);

// The same values in a tensor that may be written to: itself, if nothing else uses its buffer.
inline Tensor Exclusive(Tensor tensor) {
  if (tensor.IsExclusive()) return tensor;
  return tensor.Clone();
}

// A new tensor with every element equal to the first of `value`.
Tensor Filled(const Tensor& value, Shape shape);

}  // namespace tfcore
