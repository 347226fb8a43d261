// Ops on the diagonals of matrices and tensors. Their kernels rely on these checks.
#include <algorithm>

#include "core/op_registry.h"
#include "ops/array/array_rules.h"

namespace tfcore {
namespace {

using array::Band;

void DiagShape(ShapeContext& c) {
  c.set_output(0, WithRankAtLeast(c.input(0), 1, "diagonal").Append(c.input(0)));
}

void DiagPartShape(ShapeContext& c) {
  const Shape& input = c.input(0);
  if (!input.has_rank()) return;
  const int half = input.rank() / 2;
  TFC_REQUIRE(half > 0, "the input needs at least two axes, but has shape ", input);
  c.set_output(0, Merge(input.Slice(0, half), input.Slice(half), "the halves of the shape"));
}

// The first versions of the ops have no input `k`, and mean the main diagonal.
std::optional<Band> KnownBand(const ShapeContext& c, int index) {
  if (index >= c.num_inputs()) return Band();
  WithRankAtMost(c.input(index), 1, "k");
  return c.value(index) ? std::optional(Band(*c.value(index))) : std::nullopt;
}

// The shape of a band of the matrices, with its diagonals packed as rows of equal length.
Shape PackedShape(const Shape& matrices, Band band) {
  const int64_t rows = matrices.dim(-2);
  const int64_t columns = matrices.dim(-1);
  int64_t length = kUnknownDim;
  if (rows != kUnknownDim && columns != kUnknownDim) {
    for (const int64_t k : {band.lower, band.upper}) {
      TFC_REQUIRE(k == 0 || (k > -rows && k < columns), "a matrix of ", rows, " by ", columns,
                  " has no diagonal ", k);
    }
    length = std::min(rows + std::min<int64_t>(band.upper, 0),
                      columns - std::max<int64_t>(band.lower, 0));
  }
  Shape shape = matrices.Slice(0, -2);
  if (band.count() > 1) shape.Append(band.count());
  return shape.Append(length);
}

// The size of the matrices for diagonals of up to `length`, where -1 asks for the smallest.
Shape MatrixSize(Band band, int64_t length, int64_t rows, int64_t columns) {
  if (length == kUnknownDim) return {std::max(rows, kUnknownDim), std::max(columns, kUnknownDim)};
  const int64_t min_rows = CheckedAdd(length, -std::min<int64_t>(band.upper, 0));
  const int64_t min_columns = CheckedAdd(length, std::max<int64_t>(band.lower, 0));
  if (rows == -1 && columns == -1) rows = columns = std::max(min_rows, min_columns);
  if (rows == -1) rows = min_rows;
  if (columns == -1) columns = min_columns;
  TFC_REQUIRE(
      rows >= min_rows && columns >= min_columns && (rows == min_rows || columns == min_columns),
      "diagonals ", band.lower, " to ", band.upper, " of a matrix of ", rows, " by ", columns,
      " do not have a longest length of ", length);
  return {rows, columns};
}

void MatrixDiagShape(ShapeContext& c) {
  const Shape packed = WithRankAtLeast(c.input(0), 1, "diagonal");
  const std::optional<Band> band = KnownBand(c, 1);
  std::optional<int64_t> rows = -1;
  std::optional<int64_t> columns = -1;
  if (c.num_inputs() > 1) {
    rows = array::KnownInt(c, 2, "num_rows");
    columns = array::KnownInt(c, 3, "num_cols");
    WithRank(c.input(4), 0, "padding_value");
  }
  if (!band || !packed.has_rank()) return;
  Shape shape = packed.Slice(0, -1);
  if (band->count() > 1) {
    MergeDims(WithRankAtLeast(packed, 2, "diagonal").dim(-2), band->count(),
              "the numbers of diagonals in diagonal and in k");
    shape = packed.Slice(0, -2);
  }
  const int64_t length = rows && columns ? packed.dim(-1) : kUnknownDim;
  c.set_output(0, shape.Append(MatrixSize(*band, length, rows.value_or(-1), columns.value_or(-1))));
}

void MatrixDiagPartShape(ShapeContext& c) {
  const Shape matrices = WithRankAtLeast(c.input(0), 2);
  if (c.num_inputs() > 1) WithRank(c.input(2), 0, "padding_value");
  if (const std::optional<Band> band = KnownBand(c, 1))
    c.set_output(0, PackedShape(matrices, *band));
}

void MatrixSetDiagShape(ShapeContext& c) {
  Shape shape = WithRankAtLeast(c.input(0), 2);
  if (const std::optional<Band> band = KnownBand(c, 2)) {
    const Shape packed =
        Merge(c.input(1), PackedShape(shape, *band), "the actual and due shapes of diagonal");
    shape = packed.Slice(0, band->count() > 1 ? -2 : -1).Append({shape.dim(-2), shape.dim(-1)});
  }
  c.set_output(0, std::move(shape));
}

void MatrixBandPartShape(ShapeContext& c) { c.set_output(0, WithRankAtLeast(c.input(0), 2)); }

}  // namespace

TFC_OPS(array, diagonal) {
  constexpr const char* kDiagTypes =
      "T: {bfloat16, half, float, double, int32, int64, complex64, complex128}";
  ops.Add("Diag").In("diagonal: T").Out("output: T").Attr(kDiagTypes).ShapeFn(DiagShape);
  ops.Add("DiagPart").In("input: T").Out("diagonal: T").Attr(kDiagTypes).ShapeFn(DiagPartShape);

  // V2 adds inputs for a band, and V3 a say in how its shorter diagonals are aligned.
  const auto add_versions = [&](const char* name, std::initializer_list<const char*> inputs,
                                size_t first_inputs, const char* output, ShapeFunction shape) {
    for (const std::string_view version : {"", "V2", "V3"}) {
      OpBuilder& op = ops.Add(StrCat(name, version)).Out(output).Attr("T: type").ShapeFn(shape);
      const size_t count = version.empty() ? first_inputs : inputs.size();
      for (size_t i = 0; i < count; ++i) op.In(inputs.begin()[i]);
      if (version != "V3") continue;
      op.Attr("align: {'LEFT_RIGHT', 'RIGHT_LEFT', 'LEFT_LEFT', 'RIGHT_RIGHT'} = 'RIGHT_LEFT'");
    }
  };
  add_versions(
      "MatrixDiag",
      {"diagonal: T", "k: int32", "num_rows: int32", "num_cols: int32", "padding_value: T"}, 1,
      "output: T", MatrixDiagShape);
  add_versions("MatrixDiagPart", {"input: T", "k: int32", "padding_value: T"}, 1, "diagonal: T",
               MatrixDiagPartShape);
  add_versions("MatrixSetDiag", {"input: T", "diagonal: T", "k: int32"}, 2, "output: T",
               MatrixSetDiagShape);

  ops.Add("MatrixBandPart")
      .In("input: T")
      .In("num_lower: Tindex")
      .In("num_upper: Tindex")
      .Out("band: T")
      .Attr("T: type")
      .Attr("Tindex: {int32, int64} = DT_INT64")
      .ShapeFn(MatrixBandPartShape);
}

}  // namespace tfcore
