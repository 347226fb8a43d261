// A dense, row-major matrix of double or Complex128, the two types that the family computes in.
#pragma once

#include <span>

#include "base/allocator.h"
#include "core/dispatch.h"

namespace tfcore {

inline double Conj(double x) { return x; }
inline Complex128 Conj(Complex128 x) { return std::conj(x); }

template <typename T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(int64_t rows, int64_t cols);  // of zeros
  Matrix(int64_t rows, int64_t cols, const T* values);
  static Matrix Identity(int64_t rows, int64_t cols);

  int64_t rows() const { return rows_; }
  int64_t cols() const { return cols_; }
  T* operator[](int64_t row) { return values_.data() + row * cols_; }
  const T* operator[](int64_t row) const { return values_.data() + row * cols_; }
  std::span<const T> values() const { return {values_.data(), static_cast<size_t>(rows_ * cols_)}; }

  bool IsFinite() const;
  Matrix Adjoint() const;
  Matrix Times(const Matrix& right) const;
  // Row i of the result is row order[i].
  Matrix GatherRows(std::span<const int64_t> order) const;

 private:
  int64_t rows_ = 0;
  int64_t cols_ = 0;
  AlignedArray<T> values_;
};

extern template class Matrix<double>;
extern template class Matrix<Complex128>;

// to += factor * from
void AddScaled(double* to, double factor, const double* from, int64_t count);
void AddScaled(Complex128* to, Complex128 factor, const Complex128* from, int64_t count);

}  // namespace tfcore
