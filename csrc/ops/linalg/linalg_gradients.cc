#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val Adjoint(Val x) {
  const Val rank = RankOf(x);
  return Op("ConjugateTranspose", {x, Join({Iota(rank - 2), rank - 1, rank - 2})});
}
Val Band(Val x, int below, int above) { return Op("MatrixBandPart", {x, Int(below), Int(above)}); }
Val Lower(Val x) { return Band(x, -1, 0); }
Val Upper(Val x) { return Band(x, 0, -1); }
Val Diagonal(Val x) { return Band(x, 0, 0); }
Val Real(Val x) { return Cast(RealPart(x), x.dtype()); }
Val AsMatrices(Val scalars) { return Expand(Expand(scalars, -1), -1); }
Val Eye(Val size, DType dtype) { return Op("MatrixDiag", Fill(Join({size}), 1, dtype)); }
Val Inverse(Val x, bool adjoint) { return Op("MatrixInverse", {x}, {{"adjoint", adjoint}}); }

Val SolveTriangular(Val matrix, Val right, bool lower, bool adjoint) {
  return Op("MatrixTriangularSolve", {matrix, right}, {{"lower", lower}, {"adjoint", adjoint}});
}
// x times the inverse of the matrix, or of its adjoint.
Val DivideRight(Val x, Val matrix, bool lower, bool adjoint) {
  return Adjoint(SolveTriangular(matrix, Adjoint(x), lower, !adjoint));
}

Val Columns(Val x, Val from, Val to) { return Gather(x, Op("Range", {from, to, Int(1)}), -1); }

// Element (i, j) is 1 / (values[j] - values[i]), or 0 where those are equal.
Val InverseGaps(Val values) {
  return Binary("DivNoNan", 1, Expand(values, -2) - Expand(values, -1));
}

bool IsWide(Val x) {
  const Shape shape = x.shape();
  TFC_REQUIRE(shape.dim(-2) >= 0 && shape.dim(-1) >= 0, "the size of the matrices must be known");
  return shape.dim(-2) < shape.dim(-1);
}

// The derivative of the determinant, which a singular matrix has too: that comes from its SVD.
Val Cofactors(Val x, Val determinant) {
  const Val is_singular = Equal(determinant, 0);
  const Val safe = Where(AsMatrices(is_singular), Eye(Dim(x, -1), x.dtype()), x);
  // With the same factorisation as the determinant's, a tiny pivot cancels out.
  const Val regular = Adjoint(AsMatrices(determinant) * Inverse(safe, false));

  const Val places = Op("Where", Reshape(is_singular, Ints({-1})));
  const Val batch = Reshape(x, Join({SizeOf(determinant), Dims(x, -2)}));
  const Val svd = Op("Svd", Op("GatherNd", {batch, places}));
  const Val phase = AsMatrices(Conj(Op("MatrixDeterminant", MatMul(svd[1], svd[2], false, true))));
  const Val singular =
      phase * MatMul(svd[1] * Expand(ProductsOfOthers(svd), -2), svd[2], false, true);
  return Where(AsMatrices(is_singular), 0, regular) +
         LikeInput(Op("ScatterNd", {places, singular, Cast(ShapeOf(batch), DType::kInt64)}), x);
}

Val LogDeterminant(Grad& g, int) {
  const Val turn = Conj(g.y(0)) * g.dy(0);
  return AsMatrices(Real(g.dy(1)) + turn - Real(turn)) * Inverse(g.x(), true);
}

Val MatrixInverse(Grad& g, int) {
  const Val gradient = -MatMul(g.y(), MatMul(g.dy(), g.y(), false, true), true);
  return g.flag("adjoint") ? Adjoint(gradient) : gradient;
}

void Solve(Grad& g) {
  const Val right = g.Again({g.x(), g.dy()}, {{"adjoint", !g.flag("adjoint")}});
  if (g.wants(1)) g.set(1, SumTo(right, g.x(1)));
  if (!g.wants(0)) return;
  Val matrix =
      g.flag("adjoint") ? MatMul(g.y(), right, false, true) : MatMul(right, g.y(), false, true);
  if (g.Is("MatrixTriangularSolve")) matrix = g.flag("lower") ? Lower(matrix) : Upper(matrix);
  g.set(0, -SumTo(matrix, g.x()));
}

