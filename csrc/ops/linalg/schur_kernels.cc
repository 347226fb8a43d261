// Eigenvalues and functions of general square matrices, by way of the complex Schur form.
#include <algorithm>
#include <cfloat>
#include <numeric>

#include "ops/linalg/batch.h"
#include "ops/linalg/householder.h"

namespace tfcore {
namespace {

using Square = Matrix<Complex128>;

// a = q t q^H, with q unitary and t upper triangular.
struct Schur {
  explicit Schur(Square a) : t(std::move(a)), q(Square::Identity(t.rows(), t.rows())) {
    TFC_REQUIRE(t.IsFinite(), "the matrix has a NaN or an infinity");
    const int64_t n = t.rows();
    for (int64_t col = 0; col + 2 < n; ++col) {
      const Reflection<Complex128> reflection(t, col + 1, col);
      reflection.ApplyOnRight(t, 0);
      reflection.ApplyOnRight(q, 0);
    }
    constexpr int kMostSweeps = 300;
    int sweeps = 0;
    for (int64_t last = n - 1; last > 0;) {
      int64_t first = last;
      while (first > 0 && !Deflate(first)) --first;
      if (first == last) {
        --last;
        sweeps = 0;
        continue;
      }
      TFC_REQUIRE(++sweeps < kMostSweeps, "the eigenvalues did not converge");
      Sweep(first, last, Shift(last, sweeps));
    }
  }

  Square Restore(const Square& triangle) const { return q.Times(triangle).Times(q.Adjoint()); }

  Square t;
  Square q;

 private:
  // Zeroes the element before the diagonal, if it is no more than rounding error.
  bool Deflate(int64_t row) {
    const double scale = std::abs(t[row][row]) + std::abs(t[row - 1][row - 1]);
    if (std::abs(t[row][row - 1]) > std::max(DBL_EPSILON * scale, DBL_MIN)) return false;
    t[row][row - 1] = 0;
    return true;
  }

  // Wilkinson's, and now and then another to break a cycle.
  Complex128 Shift(int64_t last, int sweeps) const {
    const Complex128 corner = t[last][last], below = t[last][last - 1];
    if (sweeps % 10 == 0) return corner + std::abs(below) * 0.75;
    const Complex128 half_gap = (t[last - 1][last - 1] - corner) / 2.0, above = t[last - 1][last];
    const double scale = std::abs(half_gap) + std::abs(below) + std::abs(above);
    const Complex128 gap = half_gap / scale;
    const Complex128 root = scale * std::sqrt(gap * gap + (below / scale) * (above / scale));
    const bool is_nearer = std::abs(half_gap + root) < std::abs(half_gap - root);
    return corner + half_gap + (is_nearer ? root : -root);
  }

