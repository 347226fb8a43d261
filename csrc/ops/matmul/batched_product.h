// Many matrix products of one size, of any dtype that the family computes in.
#pragma once

#include "core/tensor.h"

namespace tfcore {

inline constexpr TypeSet kProductTypes = kFloatTypes | kIndexTypes | kComplexTypes;

// Where an operand's matrices lie in its tensor, in elements.
struct MatrixLayout {
  int64_t stride = 0;
  bool transposed = false;  // as in simd::MatrixView
  Shape batch_strides;      // 0 along an axis that broadcasts
};

struct BatchedProduct {
  Shape batch;
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  MatrixLayout a;
  MatrixLayout b;
  MatrixLayout c;  // never transposed

  // The three tensors have one dtype, from kProductTypes. Integers wrap.
  void Run(const Tensor& left, const Tensor& right, Tensor& result) const;
};

// Returns a tensor that is not complex as it is.
Tensor Conjugate(const Tensor& tensor);

}  // namespace tfcore