Vals LeastSquares(Grad& g) {
  const Val a = g.x();
  const bool is_wide = IsWide(a);
  Val gram = MatMul(a, a, !is_wide, is_wide);
  if (g.flag("fast")) gram = gram + Eye(Dim(gram, -1), a.dtype()) * Cast(g.x(2), a.dtype());
  if (is_wide) return {MatMul(a, Op("MatrixSolve", {gram, g.x(1)}), true)};
  return {Op("MatrixSolve", {gram, MatMul(a, g.x(1), true)})};
}

// The input stands for a Hermitian matrix, and so the gradient is one.
Val Cholesky(Grad& g, int) {
  const Val factor = g.y(), product = MatMul(factor, g.dy(), true);
  const Val middle = Lower(product) - Diagonal(product) * 0.5;
  const Val gradient =
      DivideRight(SolveTriangular(factor, middle, true, true), factor, true, false);
  return (gradient + Adjoint(gradient)) * 0.5;
}

Val Lu(Grad& g, int) {
  const Val upper = Upper(g.y()), lower = g.y() - upper + Eye(Dim(g.y(), -1), g.y().dtype());
  const Val left = MatMul(lower, g.dy() - Upper(g.dy()), true);
  const Val middle = left - Upper(left) + Upper(MatMul(Upper(g.dy()), upper, false, true));
  const Val permuted = DivideRight(SolveTriangular(lower, middle, true, true), upper, false, true);
  const Val order = Cast(Expand(g.y(1), -1), DType::kInt32);
  return MatMul(Cast(Equal(order, Iota(Dim(g.y(), -1))), g.y().dtype()), permuted, true);
}

struct Basis {
  Val vectors;
  Val gradient;
};

// The first `count` columns of an orthonormal output. The others only keep orthogonal to those.
Basis Thin(Grad& g, int output, Val count) {
  const Val all = g.y(output), gradient = g.dy(output);
  if (!g.flag("full_matrices")) return {all, gradient};
  const Val size = Dim(all, -1), vectors = Columns(all, Int(0), count);
  const Val pull = MatMul(Columns(gradient, count, size), vectors, true);
  return {vectors, Columns(gradient, Int(0), count) - MatMul(Columns(all, count, size), pull)};
}

Val Qr(Grad& g, int) {
  const Val columns = Dim(g.x(), -1), count = Binary("Minimum", Dim(g.x(), -2), columns);
  const Basis q = Thin(g, 0, count);
  const Val r = Gather(g.y(1), Iota(count), -2), dr = Upper(Gather(g.dy(1), Iota(count), -2));
  // The columns past the square part of a wide matrix are Q times the rest of R.
  const Val square = Columns(r, Int(0), count), rest = Columns(dr, count, columns);
  const Val dq = q.gradient + MatMul(Columns(g.x(), count, columns), rest, false, true);
  const Val m =
      MatMul(square, Columns(dr, Int(0), count), false, true) - MatMul(dq, q.vectors, true);
  const Val below = m - Upper(m);
  const Val left = dq + MatMul(q.vectors, below + Adjoint(below) + Real(Diagonal(m)));
  return Concat({DivideRight(left, square, false, true), MatMul(q.vectors, rest)}, -1);
}

Val SelfAdjointEig(Grad& g, int) {
  const bool has_vectors = g.flag("compute_v");
  const Val vectors = has_vectors ? g.y(1) : g.Again({g.x()}, {{"compute_v", true}})[1];
  Val middle = Op("MatrixDiag", Real(g.dy(0)));
  if (has_vectors && g.has_dy(1))
    middle = middle + InverseGaps(g.y(0)) * MatMul(vectors, g.dy(1), true);
  const Val full = MatMul(vectors, MatMul(middle, vectors, false, true));
  // Only the lower triangle is read.
  const Val folded = Lower(full + Adjoint(full));
  return folded - Diagonal(folded) * 0.5;
}

Val Eig(Grad& g, int) {
  const bool has_vectors = g.flag("compute_v");
  const Val eig = has_vectors ? g.y() : g.Again({g.x()}, {{"compute_v", true}});
  const Val vectors = eig[1];
  Val middle = Op("MatrixDiag", g.dy(0));
  if (has_vectors && g.has_dy(1)) {  // Each vector keeps a length of 1.
    const Val turn = MatMul(vectors, g.dy(1), true);
    const Val stretch = MatMul(MatMul(vectors, vectors, true), Real(Diagonal(turn)));
    middle = middle + Conj(InverseGaps(eig)) * (turn - stretch);
  }
  const Val right = MatMul(middle, vectors, false, true);
  return Cast(Op("MatrixSolve", {vectors, right}, {{"adjoint", true}}), g.x().dtype());
}

