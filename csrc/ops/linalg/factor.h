// Factorisations by elimination. Eigen's blocked versions would take longer to compile than the
// rest of the family together.
#pragma once

#include <vector>

#include "ops/linalg/matrix.h"

namespace tfcore {

enum class Triangle : uint8_t { kLower, kUnitLower, kUpper };

// Replaces b by the x for which a x = b, reading only the given triangle of a.
template <typename T>
void SolveTriangular(const Matrix<T>& a, Triangle triangle, Matrix<T>& b);

// Replaces a Hermitian matrix, of which only the lower triangle is read, by the lower triangular l
// for which it equals l l^H. Returns false if it is not positive definite.
template <typename T>
bool FactorCholesky(Matrix<T>& a);

// Gaussian elimination with partial pivoting: the rows of a, taken in `order`, equal l u.
template <typename T>
struct LuFactors {
  explicit LuFactors(Matrix<T> a);
  // Throws if a pivot is zero or NaN.
  void RequireInvertible() const;
  Matrix<T> Solve(const Matrix<T>& b) const;

  Matrix<T> packed;  // u, and below it l without its diagonal of ones
  std::vector<int64_t> order;
  double sign = 1;  // of the permutation
};

}  // namespace tfcore
