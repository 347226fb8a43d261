#include "ops/linalg/factor.h"

#include <algorithm>

#include "base/error.h"
#include "base/thread_pool.h"

namespace tfcore {

template <typename T>
void SolveTriangular(const Matrix<T>& a, Triangle triangle, Matrix<T>& b) {
  const int64_t n = a.rows();
  const bool upper = triangle == Triangle::kUpper;
  // The columns of b are independent. A panel of them stays in the cache for the whole solve.
  constexpr int64_t kPanel = 64;
  const auto cost = static_cast<double>(n * n * kPanel);
  ParallelFor((b.cols() + kPanel - 1) / kPanel, cost, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * kPanel; first < end * kPanel; first += kPanel) {
      const int64_t width = std::min(kPanel, b.cols() - first);
      for (int64_t step = 0; step < n; ++step) {
        const int64_t i = upper ? n - 1 - step : step;
        T* row = b[i] + first;
        for (int64_t k = upper ? i + 1 : 0; k < (upper ? n : i); ++k) {
          AddScaled(row, -a[i][k], b[k] + first, width);
        }
        if (triangle == Triangle::kUnitLower) continue;
        for (int64_t j = 0; j < width; ++j) row[j] /= a[i][i];
      }
    }
  });
}

template <typename T>
bool FactorCholesky(Matrix<T>& a) {
  // Works on the adjoint, so that every update runs along a row.
  Matrix<T> u = a.Adjoint();
  const int64_t n = u.rows();
  for (int64_t i = 0; i < n; ++i) {
    for (int64_t k = 0; k < i; ++k) AddScaled(u[i] + i, -Conj(u[k][i]), u[k] + i, n - i);
    if (!(std::real(u[i][i]) > 0)) return false;
    const double diagonal = std::sqrt(std::real(u[i][i]));
    std::fill_n(u[i], i, T{});
    u[i][i] = diagonal;
    for (int64_t j = i + 1; j < n; ++j) u[i][j] /= diagonal;
  }
  a = u.Adjoint();
  return true;
}

template <typename T>
LuFactors<T>::LuFactors(Matrix<T> a) : packed(std::move(a)), order(packed.rows()) {
  const int64_t n = packed.rows();
  for (int64_t i = 0; i < n; ++i) order[i] = i;
  for (int64_t k = 0; k < n; ++k) {
    int64_t pivot = k;
    for (int64_t i = k + 1; i < n; ++i) {
      if (std::abs(packed[i][k]) > std::abs(packed[pivot][k])) pivot = i;
    }
    if (pivot != k) {
      std::swap_ranges(packed[k], packed[k] + n, packed[pivot]);
      std::swap(order[k], order[pivot]);
      sign = -sign;
    }
    if (packed[k][k] == T{}) continue;
    const int64_t rest = n - k - 1;
    ParallelFor(rest, static_cast<double>(rest), [&](int64_t begin, int64_t end) {
      for (int64_t i = k + 1 + begin; i < k + 1 + end; ++i) {
        packed[i][k] /= packed[k][k];
        AddScaled(packed[i] + k + 1, -packed[i][k], packed[k] + k + 1, rest);
      }
    });
  }
}

template <typename T>
void LuFactors<T>::RequireInvertible() const {
  for (int64_t i = 0; i < packed.rows(); ++i) {
    const double pivot = std::abs(packed[i][i]);
    TFC_REQUIRE(pivot > 0, "the matrix is not invertible: its pivot in column ", i, " is ", pivot);
  }
}

template <typename T>
Matrix<T> LuFactors<T>::Solve(const Matrix<T>& b) const {
  RequireInvertible();
  Matrix<T> x = b.GatherRows(order);
  SolveTriangular(packed, Triangle::kUnitLower, x);
  SolveTriangular(packed, Triangle::kUpper, x);
  return x;
}

template void SolveTriangular(const Matrix<double>&, Triangle, Matrix<double>&);
template void SolveTriangular(const Matrix<Complex128>&, Triangle, Matrix<Complex128>&);
template bool FactorCholesky(Matrix<double>&);
template bool FactorCholesky(Matrix<Complex128>&);
template struct LuFactors<double>;
template struct LuFactors<Complex128>;

}  // namespace tfcore