// A function of the block matrix [[A, E], [0, A]] has its derivative at A along E in the corner.
Val MatrixFunction(Grad& g, int) {
  const Val a = Adjoint(g.x()), size = Dim(a, -1);
  const Val block = Concat({Concat({a, g.dy()}, -1), Concat({ZerosLike(a), a}, -1)}, -2);
  return Columns(Gather(g.Again({block}), Iota(size), -2), size, size * 2);
}

// Moves the elements along an axis by one place, either way, and brings in a zero.
Val Shifted(Val x, int step, int axis) {
  const Val size = Dim(x, axis), from = Iota(size) - step;
  const Val is_inside = (from >= 0) & (from < size);
  return Where(axis == -1 ? is_inside : Expand(is_inside, 1), Gather(x, from % size, axis), 0);
}

// The rows of input 0 are the diagonals above, on and below the main one.
void TridiagonalSolve(Grad& g) {
  const auto diagonal = [&](int row) { return Conj(Gather(g.x(), Int(row), -2)); };
  const auto stack = [](Val a, Val b, Val c) { return Op("Pack", {a, b, c}, {{"axis", -2}}); };
  const Val adjoint = stack(Shifted(diagonal(2), -1, -1), diagonal(1), Shifted(diagonal(0), 1, -1));
  const Val right = g.Again({adjoint, g.dy()}), y = Conj(g.y());
  g.set(1, right);
  g.set(0, -stack(Sum(right * Shifted(y, -1, -2), -1), Sum(right * y, -1),
                  Sum(right * Shifted(y, 1, -2), -1)));
}

Val Svd(Grad& g, int) {
  Val middle = Op("MatrixDiag", Real(g.dy(0)));
  if (!g.flag("compute_uv")) {
    const Val svd = Op("Svd", g.x());
    return MatMul(svd[1], MatMul(middle, svd[2], false, true));
  }
  const Val values = g.y(0), across = Expand(values, -2), count = Dim(values, -1);
  const Basis u = Thin(g, 1, count), v = Thin(g, 2, count);
  const Val u_turn = MatMul(u.vectors, u.gradient, true),
            v_turn = MatMul(v.vectors, v.gradient, true);
  const Val u_skew = u_turn - Adjoint(u_turn), v_skew = v_turn - Adjoint(v_turn);
  middle = middle + InverseGaps(values * values) * (u_skew * across + Expand(values, -1) * v_skew) +
           Binary("DivNoNan", Diagonal(u_skew), across * 2);
  // What leaves the vectors' span. If they span everything, that is rounding error over a value.
  const auto outside = [&](const Basis& basis, Val turn) {
    const Val rest = basis.gradient - MatMul(basis.vectors, turn);
    return Binary("DivNoNan", Where(Dim(basis.vectors, -2) > count, rest, 0), across);
  };
  const Val u_outside = outside(u, u_turn), v_outside = outside(v, v_turn);
  return MatMul(MatMul(u.vectors, middle) + u_outside, v.vectors, false, true) +
         MatMul(u.vectors, v_outside, false, true);
}

}  // namespace

TFC_GRADIENTS(linalg, linalg) {
  rules.Add("MatrixDeterminant", kAll,
            [](Grad& g, int) { return AsMatrices(g.dy()) * Cofactors(g.x(), g.y()); });
  rules.Add("LogMatrixDeterminant", kAll, LogDeterminant);
  rules.Add("MatrixInverse", kOutputs, MatrixInverse);
  rules.Add("MatrixSolve MatrixTriangularSolve", kAll, Solve);
  rules.Formula("MatrixSolveLs", LeastSquares);
  rules.Add("Cholesky", kOutputs, Cholesky);
  rules.Add("Lu", kOutputs, Lu);
  rules.Add("Qr", kAll, Qr);
  rules.Add("SelfAdjointEigV2", kAll, SelfAdjointEig);
  rules.Add("Eig", kAll, Eig);
  rules.Add("MatrixSquareRoot MatrixLogarithm", kInputs, MatrixFunction);
  rules.Add("TridiagonalSolve", kAll, TridiagonalSolve);
  rules.Add("Svd", kAll, Svd);
}

}  // namespace tfcore
