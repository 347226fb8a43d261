#pragma once

#include "core/tensor.h"

namespace tfcore {

struct SparseLayout {
  Tensor indices;
  Tensor dense_shape;
};

// The sparse matrix in which row r holds values [splits[r], splits[r + 1]), from its left edge on.
inline SparseLayout LayoutOfRows(std::span<const int64_t> splits) {
  Tensor indices(DType::kInt64, {splits.back(), 2});
  auto* index = indices.data<int64_t>();
  int64_t shape[] = {std::ssize(splits) - 1, 0};
  for (int64_t row = 0; row < shape[0]; ++row) {
    const int64_t length = splits[row + 1] - splits[row];
    if (length > shape[1]) shape[1] = length;
    for (int64_t column = 0; column < length; ++column) {
      *index++ = row;
      *index++ = column;
    }
  }
  return {std::move(indices), Tensor::FromInts(DType::kInt64, shape)};
}

}  // namespace tfcore
