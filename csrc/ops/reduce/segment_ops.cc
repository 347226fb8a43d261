// Reductions over groups of rows.
#include "core/op_registry.h"
#include "ops/reduce/count_rules.h"

namespace tfcore {
namespace {

constexpr const char* kNumbers = "T: numbertype";
constexpr const char* kReals = "T: realnumbertype";
constexpr const char* kFloats = "T: {bfloat16, half, float, double}";
constexpr const char* kIdType = "Tindices: {int32, int64}";
constexpr const char* kCountType = "Tnumsegments: {int32, int64} = DT_INT32";
constexpr const char* kSparseIndexType = "Tidx: {int32, int64} = DT_INT32";
constexpr const char* kSparseIdType = "Tsegmentids: {int32, int64} = DT_INT32";

// Output 0 is the data with its first `leading` axes replaced by one of `rows`.
void SetRows(ShapeContext& context, int64_t rows, int leading = 1) {
  const Shape data = WithRankAtLeast(context.input(0), leading, "the data");
  if (data.has_rank()) context.set_output(0, data.Slice(leading).Insert(0, rows));
}

void SortedShape(ShapeContext& context) {
  SetRows(context, kUnknownDim);
  MergeDims(context.input(0).dim(0), WithRank(context.input(1), 1, "segment_ids")[0],
            "the lengths of the data and segment_ids");
}

void UnsortedShape(ShapeContext& context) {
  const int64_t segments = CountInput(context, 2);
  const Shape &data = context.input(0), &ids = context.input(1);
  if (!data.has_rank() || !ids.has_rank()) return;
  TFC_REQUIRE(data.Slice(0, ids.rank()).IsCompatibleWith(ids), "the data's shape ", data,
              " must start with that of segment_ids, ", ids);
  SetRows(context, segments, ids.rank());
}

void CheckSparseIndices(const ShapeContext& context) {
  Merge(WithRank(context.input(1), 1, "indices"), context.input(2),
        "the shapes of indices and segment_ids");
}

// Input 3, if there is one, is the number of rows.
void SparseShape(ShapeContext& context) {
  CheckSparseIndices(context);
  SetRows(context, context.num_inputs() > 3 ? CountInput(context, 3) : kUnknownDim);
}

void CompactGradientShape(ShapeContext& context) {
  CheckSparseIndices(context);
  CountInput(context, 3);
  SetRows(context, kUnknownDim);
  context.set_output(1, {kUnknownDim});
}

void DeclareSorted(OpBuilder& op, const char* types) {
  op.In("data: T").In("segment_ids: Tindices").Out("output: T");
  op.Attr(types).Attr(kIdType).ShapeFn(SortedShape);
}

void DeclareUnsorted(OpBuilder& op, const char* types, const char* id_type = kIdType) {
  op.In("data: T").In("segment_ids: Tindices").In("num_segments: Tnumsegments").Out("output: T");
  op.Attr(types).Attr(id_type).Attr(kCountType).ShapeFn(UnsortedShape);
}

// Declares NAME, NAMEWithNumSegments, NAMEGrad and NAMEGradV2.
void DeclareSparse(OpRegistry& ops, const char* name, const char* types) {
  const auto begin = [&](const char* suffix, const char* data, const char* t) -> OpBuilder& {
    OpBuilder& op = ops.Add(StrCat(name, suffix));
    op.In(data).In("indices: Tidx").In("segment_ids: Tsegmentids").Out("output: T");
    return op.Attr(t).Attr(kSparseIndexType).ShapeFn(SparseShape);
  };
  begin("", "data: T", types).Attr(kSparseIdType).Attr("sparse_gradient: bool = false");
  begin("WithNumSegments", "data: T", types)
      .In("num_segments: Tnumsegments")
      .Attr(kCountType)
      .Attr(kSparseIdType)
      .Attr("sparse_gradient: bool = false");
  begin("Grad", "grad: T", kFloats).In("output_dim0: int32").Attr(kSparseIdType);
  begin("GradV2", "grad: T", kFloats)
      .In("dense_output_dim0: int32")
      .Out("sorted_unique_indices: Tidx")
      .Attr(kSparseIdType)
      .ShapeFn(CompactGradientShape);
}

}  // namespace

TFC_OPS(reduce, segment) {
  for (const char* name : {"SegmentSum", "SegmentMean", "SegmentProd"}) {
    DeclareSorted(ops.Add(name), kNumbers);
  }
  for (const char* name : {"SegmentMin", "SegmentMax"}) DeclareSorted(ops.Add(name), kReals);

  DeclareUnsorted(ops.Add("UnsortedSegmentSum"), kNumbers, "Tindices: {int16, int32, int64}");
  DeclareUnsorted(ops.Add("UnsortedSegmentProd"), kNumbers);
  DeclareUnsorted(ops.Add("UnsortedSegmentMin"), kReals);
  DeclareUnsorted(ops.Add("UnsortedSegmentMax"), kReals);

  DeclareSparse(ops, "SparseSegmentSum", kReals);
  DeclareSparse(ops, "SparseSegmentMean", kFloats);
  DeclareSparse(ops, "SparseSegmentSqrtN", kFloats);
}

}  // namespace tfcore
