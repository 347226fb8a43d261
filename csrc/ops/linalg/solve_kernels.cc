// Linear systems, inverses and determinants.
#include <algorithm>
#include <cfloat>

#include "ops/linalg/batch.h"
#include "ops/linalg/factor.h"
#include "ops/linalg/spectral.h"

namespace tfcore {
namespace {

template <typename T>
struct Determinant {
  explicit Determinant(Matrix<T> a) {
    const LuFactors<T> lu(std::move(a));
    mantissa = lu.sign;
    for (int64_t i = 0; i < lu.packed.rows(); ++i) {
      mantissa *= lu.packed[i][i];
      int shift = 0;
      if (std::isfinite(std::abs(mantissa))) std::frexp(std::abs(mantissa), &shift);
      mantissa = Shifted(mantissa, -shift);
      exponent += shift;
    }
  }

  static T Shifted(T x, int bits) {
    if constexpr (kIsComplex<T>) {
      return {std::ldexp(x.real(), bits), std::ldexp(x.imag(), bits)};
    } else {
      return std::ldexp(x, bits);
    }
  }

  // Kept apart, so that the running product of the pivots neither overflows nor underflows.
  T mantissa;
  int exponent = 0;
};

void MatrixDeterminant(KernelContext& ctx) {
  ForEachMatrix(ctx, []<typename T>(const BatchItem& item) {
    const Determinant<T> determinant(item.input<T>(0));
    *item.output<T>(0) = determinant.Shifted(determinant.mantissa, determinant.exponent);
  });
}

void LogMatrixDeterminant(KernelContext& ctx) {
  ForEachMatrix(ctx, []<typename T>(const BatchItem& item) {
    const Determinant<T> determinant(item.input<T>(0));
    const double magnitude = std::abs(determinant.mantissa);
    *item.output<T>(0) = magnitude == 0 ? T{} : determinant.mantissa / magnitude;
    *item.output<T>(1) = std::log(2 * magnitude) + (determinant.exponent - 1) * std::log(2.0);
  });
}

template <typename T>
Matrix<T> Coefficients(const BatchItem& item, bool adjoint) {
  return adjoint ? item.input<T>(0).Adjoint() : item.input<T>(0);
}

// Without a right-hand side, this inverts.
void MatrixSolve(KernelContext& ctx) {
  const bool adjoint = ctx.attrs().GetBool("adjoint");
  ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) {
    const LuFactors<T> lu(Coefficients<T>(item, adjoint));
    const int64_t n = lu.packed.rows();
    item.set_output(0,
                    lu.Solve(ctx.num_inputs() > 1 ? item.input<T>(1) : Matrix<T>::Identity(n, n)));
  });
}

void MatrixTriangularSolve(KernelContext& ctx) {
  const bool adjoint = ctx.attrs().GetBool("adjoint");
  const bool lower = ctx.attrs().GetBool("lower") != adjoint;
  ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) {
    Matrix<T> x = item.input<T>(1);
    SolveTriangular(Coefficients<T>(item, adjoint), lower ? Triangle::kLower : Triangle::kUpper, x);
    item.set_output(0, x);
  });
}

// Through the normal equations, in the smaller of their two forms.
template <typename T>
Matrix<T> SolveRidge(const Matrix<T>& a, Matrix<T> b, double l2) {
  const bool tall = a.rows() >= a.cols();
  const Matrix<T> adjoint = a.Adjoint();
  Matrix<T> gram = tall ? adjoint.Times(a) : a.Times(adjoint);
  for (int64_t i = 0; i < gram.rows(); ++i) gram[i][i] += l2;
  TFC_REQUIRE(FactorCholesky(gram), "the matrix lacks full rank or is badly conditioned: ",
              "set fast to false, or use an l2_regularizer above ", l2);
  if (tall) b = adjoint.Times(b);
  SolveTriangular(gram, Triangle::kLower, b);
  SolveTriangular(gram.Adjoint(), Triangle::kUpper, b);
  return tall ? std::move(b) : adjoint.Times(b);
}

