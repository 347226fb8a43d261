#include "ops/linalg/matrix.h"

#include <algorithm>

#include "base/error.h"
#include "ops/common/independent_loop.h"

namespace tfcore {

template <typename T>
Matrix<T>::Matrix(int64_t rows, int64_t cols)
    : rows_(rows), cols_(cols), values_(CheckedMul(rows, cols)) {
  std::fill_n(values_.data(), rows * cols, T{});
}

template <typename T>
Matrix<T>::Matrix(int64_t rows, int64_t cols, const T* values)
    : rows_(rows), cols_(cols), values_(rows * cols) {
  std::copy_n(values, rows * cols, values_.data());
}

template <typename T>
Matrix<T> Matrix<T>::Identity(int64_t rows, int64_t cols) {
  Matrix identity(rows, cols);
  for (int64_t i = 0; i < std::min(rows, cols); ++i) identity[i][i] = 1;
  return identity;
}

template <typename T>
bool Matrix<T>::IsFinite() const {
  for (const T& value : values()) {
    if (!std::isfinite(std::real(value)) || !std::isfinite(std::imag(value))) return false;
  }
  return true;
}

template <typename T>
Matrix<T> Matrix<T>::Adjoint() const {
  Matrix adjoint(cols_, rows_);
  for (int64_t i = 0; i < rows_; ++i) {
    for (int64_t j = 0; j < cols_; ++j) adjoint[j][i] = Conj((*this)[i][j]);
  }
  return adjoint;
}

template <typename T>
Matrix<T> Matrix<T>::Times(const Matrix& right) const {
  Matrix product(rows_, right.cols_);
  for (int64_t i = 0; i < rows_; ++i) {
    for (int64_t k = 0; k < cols_; ++k) AddScaled(product[i], (*this)[i][k], right[k], right.cols_);
  }
  return product;
}

template <typename T>
Matrix<T> Matrix<T>::GatherRows(std::span<const int64_t> order) const {
  Matrix gathered(rows_, cols_);
  for (int64_t i = 0; i < rows_; ++i) std::copy_n((*this)[order[i]], cols_, gathered[i]);
  return gathered;
}

template class Matrix<double>;
template class Matrix<Complex128>;

void AddScaled(double* to, double factor, const double* from, int64_t count) {
  IndependentLoop(count, [=](int64_t i) { to[i] += factor * from[i]; });
}

void AddScaled(Complex128* to, Complex128 factor, const Complex128* from, int64_t count) {
  for (int64_t i = 0; i < count; ++i) to[i] += factor * from[i];
}

}  // namespace tfcore
