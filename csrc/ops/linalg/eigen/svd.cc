#include <Eigen/SVD>

#include "ops/linalg/eigen/solvers.h"

namespace tfcore::eigen {

template <typename T>
void SquareSvd(int64_t n, const T* a, double* values, T* u, T* v) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Matrix input(n, n);
  std::copy_n(a, n * n, input.data());
  const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(
      input, u ? Eigen::ComputeFullU | Eigen::ComputeFullV : 0);
  std::copy_n(svd.singularValues().data(), n, values);
  if (!u) return;
  std::copy_n(svd.matrixU().data(), n * n, u);
  std::copy_n(svd.matrixV().data(), n * n, v);
}

using Complex = std::complex<double>;
template void SquareSvd(int64_t, const double*, double*, double*, double*);
template void SquareSvd(int64_t, const Complex*, double*, Complex*, Complex*);

}  // namespace tfcore::eigen