// Singular values that are rounding errors, at a precision of `epsilon`, count as zero.
template <typename T>
Matrix<T> SolveMinimumNorm(Matrix<T> a, const Matrix<T>& b, double epsilon) {
  const SvdFactors<T> svd(std::move(a), SingularVectors::kThin);
  Matrix<T> y = svd.u.Adjoint().Times(b);
  for (int64_t i = 0; i < y.rows(); ++i) {
    const bool is_noise = svd.values[i] <= svd.values[0] * epsilon * static_cast<double>(y.rows());
    for (int64_t j = 0; j < y.cols(); ++j) y[i][j] = is_noise ? T{} : y[i][j] / svd.values[i];
  }
  return svd.v.Times(y);
}

void MatrixSolveLs(KernelContext& ctx) {
  const bool fast = ctx.attrs().GetBool("fast");
  const double l2 = ctx.input(2).ToDouble("l2_regularizer");
  TFC_REQUIRE(l2 >= 0, "l2_regularizer must not be negative, but is ", l2);
  const bool is_double = (DType::kFloat64 | DType::kComplex128).Has(ctx.output_type(0));
  const double epsilon = is_double ? DBL_EPSILON : FLT_EPSILON;
  ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) {
    item.set_output(0, fast ? SolveRidge(item.input<T>(0), item.input<T>(1), l2)
                            : SolveMinimumNorm(item.input<T>(0), item.input<T>(1), epsilon));
  });
}

// Gaussian elimination, in which swapping two rows fills in a second superdiagonal. It always
// pivots. A singular matrix gives NaN, unless its zero pivots are to be perturbed.
void TridiagonalSolve(KernelContext& ctx) {
  const bool perturb = ctx.attrs().GetBool("perturb_singular");
  TFC_REQUIRE(!perturb || ctx.attrs().GetBool("partial_pivoting"),
              "perturb_singular needs partial_pivoting");
  ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) {
    const Matrix<T> diagonals = item.input<T>(0);
    Matrix<T> x = item.input<T>(1);
    const int64_t n = x.rows(), width = x.cols();
    // Row i has columns i to i + 2 of the triangular factor.
    Matrix<T> u(n, 3);
    u[0][0] = diagonals[1][0], u[0][1] = diagonals[0][0];
    double largest = DBL_MIN / DBL_EPSILON;
    for (int64_t i = 0; i + 1 < n; ++i) {
      T next[] = {diagonals[2][i + 1], diagonals[1][i + 1], diagonals[0][i + 1]};
      if (std::abs(next[0]) > std::abs(u[i][0])) {
        std::swap_ranges(next, next + 3, u[i]);
        std::swap_ranges(x[i], x[i] + width, x[i + 1]);
      }
      const T factor = next[0] == T() ? T() : next[0] / u[i][0];
      u[i + 1][0] = next[1] - factor * u[i][1], u[i + 1][1] = next[2] - factor * u[i][2];
      AddScaled(x[i + 1], -factor, x[i], width);
      largest = std::max(largest, std::abs(u[i][0]));
    }
    for (int64_t i = n - 1; i >= 0; --i) {
      if (u[i][0] == T() && !perturb) {
        std::fill_n(item.output<T>(0), n * width, T{NAN});
        return;
      }
      for (int64_t k = 1; k <= 2 && i + k < n; ++k) AddScaled(x[i], -u[i][k], x[i + k], width);
      const T pivot = u[i][0] == T() ? T{largest * DBL_EPSILON} : u[i][0];
      for (int64_t j = 0; j < width; ++j) x[i][j] /= pivot;
    }
    item.set_output(0, x);
  });
}

}  // namespace

TFC_KERNELS(linalg, solve) {
  TFC_KERNEL(MatrixDeterminant, MatrixDeterminant).Types("T", kMatrixTypes);
  TFC_KERNEL(LogMatrixDeterminant, LogMatrixDeterminant).Types("T", kMatrixTypes);
  TFC_KERNEL(MatrixInverse, MatrixSolve).Types("T", kMatrixTypes);
  TFC_KERNEL(TridiagonalSolve, TridiagonalSolve);
  TFC_KERNEL(MatrixSolve, MatrixSolve).Types("T", kMatrixTypes);
  TFC_KERNEL(MatrixTriangularSolve, MatrixTriangularSolve).Types("T", kMatrixTypes | kHalfTypes);
  TFC_KERNEL(MatrixSolveLs, MatrixSolveLs).Types("T", kMatrixTypes);
}

}  // namespace tfcore
