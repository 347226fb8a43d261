#include <algorithm>

#include "core/op_registry.h"

namespace tfcore {
namespace {

// The shape of a batch of matrices, in parts.
struct Matrices {
  Shape With(const Shape& inner) const { return Shape(batch).Append(inner); }
  int64_t diagonal() const { return rows == 0 || cols == 0 ? 0 : std::min(rows, cols); }

  Shape batch;
  int64_t rows;
  int64_t cols;
};

Matrices Split(const Shape& shape, const char* what = "the input") {
  WithRankAtLeast(shape, 2, what);
  return {shape.has_rank() ? shape.Slice(0, -2) : shape, shape.dim(-2), shape.dim(-1)};
}

Matrices SplitSquare(const Shape& shape) {
  Matrices square = Split(shape);
  square.rows = square.cols =
      MergeDims(square.rows, square.cols, "the numbers of rows and columns of a square matrix");
  return square;
}

void SquareShape(ShapeContext& context) {
  const Matrices a = SplitSquare(context.input(0));
  context.set_output(0, a.With({a.rows, a.cols}));
}

void DeterminantShape(ShapeContext& context) {
  for (Shape& output : context.outputs()) output = SplitSquare(context.input(0)).batch;
}

void LuShape(ShapeContext& context) {
  const Matrices a = SplitSquare(context.input(0));
  context.set_output(0, a.With({a.rows, a.cols}));
  context.set_output(1, a.With({a.rows}));
}

void SetSolutionShape(ShapeContext& context, const Matrices& a, bool square, bool broadcast) {
  const Matrices b = Split(context.input(1), "rhs");
  const int64_t rows = MergeDims(a.rows, b.rows, "the numbers of rows of matrix and rhs");
  Shape shape = broadcast ? Broadcast(a.batch, b.batch)
                          : Merge(a.batch, b.batch, "the batch shapes of matrix and rhs");
  context.set_output(0, shape.Append({square ? rows : a.cols, b.cols}));
}

template <bool kBroadcast>
void SolveShape(ShapeContext& context) {
  SetSolutionShape(context, SplitSquare(context.input(0)), true, kBroadcast);
}

void LeastSquaresShape(ShapeContext& context) {
  WithRank(context.input(2), 0, "l2_regularizer");
  SetSolutionShape(context, Split(context.input(0), "matrix"), false, false);
}

void TridiagonalShape(ShapeContext& context) {
  Matrices a = Split(context.input(0), "diagonals");
  MergeDims(a.rows, 3, "the actual and due numbers of diagonals");
  a.rows = a.cols;
  SetSolutionShape(context, a, true, false);
}

void QrShape(ShapeContext& context) {
  const Matrices a = Split(context.input(0));
  const int64_t inner = context.attrs().GetBool("full_matrices") ? a.rows : a.diagonal();
  context.set_output(0, a.With({a.rows, inner}));
  context.set_output(1, a.With({inner, a.cols}));
}

// Vectors that were not asked for are scalars, as from TensorFlow's kernels.
void SvdShape(ShapeContext& context) {
  const Matrices a = Split(context.input(0));
  const bool vectors = context.attrs().GetBool("compute_uv");
  const bool full = context.attrs().GetBool("full_matrices");
  context.set_output(0, a.With({a.diagonal()}));
  context.set_output(1, vectors ? a.With({a.rows, full ? a.rows : a.diagonal()}) : Shape());
  context.set_output(2, vectors ? a.With({a.cols, full ? a.cols : a.diagonal()}) : Shape());
}

void EigShape(ShapeContext& context) {
  const Matrices a = SplitSquare(context.input(0));
  context.set_output(0, a.With({a.rows}));
  context.set_output(1, context.attrs().GetBool("compute_v") ? a.With({a.rows, a.cols}) : Shape());
}

}  // namespace

TFC_OPS(linalg, linalg) {
  constexpr char kTypes[] = "T: {double, float, half, complex64, complex128}";
  constexpr char kDeterminantTypes[] = "T: {half, float, double, complex64, complex128}";
  constexpr char kAdjoint[] = "adjoint: bool = false";
  constexpr char kFullMatrices[] = "full_matrices: bool = false";

  ops.Add("MatrixDeterminant")
      .In("input: T")
      .Out("output: T")
      .Attr(kDeterminantTypes)
      .ShapeFn(DeterminantShape);
  ops.Add("LogMatrixDeterminant")
      .In("input: T")
      .Out("sign: T")
      .Out("log_abs_determinant: T")
      .Attr(kDeterminantTypes)
      .ShapeFn(DeterminantShape);
  ops.Add("MatrixInverse")
      .In("input: T")
      .Out("output: T")
      .Attr(kAdjoint)
      .Attr(kTypes)
      .ShapeFn(SquareShape);
  ops.Add("MatrixSolve")
      .In("matrix: T")
      .In("rhs: T")
      .Out("output: T")
      .Attr(kAdjoint)
      .Attr(kTypes)
      .ShapeFn(SolveShape<false>);
  ops.Add("MatrixTriangularSolve")
      .In("matrix: T")
      .In("rhs: T")
      .Out("output: T")
      .Attr("lower: bool = true")
      .Attr(kAdjoint)
      .Attr("T: {bfloat16, double, float, half, complex64, complex128}")
      .ShapeFn(SolveShape<true>);
  ops.Add("MatrixSolveLs")
      .In("matrix: T")
      .In("rhs: T")
      .In("l2_regularizer: double")
      .Out("output: T")
      .Attr(kTypes)
      .Attr("fast: bool = true")
      .ShapeFn(LeastSquaresShape);

  ops.Add("Cholesky").In("input: T").Out("output: T").Attr(kTypes).ShapeFn(SquareShape);
  ops.Add("Lu")
      .In("input: T")
      .Out("lu: T")
      .Out("p: output_idx_type")
      .Attr(kTypes)
      .Attr("output_idx_type: {int32, int64} = DT_INT32")
      .ShapeFn(LuShape);
  ops.Add("Qr")
      .In("input: T")
      .Out("q: T")
      .Out("r: T")
      .Attr(kFullMatrices)
      .Attr(kTypes)
      .ShapeFn(QrShape);
  ops.Add("Svd")
      .In("input: T")
      .Out("s: T")
      .Out("u: T")
      .Out("v: T")
      .Attr("compute_uv: bool = true")
      .Attr(kFullMatrices)
      .Attr(kTypes)
      .ShapeFn(SvdShape);
  ops.Add("SelfAdjointEigV2")
      .In("input: T")
      .Out("e: T")
      .Out("v: T")
      .Attr("compute_v: bool = true")
      .Attr(kTypes)
      .ShapeFn(EigShape);
  ops.Add("Eig")
      .In("input: T")
      .Out("e: Tout")
      .Out("v: Tout")
      .Attr("compute_v: bool = true")
      .Attr("T: {float, double, complex64, complex128}")
      .Attr("Tout: {complex64, complex128}")
      .ShapeFn(EigShape);
  ops.Add("MatrixSquareRoot").In("input: T").Out("output: T").Attr(kTypes).ShapeFn(SquareShape);
  ops.Add("MatrixLogarithm")
      .In("input: T")
      .Out("output: T")
      .Attr("T: {complex64, complex128}")
      .ShapeFn(SquareShape);
  ops.Add("TridiagonalSolve")
      .In("diagonals: T")
      .In("rhs: T")
      .Out("output: T")
      .Attr("partial_pivoting: bool = true")
      .Attr("perturb_singular: bool = false")
      .Attr("T: {double, float, complex64, complex128}")
      .ShapeFn(TridiagonalShape);
}

}  // namespace tfcore
