// Matrix products on plain pointers, for T = float or double. Large ones use the thread pool.
#pragma once

#include <cstdint>

#include "base/allocator.h"
#include "simd/fused_activation.h"

namespace tfcore::simd {

// Element (i, j) is data[i * stride + j], or data[j * stride + i] if transposed.
template <typename T>
struct MatrixView {
  const T* data;
  int64_t stride;
  bool transposed = false;

  MatrixView At(int64_t row, int64_t column) const {
    return {data + (transposed ? column * stride + row : row * stride + column), stride,
            transposed};
  }
  MatrixView Transposed() const { return {data, stride, !transposed}; }
};

// A row-major matrix that receives activation(product + bias + residual).
template <typename T>
struct Output {
  T* data;
  int64_t stride;
  const T* bias = nullptr;      // One value a column.
  const T* residual = nullptr;  // Laid out like `data`. It may be `data`, to accumulate.
  FusedActivation activation;   // For float only.

  [[gnu::always_inline]] Output At(int64_t row, int64_t column) const {
    const int64_t offset = row * stride + column;
    return {data + offset, stride, bias ? bias + column : nullptr,
            residual ? residual + offset : nullptr, activation};
  }
};

// A right operand, copied once into the order in which the kernels read it: panels of adjacent
// columns, each stored row by row.
template <typename T>
class PackedMatrix {
 public:
  PackedMatrix() = default;
  PackedMatrix(int64_t rows, int64_t columns);  // uninitialised
  PackedMatrix(int64_t rows, int64_t columns, MatrixView<T> source);

  bool empty() const { return rows_ == 0 || columns_ == 0; }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  int64_t panel_width() const { return panel_width_; }
  T* At(int64_t row, int64_t column) const {
    const int64_t within = column % panel_width_;
    return values_.data() + (column - within) * rows_ + row * panel_width_ + within;
  }

 private:
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t panel_width_ = 1;
  AlignedArray<T> values_;
};

// Multiplies a (m x k) by b (k x n). Any size may be zero. The output overlaps neither operand.
template <typename T>
void Gemm(int64_t m, int64_t n, int64_t k, MatrixView<T> a, MatrixView<T> b, const Output<T>& out);
template <typename T>
void Gemm(int64_t m, MatrixView<T> a, const PackedMatrix<T>& b, const Output<T>& out);

}  // namespace tfcore::simd