  // One step of the shifted QR iteration, as rotations that chase a bulge down the diagonal.
  void Sweep(int64_t first, int64_t last, Complex128 shift) {
    for (int64_t k = first; k < last; ++k) {
      const Complex128 x = k == first ? t[k][k] - shift : t[k][k - 1];
      const Complex128 y = t[k + 1][k == first ? k : k - 1];
      const double length = std::hypot(std::abs(x), std::abs(y));
      if (length == 0) continue;
      const Complex128 c = x / length, s = y / length;
      const auto rotate = [](Complex128& a, Complex128& b, Complex128 u, Complex128 v) {
        const Complex128 old = a;
        a = u * a + v * b;
        b = Conj(u) * b - Conj(v) * old;
      };
      for (int64_t j = std::max(k - 1, first); j < t.cols(); ++j) {
        rotate(t[k][j], t[k + 1][j], Conj(c), Conj(s));
      }
      if (k > first) t[k + 1][k - 1] = 0;
      for (int64_t i = 0; i <= std::min(k + 2, last); ++i) rotate(t[i][k], t[i][k + 1], c, s);
      for (int64_t i = 0; i < q.rows(); ++i) rotate(q[i][k], q[i][k + 1], c, s);
    }
  }
};

Square Copy(const Square& a) { return {a.rows(), a.cols(), a[0]}; }

double LargestElement(const Square& a) {
  double largest = 0;
  for (const Complex128 value : a.values()) largest = std::max(largest, std::abs(value));
  return largest;
}

// As columns, not normalised.
Square EigenvectorsOfTriangle(const Square& t) {
  const double least_gap = std::max(LargestElement(t) * DBL_EPSILON, DBL_MIN);
  Square x = Square::Identity(t.rows(), t.rows());
  for (int64_t k = 0; k < t.rows(); ++k) {
    for (int64_t i = k - 1; i >= 0; --i) {
      Complex128 sum = 0;
      for (int64_t j = i + 1; j <= k; ++j) sum += t[i][j] * x[j][k];
      const Complex128 gap = t[k][k] - t[i][i];
      x[i][k] = sum / (std::abs(gap) < least_gap ? least_gap : gap);
      const double size = std::abs(x[i][k]);
      for (int64_t j = i; j <= k && size > 1; ++j) x[j][k] /= size;
    }
  }
  return x;
}

// The recurrence of Bjorck and Hammarling.
Square RootOfTriangle(const Square& t) {
  Square root(t.rows(), t.rows());
  for (int64_t j = 0; j < t.rows(); ++j) {
    root[j][j] = std::sqrt(t[j][j]);
    for (int64_t i = j - 1; i >= 0; --i) {
      Complex128 rest = t[i][j];
      for (int64_t k = i + 1; k < j; ++k) rest -= root[i][k] * root[k][j];
      root[i][j] = rest == 0.0 ? rest : rest / (root[i][i] + root[j][j]);
    }
  }
  return root;
}

// Takes roots until the matrix is so near the identity that the power series converges quickly.
Square LogarithmOfTriangle(Square t) {
  const int64_t n = t.rows();
  double scale = 1;
  Square excess;
  for (int roots = 0; roots < 100; ++roots, scale *= 2, t = RootOfTriangle(t)) {
    excess = Copy(t);
    for (int64_t i = 0; i < n; ++i) excess[i][i] -= 1;
    if (LargestElement(excess) * static_cast<double>(n) < 0.2) break;
  }
  Square sum(n, n), power = Copy(excess);
  for (int k = 1; k <= 24; ++k, power = power.Times(excess)) {
    AddScaled(sum[0], Complex128((k % 2 == 1 ? scale : -scale) / k), power[0], n * n);
  }
  return sum;
}

void Eig(KernelContext& ctx) {
  const bool with_vectors = ctx.attrs().GetBool("compute_v");
  const auto solve = [&](const BatchItem& item) {
    const Schur schur(item.input<Complex128>(0));
    std::vector<int64_t> order(schur.t.rows());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int64_t i, int64_t j) {
      return std::pair(std::abs(schur.t[i][i]), i) < std::pair(std::abs(schur.t[j][j]), j);
    });
    for (size_t i = 0; i < order.size(); ++i)
      item.output<Complex128>(0)[i] = schur.t[order[i]][order[i]];
    if (!with_vectors) return;
    Square rows = schur.q.Times(EigenvectorsOfTriangle(schur.t)).Adjoint().GatherRows(order);
    for (int64_t i = 0; i < rows.rows(); ++i) {
      const std::span<Complex128> row(rows[i], rows.cols());
      double squares = 0;
      Complex128 largest = 0;
      for (const Complex128 value : row) {
        squares += std::norm(value);
        if (std::norm(value) > std::norm(largest)) largest = value;
      }
      // Of length 1, with the largest element real.
      for (Complex128& value : row) value *= std::abs(largest) / largest / std::sqrt(squares);
    }
    item.set_output(1, rows.Adjoint());
  };
  RunBatch(ctx, solve, solve);
}

void SquareRoot(KernelContext& ctx) {
  const auto root = [](Square a) {
    const Schur schur(std::move(a));
    return schur.Restore(RootOfTriangle(schur.t));
  };
  RunBatch(
      ctx,
      [&](const BatchItem& item) {
        const Matrix<double> a = item.input<double>(0);
        Square wide(a.rows(), a.cols());
        std::copy(a.values().begin(), a.values().end(), wide[0]);
        wide = root(std::move(wide));
        const double rounding = LargestElement(wide) * 1e-6;
        const bool is_real = std::ranges::all_of(
            wide.values(), [&](Complex128 z) { return std::abs(z.imag()) <= rounding; });
        std::ranges::transform(wide.values(), item.output<double>(0),
                               [&](Complex128 z) { return is_real ? z.real() : NAN; });
      },
      [&](const BatchItem& item) { item.set_output(0, root(item.input<Complex128>(0))); });
}

void Logarithm(KernelContext& ctx) {
  const auto logarithm = [](const BatchItem& item) {
    const Schur schur(item.input<Complex128>(0));
    Square result = LogarithmOfTriangle(Copy(schur.t));
    for (int64_t i = 0; i < result.rows(); ++i) result[i][i] = std::log(schur.t[i][i]);
    item.set_output(0, schur.Restore(result));
  };
  RunBatch(ctx, logarithm, logarithm);
}

}  // namespace

TFC_KERNELS(linalg, schur) {
  TFC_KERNEL(Eig, Eig).Types("T", kFloatTypes | kComplexTypes).Types("Tout", kComplexTypes);
  TFC_KERNEL(MatrixSquareRoot, SquareRoot).Types("T", kMatrixTypes);
  TFC_KERNEL(MatrixLogarithm, Logarithm).Types("T", kComplexTypes);
}

}  // namespace tfcore
