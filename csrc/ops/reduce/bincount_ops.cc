#include "core/op_registry.h"
#include "ops/reduce/count_rules.h"

namespace tfcore {
namespace {

constexpr const char* kTypes = "T: {int32, int64, float, double}";

void BincountShape(ShapeContext& context) { context.set_output(0, {CountInput(context, 1)}); }

void DenseShape(ShapeContext& context) {
  const Shape input = WithRankAtMost(context.input(0), 2);
  const int64_t bins = CountInput(context, 1);
  if (!input.has_rank()) return;
  context.set_output(0, input.rank() == 2 ? Shape{input[0], bins} : Shape{bins});
}

void SparseShape(ShapeContext& context) {
  const Shape indices = WithRank(context.input(0), 2, "indices");
  MergeDims(indices[0], WithRank(context.input(1), 1, "values")[0],
            "the numbers of indices and values");
  const int64_t rank = MergeDims(indices[1], WithRank(context.input(2), 1, "dense_shape")[0],
                                 "the lengths of an index and dense_shape");
  TFC_REQUIRE(rank != 0, "dense_shape must not be empty");
  const int64_t bins = CountInput(context, 3);
  if (rank == kUnknownDim) return;
  const Tensor* dense_shape = context.value(2);
  const int64_t rows = dense_shape ? dense_shape->ToShape("dense_shape")[0] : kUnknownDim;
  context.set_output(0, rank == 1 ? Shape{bins} : Shape{rows, bins});
}

void RaggedShape(ShapeContext& context) {
  const int64_t splits = WithRank(context.input(0), 1, "splits")[0];
  TFC_REQUIRE(splits != 0, "splits must not be empty");
  context.set_output(0, {splits == kUnknownDim ? kUnknownDim : splits - 1, CountInput(context, 2)});
}

void HistogramShape(ShapeContext& context) {
  Merge(context.input(1), {2}, "the shapes of value_range and of a pair");
  const int64_t bins = CountInput(context, 2);
  TFC_REQUIRE(bins != 0, "nbins must be positive, but is 0");
  context.set_output(0, {bins});
}

// Appends what follows the values in each of the newer ops.
void FinishBincount(OpBuilder& op, ShapeFunction shape) {
  op.In("size: Tidx").In("weights: T").Out("output: T");
  op.Attr("Tidx: {int32, int64}").Attr(kTypes).Attr("binary_output: bool = false").ShapeFn(shape);
}

}  // namespace

TFC_OPS(reduce, bincount) {
  ops.Add("Bincount")
      .In("arr: int32")
      .In("size: int32")
      .In("weights: T")
      .Out("bins: T")
      .Attr(kTypes)
      .ShapeFn(BincountShape);
  FinishBincount(ops.Add("DenseBincount").In("input: Tidx"), DenseShape);
  FinishBincount(
      ops.Add("SparseBincount").In("indices: int64").In("values: Tidx").In("dense_shape: int64"),
      SparseShape);
  FinishBincount(ops.Add("RaggedBincount").In("splits: int64").In("values: Tidx"), RaggedShape);
  ops.Add("HistogramFixedWidth")
      .In("values: T")
      .In("value_range: T")
      .In("nbins: int32")
      .Out("out: dtype")
      .Attr(kTypes)
      .Attr("dtype: {int32, int64} = DT_INT32")
      .ShapeFn(HistogramShape);
}

}  // namespace tfcore
