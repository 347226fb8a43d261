#include "ops/linalg/householder.h"

#include <algorithm>

namespace tfcore {
namespace {

// The length of column `col` from row `first` down, safe from overflow and underflow.
template <typename T>
double ColumnLength(const Matrix<T>& a, int64_t first, int64_t col) {
  double sum = 0;
  for (int64_t i = first; i < a.rows(); ++i) sum += std::norm(a[i][col]);
  if (sum > 1e-280 && sum < 1e280) return std::sqrt(sum);
  double length = 0;
  for (int64_t i = first; i < a.rows(); ++i) length = std::hypot(length, std::abs(a[i][col]));
  return length;
}

// Within the part of the matrix from row and column `corner` on.
template <typename T>
int64_t LongestColumn(const Matrix<T>& a, int64_t corner) {
  std::vector<double> squares(a.cols());
  for (int64_t i = corner; i < a.rows(); ++i) {
    for (int64_t j = corner; j < a.cols(); ++j) squares[j] += std::norm(a[i][j]);
  }
  return std::max_element(squares.begin() + corner, squares.end()) - squares.begin();
}

}  // namespace

template <typename T>
Reflection<T>::Reflection(Matrix<T>& a, int64_t row, int64_t col)
    : row_(row), adjoint_(1, a.rows() - row) {
  const T head = a[row][col];
  const double tail = ColumnLength(a, row + 1, col);
  if (tail == 0 && std::imag(head) == 0) return;
  const double result = std::hypot(std::abs(head), tail) * (std::real(head) >= 0 ? -1 : 1);
  factor_ = (result - head) / result;
  adjoint_[0][0] = 1;
  a[row][col] = result;
  for (int64_t i = row + 1; i < a.rows(); ++i) {
    adjoint_[0][i - row] = Conj(std::exchange(a[i][col], T{}) / (head - result));
  }
  Apply(Conj(factor_), a, col + 1);
}

template <typename T>
void Reflection<T>::Apply(T factor, Matrix<T>& target, int64_t first) const {
  if (factor == T{}) return;
  const int64_t width = target.cols() - first;
  Matrix<T> projection(1, width);
  for (int64_t i = 0; i < adjoint_.cols(); ++i) {
    AddScaled(projection[0], adjoint_[0][i], target[row_ + i] + first, width);
  }
  for (int64_t i = 0; i < adjoint_.cols(); ++i) {
    AddScaled(target[row_ + i] + first, -factor * Conj(adjoint_[0][i]), projection[0], width);
  }
}

template <typename T>
void Reflection<T>::ApplyOnRight(Matrix<T>& target, int64_t first) const {
  for (int64_t i = first; i < target.rows(); ++i) {
    T* values = target[i] + row_;
    T projection{};
    for (int64_t j = 0; j < adjoint_.cols(); ++j) projection += values[j] * Conj(adjoint_[0][j]);
    AddScaled(values, -factor_ * projection, adjoint_[0], adjoint_.cols());
  }
}

template <typename T>
QrFactors<T>::QrFactors(Matrix<T> a, bool pivot) : r_(std::move(a)), positions_(r_.cols()) {
  std::vector<int64_t> order(r_.cols());
  for (int64_t j = 0; j < r_.cols(); ++j) order[j] = j;
  for (int64_t k = 0; k < std::min(r_.rows(), r_.cols()); ++k) {
    if (pivot) {
      const int64_t longest = LongestColumn(r_, k);
      for (int64_t i = 0; i < r_.rows(); ++i) std::swap(r_[i][k], r_[i][longest]);
      std::swap(order[k], order[longest]);
    }
    reflections_.emplace_back(r_, k, k);
  }
  for (int64_t j = 0; j < r_.cols(); ++j) positions_[order[j]] = j;
}

template <typename T>
Matrix<T> QrFactors<T>::Q(int64_t cols) const {
  Matrix<T> q = Matrix<T>::Identity(r_.rows(), cols);
  for (int64_t k = std::ssize(reflections_) - 1; k >= 0; --k) reflections_[k].Apply(q, k);
  return q;
}

template class Reflection<double>;
template class Reflection<Complex128>;
template class QrFactors<double>;
template class QrFactors<Complex128>;

}  // namespace tfcore
