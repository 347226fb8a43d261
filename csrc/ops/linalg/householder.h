// Householder reflections, with LAPACK's signs, and the QR factorisation made of them.
#pragma once

#include <vector>

#include "ops/linalg/matrix.h"

namespace tfcore {

// The unitary matrix h = I - factor v v^H, which leaves the coordinates before `row` alone.
template <typename T>
class Reflection {
 public:
  // Multiplies the columns of `a` from `col` on by h^H, chosen so that a[row][col] becomes real and
  // all below it zero.
  Reflection(Matrix<T>& a, int64_t row, int64_t col);
  // target = h target, in the columns from `first` on.
  void Apply(Matrix<T>& target, int64_t first) const { Apply(factor_, target, first); }
  // target = target h, in the rows from `first` on.
  void ApplyOnRight(Matrix<T>& target, int64_t first) const;

 private:
  void Apply(T factor, Matrix<T>& target, int64_t first) const;

  int64_t row_;
  Matrix<T> adjoint_;  // v^H, without its leading zeros
  T factor_{};
};

// The columns of a matrix equal those of q r.
template <typename T>
class QrFactors {
 public:
  // With `pivot`, each step takes the longest of the remaining columns.
  QrFactors(Matrix<T> a, bool pivot);
  Matrix<T> Q(int64_t cols) const;
  Matrix<T> R(int64_t rows) const { return {rows, r_.cols(), r_[0]}; }
  // Column j of the matrix became column positions()[j] of q r.
  std::span<const int64_t> positions() const { return positions_; }

 private:
  Matrix<T> r_;
  std::vector<Reflection<T>> reflections_;
  std::vector<int64_t> positions_;
};

}  // namespace tfcore
