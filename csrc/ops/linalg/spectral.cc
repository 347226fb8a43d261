#include "ops/linalg/spectral.h"

#include <algorithm>
#include <cfloat>

#include "base/error.h"
#include "ops/linalg/eigen/solvers.h"
#include "ops/linalg/householder.h"

namespace tfcore {
namespace {

template <typename T>
void RunJacobi(const Matrix<T>& a, bool vectors, SvdFactors<T>& svd) {
  const int64_t n = a.rows();
  svd.values.assign(n, NAN);
  if (vectors) {
    svd.u = Matrix<T>(n, n);
    svd.v = Matrix<T>(n, n);
  }
  if (!a.IsFinite()) {
    std::fill_n(svd.u[0], svd.u.values().size(), T{NAN});
    std::fill_n(svd.v[0], svd.v.values().size(), T{NAN});
  } else if (n > 0) {
    eigen::SquareSvd(n, a[0], svd.values.data(), vectors ? svd.u[0] : nullptr, svd.v[0]);
  }
}

// Each of Jacobi's sweeps costs as much as a whole QR factorisation. The eigenvectors w of a^H a
// are nearly the right singular vectors, so with a w = q r, little is left to do on r. Their errors
// only cost sweeps: w and q are unitary however badly a is conditioned.
template <typename T>
void DecomposeSquare(const Matrix<T>& a, bool vectors, SvdFactors<T>& svd) {
  constexpr int64_t kLarge = 16;
  if (a.rows() < kLarge) return RunJacobi(a, vectors, svd);
  Matrix<T> gram = a.Adjoint().Times(a);
  if (!gram.IsFinite()) return RunJacobi(a, vectors, svd);
  const Matrix<T> w = HermitianEigFactors<T>(std::move(gram), true).vectors;
  const QrFactors<T> qr(a.Times(w), true);
  RunJacobi(qr.R(a.rows()), vectors, svd);
  if (!vectors) return;
  svd.u = qr.Q(a.rows()).Times(svd.u);
  svd.v = w.Times(svd.v.GatherRows(qr.positions()));
}

}  // namespace

// A pivoted QR factorisation first makes the matrix square. That is Eigen's own way, so the vectors
// of small matrices get the signs that TensorFlow gives them.
template <typename T>
SvdFactors<T>::SvdFactors(Matrix<T> a, SingularVectors vectors) {
  const bool with_vectors = vectors != SingularVectors::kNone;
  if (a.rows() == a.cols()) {
    DecomposeSquare(a, with_vectors, *this);
    return;
  }
  const bool wide = a.rows() < a.cols();
  const int64_t n = std::min(a.rows(), a.cols()), length = std::max(a.rows(), a.cols());
  const QrFactors<T> qr(wide ? a.Adjoint() : std::move(a), true);
  DecomposeSquare(wide ? qr.R(n).Adjoint() : qr.R(n), with_vectors, *this);
  if (!with_vectors) return;

  Matrix<T>& long_side = wide ? v : u;
  Matrix<T>& short_side = wide ? u : v;
  const int64_t count = vectors == SingularVectors::kFull ? length : n;
  Matrix<T> q = qr.Q(count);
  for (int64_t i = 0; i < length; ++i) {
    std::copy_n(Matrix<T>(1, n, q[i]).Times(long_side)[0], n, q[i]);
  }
  long_side = std::move(q);
  short_side = short_side.GatherRows(qr.positions());
}

template <typename T>
HermitianEigFactors<T>::HermitianEigFactors(Matrix<T> a, bool with_vectors) : values(a.rows()) {
  const int64_t n = a.rows();
  double scale = DBL_MIN;  // the iteration's thresholds assume entries of about 1
  for (int64_t i = 0; i < n; ++i) {
    a[i][i] = std::real(a[i][i]);
    for (int64_t j = 0; j <= i; ++j) {
      a[j][i] = Conj(a[i][j]);
      scale = std::max(scale, std::abs(a[i][j]));
    }
  }
  TFC_REQUIRE(a.IsFinite(), "the matrix has no eigenvalues: it holds an infinity or NaN");
  if (n == 0) return;
  for (int64_t i = 0; i < n * n; ++i) a[0][i] /= scale;

  // Reflecting on both sides keeps the eigenvalues, and leaves a real tridiagonal matrix.
  std::vector<Reflection<T>> reflections;
  std::vector<double> below(n);
  for (int64_t k = 0; k < n; ++k) {
    values[k] = std::real(a[k][k]);
    if (k + 1 == n) break;
    reflections.emplace_back(a, k + 1, k).ApplyOnRight(a, k + 1);
    below[k] = std::real(a[k + 1][k]);
  }
  Matrix<double> rotation = with_vectors ? Matrix<double>(n, n) : Matrix<double>();
  TFC_REQUIRE(eigen::TridiagonalEig(n, values.data(), below.data(), rotation[0]),
              "the eigenvalue iteration did not converge");
  for (double& value : values) value *= scale;
  if (!with_vectors) return;
  vectors = Matrix<T>(n, n);
  std::copy_n(rotation[0], n * n, vectors[0]);
  for (int64_t k = n - 2; k >= 0; --k) reflections[k].Apply(vectors, 0);
}

template struct HermitianEigFactors<double>;
template struct HermitianEigFactors<Complex128>;
template struct SvdFactors<double>;
template struct SvdFactors<Complex128>;

}  // namespace tfcore
