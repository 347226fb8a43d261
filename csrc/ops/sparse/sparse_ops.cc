// Ops on sparse tensors, and on sets held in them. The kernels rely on these checks.
#include "core/op_registry.h"
#include "ops/sparse/sparse_rules.h"

namespace tfcore {
namespace {

using sparse::CheckSparseInput;
using sparse::Extent;
using sparse::SetSparseOutput;

// Indices may also be a vector or a scalar, for a dense vector, and one value may serve them all.
void ToDenseShape(ShapeContext& c) {
  Shape indices = WithRankAtMost(c.input(0), 2, "sparse_indices");
  while (indices.has_rank() && indices.rank() < 2) indices.Append(1);
  MergeDims(indices.dim(1), WithRank(c.input(1), 1, "output_shape")[0],
            "the lengths of an index and of output_shape");
  if (WithRankAtMost(c.input(2), 1, "sparse_values").rank() == 1) {
    MergeDims(indices.dim(0), c.input(2)[0], "the numbers of indices and values");
  }
  WithRank(c.input(3), 0, "default_value");
  c.set_output(0, c.ValueAsShape(1));
}

void ReshapeShape(ShapeContext& c) {
  const Shape indices = WithRank(c.input(0), 2, "input_indices");
  MergeDims(indices[1], WithRank(c.input(1), 1, "input_shape")[0],
            "the lengths of an index and of input_shape");
  const int64_t rank = WithRank(c.input(2), 1, "new_shape")[0];
  c.set_output(0, {indices[0], rank});
  c.set_output(1, {rank});
}

void FillEmptyRowsShape(ShapeContext& c) {
  const Extent input = CheckSparseInput(c, 0);
  TFC_REQUIRE(input.rank != 0, "dense_shape must not be empty");
  WithRank(c.input(3), 0, "default_value");
  c.set_output(0, {kUnknownDim, input.rank});
  c.set_output(1, {kUnknownDim});
  c.set_output(2, {c.ValueAsShape(2).dim(0)});
  c.set_output(3, {input.size});
}

void ReorderShape(ShapeContext& c) {
  const Extent input = CheckSparseInput(c, 0);
  c.set_output(0, {input.size, input.rank});
  c.set_output(1, {input.size});
}

void ConcatShape(ShapeContext& c) {
  const int count = c.num_inputs() / 3;
  Extent total{0, kUnknownDim};
  for (int i = 0; i < count; ++i) {
    const Extent part = CheckSparseInput(c, i, count);
    total = {AddDims(total.size, part.size), MergeDims(total.rank, part.rank, "the parts' ranks")};
  }
  SetSparseOutput(c, 0, total);
}

void SliceShape(ShapeContext& c) {
  const Shape bounds = Merge(c.input(3), c.input(4), "the shapes of start and size");
  const int64_t rank = MergeDims(CheckSparseInput(c, 0).rank, WithRank(bounds, 1, "start")[0],
                                 "the rank and the length of start");
  SetSparseOutput(c, 0, {kUnknownDim, rank});
}

void SplitShape(ShapeContext& c) {
  WithRank(c.input(0), 0, "split_dim");
  const int count = c.num_outputs() / 3;
  const int64_t rank = CheckSparseInput(c, 1).rank;
  for (int i = 0; i < count; ++i) SetSparseOutput(c, i, {kUnknownDim, rank}, count);
}

void AddShape(ShapeContext& c) {
  WithRank(c.input(6), 0, "thresh");
  const int64_t rank =
      MergeDims(CheckSparseInput(c, 0).rank, CheckSparseInput(c, 3).rank, "the ranks of a and b");
  SetSparseOutput(c, 0, {kUnknownDim, rank});
}

void DenseAddShape(ShapeContext& c) {
  CheckSparseInput(c, 0);
  c.set_output(0, Merge(c.ValueAsShape(2), c.input(3), "the shapes of a and b"));
}

void DenseMatMulShape(ShapeContext& c) {
  CheckSparseInput(c, 0);
  const Shape a = WithRank(c.ValueAsShape(2), 2, "a");
  const Shape b = WithRank(c.input(3), 2, "b");
  const int a_outer = c.attrs().GetBool("adjoint_a") ? 1 : 0;
  const int b_inner = c.attrs().GetBool("adjoint_b") ? 1 : 0;
  MergeDims(a[1 - a_outer], b[b_inner], "the inner dimensions of a and b");
  c.set_output(0, {a[a_outer], b[1 - b_inner]});
}

void ReduceShape(ShapeContext& c) {
  const int64_t rank = CheckSparseInput(c, 0).rank;
  WithRankAtMost(c.input(3), 1, "reduction_axes");
  const bool keep_dims = c.attrs().GetBool("keep_dims");
  Shape shape = Shape::Unknown();
  if (rank != kUnknownDim && c.value(3)) {
    const Shape dense = Merge(c.ValueAsShape(2), Shape::OfRank(rank));
    shape = sparse::PlanReduction(dense, *c.value(3), keep_dims).shape;
  } else if (rank != kUnknownDim && keep_dims) {
    shape = Shape::OfRank(rank);
  }
  if (c.num_outputs() == 3) return SetSparseOutput(c, 0, {kUnknownDim, shape.rank()});
  c.set_output(0, std::move(shape));
}

int64_t SetRank(int64_t rank) {
  TFC_REQUIRE(rank == kUnknownDim || rank >= 2, "a tensor of sets needs at least 2 axes, not ",
              rank);
  return rank;
}

// A dense operand is one input and a sparse one is three; dense ones come first.
void SetOperationShape(ShapeContext& c) {
  const int count = c.num_inputs();
  const int64_t a = count < 6 ? c.input(0).rank() : CheckSparseInput(c, 0).rank;
  const int64_t b = count == 2 ? c.input(1).rank() : CheckSparseInput(c, count - 3).rank;
  SetSparseOutput(c, 0, {kUnknownDim, SetRank(MergeDims(a, b, "the ranks of set1 and set2"))});
}

void SetSizeShape(ShapeContext& c) {
  SetRank(CheckSparseInput(c, 0).rank);
  c.set_output(0, c.ValueAsShape(2).Slice(0, -1));
}

OpBuilder& SparseIn(OpBuilder& op, std::string_view prefix, const char* index_type = "int64",
                    const char* shape_type = "int64") {
  return op.In(StrCat(prefix, "indices: ", index_type))
      .In(StrCat(prefix, "values: T"))
      .In(StrCat(prefix, "shape: ", shape_type));
}

OpBuilder& SparseOut(OpBuilder& op, std::string_view prefix, std::string_view count = "") {
  return op.Out(StrCat(prefix, "indices: ", count, "int64"))
      .Out(StrCat(prefix, "values: ", count, "T"))
      .Out(StrCat(prefix, "shape: ", count, "int64"));
}

void DeclareStructureOps(OpRegistry& ops) {
  ops.Add("SparseToDense")
      .In("sparse_indices: Tindices")
      .In("output_shape: Tindices")
      .In("sparse_values: T")
      .In("default_value: T")
      .Out("dense: T")
      .Attr("validate_indices: bool = true")
      .Attr("T: type")
      .Attr("Tindices: {int32, int64}")
      .ShapeFn(ToDenseShape);
  ops.Add("SparseReshape")
      .In("input_indices: int64")
      .In("input_shape: int64")
      .In("new_shape: int64")
      .Out("output_indices: int64")
      .Out("output_shape: int64")
      .ShapeFn(ReshapeShape);
  ops.Add("SparseFillEmptyRows")
      .In("indices: int64")
      .In("values: T")
      .In("dense_shape: int64")
      .In("default_value: T")
      .Out("output_indices: int64")
      .Out("output_values: T")
      .Out("empty_row_indicator: bool")
      .Out("reverse_index_map: int64")
      .Attr("T: type")
      .ShapeFn(FillEmptyRowsShape);
  SparseIn(ops.Add("SparseReorder"), "input_")
      .Out("output_indices: int64")
      .Out("output_values: T")
      .Attr("T: type")
      .ShapeFn(ReorderShape);
  SparseOut(ops.Add("SparseConcat"), "output_")
      .In("indices: N * int64")
      .In("values: N * T")
      .In("shapes: N * int64")
      .Attr("concat_dim: int")
      .Attr("N: int >= 2")
      .Attr("T: type")
      .ShapeFn(ConcatShape);
  SparseOut(SparseIn(ops.Add("SparseSlice"), ""), "output_")
      .In("start: int64")
      .In("size: int64")
      .Attr("T: type")
      .ShapeFn(SliceShape);
  SparseOut(SparseIn(ops.Add("SparseSplit").In("split_dim: int64"), ""), "output_", "num_split * ")
      .Attr("num_split: int >= 1")
      .Attr("T: type")
      .ShapeFn(SplitShape);
}

void DeclareArithmeticOps(OpRegistry& ops) {
  SparseOut(SparseIn(SparseIn(ops.Add("SparseAdd"), "a_"), "b_"), "sum_")
      .In("thresh: Treal")
      .Attr("T: numbertype")
      .Attr("Treal: realnumbertype")
      .ShapeFn(AddShape);
  SparseIn(ops.Add("SparseTensorDenseAdd"), "a_", "Tindices", "Tindices")
      .In("b: T")
      .Out("output: T")
      .Attr("T: numbertype")
      .Attr("Tindices: {int32, int64}")
      .ShapeFn(DenseAddShape);
  SparseIn(ops.Add("SparseTensorDenseMatMul"), "a_", "Tindices")
      .In("b: T")
      .Out("product: T")
      .Attr("T: type")
      .Attr("Tindices: {int32, int64} = DT_INT64")
      .Attr("adjoint_a: bool = false")
      .Attr("adjoint_b: bool = false")
      .ShapeFn(DenseMatMulShape);
  const auto reduction = [&](const char* name, const char* types) -> OpBuilder& {
    return SparseIn(ops.Add(name), "input_")
        .In("reduction_axes: int32")
        .Attr("keep_dims: bool = false")
        .Attr(types)
        .ShapeFn(ReduceShape);
  };
  reduction("SparseReduceSum", "T: numbertype").Out("output: T");
  reduction("SparseReduceMax", "T: realnumbertype").Out("output: T");
  SparseOut(reduction("SparseReduceSumSparse", "T: numbertype"), "output_");
  SparseOut(reduction("SparseReduceMaxSparse", "T: realnumbertype"), "output_");
}

void DeclareSetOps(OpRegistry& ops) {
  constexpr const char* kValidate = "validate_indices: bool = true";
  constexpr const char* kTypes = "T: {int8, int16, int32, int64, uint8, uint16, string}";
  const auto add = [&](const char* name) -> OpBuilder& {
    return SparseOut(ops.Add(name), "result_")
        .Attr("set_operation: string")
        .Attr(kValidate)
        .Attr(kTypes)
        .ShapeFn(SetOperationShape);
  };
  add("DenseToDenseSetOperation").In("set1: T").In("set2: T");
  SparseIn(add("DenseToSparseSetOperation").In("set1: T"), "set2_");
  SparseIn(SparseIn(add("SparseToSparseSetOperation"), "set1_"), "set2_");
  SparseIn(ops.Add("SetSize"), "set_")
      .Out("size: int32")
      .Attr(kValidate)
      .Attr(kTypes)
      .ShapeFn(SetSizeShape);
}

void ValuesShape(ShapeContext& c) { c.set_output(0, {CheckSparseInput(c, 0).size}); }

void UnionShape(ShapeContext& c) {
  const int64_t rank =
      MergeDims(CheckSparseInput(c, 0).rank, CheckSparseInput(c, 3).rank, "the ranks of a and b");
  c.outputs() = {{kUnknownDim, rank}, {kUnknownDim}};
}

void EditDistanceShape(ShapeContext& c) {
  const int64_t rank = MergeDims(CheckSparseInput(c, 0).rank, CheckSparseInput(c, 3).rank,
                                 "the ranks of hypothesis and truth");
  TFC_REQUIRE(rank == kUnknownDim || rank >= 2, "hypothesis and truth need a rank of at least 2");
  if (!c.value(2) || !c.value(5)) return;
  Shape shape = c.value(2)->ToShape("hypothesis_shape").Slice(0, -1);
  const Shape truth = c.value(5)->ToShape("truth_shape");
  for (int i = 0; i < shape.rank(); ++i) shape[i] = shape[i] < truth[i] ? truth[i] : shape[i];
  c.set_output(0, std::move(shape));
}

void DeclareEntrywiseOps(OpRegistry& ops) {
  const auto takes = [](OpBuilder& op, const char* name) -> OpBuilder& {
    return op.In(StrCat(name, "_indices: int64"))
        .In(StrCat(name, "_values: T"))
        .In(StrCat(name, "_shape: int64"));
  };
  for (const char* name : {"SparseDenseCwiseAdd", "SparseDenseCwiseMul", "SparseDenseCwiseDiv"}) {
    takes(ops.Add(name), "sp")
        .In("dense: T")
        .Out("output: T")
        .Attr("T: numbertype")
        .ShapeFn(ValuesShape);
  }
  takes(ops.Add("SparseSoftmax"), "sp")
      .Out("output: T")
      .Attr("T: {half, float, double}")
      .ShapeFn(ValuesShape);
  const auto of_both = [&](const char* name, const char* types) {
    takes(takes(ops.Add(name), "a"), "b")
        .Out("output_indices: int64")
        .Out("output_values: T")
        .Attr(types)
        .ShapeFn(UnionShape);
  };
  of_both("SparseSparseMaximum", "T: realnumbertype");
  of_both("SparseSparseMinimum", "T: numbertype");
  takes(takes(ops.Add("EditDistance"), "hypothesis"), "truth")
      .Out("output: float")
      .Attr("normalize: bool = true")
      .Attr("T: type")
      .ShapeFn(EditDistanceShape);
}

}  // namespace

TFC_OPS(sparse, sparse) {
  DeclareStructureOps(ops);
  DeclareArithmeticOps(ops);
  DeclareSetOps(ops);
  DeclareEntrywiseOps(ops);
}

}  // namespace tfcore
