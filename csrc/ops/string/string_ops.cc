#include "core/op_registry.h"

namespace tfcore {
namespace {

// Input 0 gives the shape, and the other inputs are scalars.
void MapShape(ShapeContext& c) {
  for (int i = 1; i < c.num_inputs(); ++i)
    WithRank(c.input(i), 0, c.node().InputArg(i).name.c_str());
  c.set_output(0, c.input(0));
}

// Scalars go with any shape, and the other inputs must agree.
void JoinShape(ShapeContext& c) {
  Shape shape = Shape::Unknown();
  bool all_scalars = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.input(i).is_scalar()) continue;
    all_scalars = false;
    shape = Merge(shape, c.input(i), "the shapes of the inputs");
  }
  c.set_output(0, all_scalars ? Shape() : shape);
}

void SegmentJoinShape(ShapeContext& c) {
  WithRank(c.input(2), 0, "num_segments");
  const int64_t count = c.value(2) ? c.value(2)->ToInt() : kUnknownDim;
  TFC_REQUIRE(!c.value(2) || count >= 0, "num_segments must not be negative, but is ", count);
  if (!c.input(1).has_rank()) return;
  const int rank = c.input(1).rank();
  const Shape input = WithRankAtLeast(c.input(0), rank, "inputs");
  Merge(input.Slice(0, rank), c.input(1),
        "the shape of segment_ids and the start of that of inputs");
  c.set_output(0, input.Slice(rank).Insert(0, count));
}

void ReduceJoinShape(ShapeContext& c) {
  const Shape& input = c.input(0);
  const bool keep_dims = c.attrs().GetBool("keep_dims");
  if (!input.has_rank()) return;
  if (!c.value(1)) {
    if (keep_dims) c.set_output(0, Shape::OfRank(input.rank()));
    return;
  }
  Shape is_reduced = Shape::OfRank(input.rank(), 0);
  for (int64_t axis : c.value(1)->ToInts()) {
    TFC_REQUIRE(is_reduced[NormalizeAxis(axis, input.rank())]++ == 0, "axis ", axis,
                " is listed twice");
  }
  Shape output;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (keep_dims || is_reduced[axis] == 0) output.Append(is_reduced[axis] == 0 ? input[axis] : 1);
  }
  c.set_output(0, output);
}

void SubstrShape(ShapeContext& c) {
  c.set_output(0,
               Broadcast(c.input(0), Merge(c.input(1), c.input(2), "the shapes of pos and len")));
}

void SparseMatrixShape(ShapeContext& c) { c.outputs() = {{kUnknownDim, 2}, {kUnknownDim}, {2}}; }

void SplitShape(ShapeContext& c) {
  WithRank(c.input(0), 1);
  WithRank(c.input(1), 0, "the separator");
  SparseMatrixShape(c);
}

void NGramsShape(ShapeContext& c) {
  WithRank(c.input(0), 1, "data");
  c.outputs() = {{kUnknownDim}, WithRank(c.input(1), 1, "data_splits")};
}

void FingerprintShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "method");
  c.set_output(0, {WithRankAtLeast(c.input(0), 1, "data").dim(0), 8});
}

void DecodeShape(ShapeContext& c) {
  for (Shape& shape : c.outputs()) shape = {kUnknownDim};
  c.set_output(0, {AddDims(c.input(0).num_elements(), 1)});
}

void EncodeShape(ShapeContext& c) {
  WithRank(c.input(0), 1, "input_values");
  const int64_t splits = WithRank(c.input(1), 1, "input_splits")[0];
  TFC_REQUIRE(splits != 0, "input_splits must not be empty");
  c.set_output(0, {splits == kUnknownDim ? kUnknownDim : splits - 1});
}

OpBuilder& DeclareMap(OpRegistry& ops, const char* name, const char* output = "output: string") {
  return ops.Add(name).In("input: string").Out(output).ShapeFn(MapShape);
}

void DeclareTextOps(OpRegistry& ops) {
  const char* unit = "unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE'";
  DeclareMap(ops, "StringLower").Attr("encoding: string = ''");
  DeclareMap(ops, "StringUpper").Attr("encoding: string = ''");
  DeclareMap(ops, "StringStrip");
  DeclareMap(ops, "StringLength", "output: int32").Attr(unit);
  DeclareMap(ops, "Substr")
      .In("pos: T")
      .In("len: T")
      .Attr("T: {int32, int64}")
      .Attr(unit)
      .ShapeFn(SubstrShape);
  ops.Add("StringJoin")
      .In("inputs: N * string")
      .Out("output: string")
      .Attr("N: int >= 0")
      .Attr("separator: string = ''")
      .ShapeFn(JoinShape);
  ops.Add("UnsortedSegmentJoin")
      .In("inputs: string")
      .In("segment_ids: Tindices")
      .In("num_segments: Tnumsegments")
      .Out("output: string")
      .Attr("separator: string = ''")
      .Attr("Tindices: {int32, int64}")
      .Attr("Tnumsegments: {int32, int64} = DT_INT32")
      .ShapeFn(SegmentJoinShape);
  ops.Add("ReduceJoin")
      .In("inputs: string")
      .In("reduction_indices: int32")
      .Out("output: string")
      .Attr("keep_dims: bool = false")
      .Attr("separator: string = ''")
      .ShapeFn(ReduceJoinShape);
}

void DeclareTokenOps(OpRegistry& ops) {
  const auto split = [&](const char* name) -> OpBuilder& {
    return ops.Add(name)
        .In("input: string")
        .Out("indices: int64")
        .Out("values: string")
        .Out("shape: int64")
        .ShapeFn(SplitShape);
  };
  split("StringSplit").In("delimiter: string").Attr("skip_empty: bool = true");
  split("StringSplitV2").In("sep: string").Attr("maxsplit: int = -1");
  ops.Add("StringNGrams")
      .In("data: string")
      .In("data_splits: Tsplits")
      .Out("ngrams: string")
      .Out("ngrams_splits: Tsplits")
      .Attr("separator: string")
      .Attr("ngram_widths: list(int) >= 0")
      .Attr("left_pad: string")
      .Attr("right_pad: string")
      .Attr("pad_width: int")
      .Attr("preserve_short_sequences: bool")
      .Attr("Tsplits: {int32, int64} = DT_INT64")
      .ShapeFn(NGramsShape);
}

void DeclareFormatOps(OpRegistry& ops) {
  ops.Add("AsString")
      .In("input: T")
      .Out("output: string")
      .Attr("T: {realnumbertype, complex64, complex128, bool, variant, string}")
      .Attr("precision: int = -1")
      .Attr("scientific: bool = false")
      .Attr("shortest: bool = false")
      .Attr("width: int = -1")
      .Attr("fill: string = ''")
      .ShapeFn(MapShape);
  ops.Add("StringToNumber")
      .In("string_tensor: string")
      .Out("output: out_type")
      .Attr("out_type: {float, double, int32, int64, uint32, uint64} = DT_FLOAT")
      .ShapeFn(MapShape);
  ops.Add("StringFormat")
      .In("inputs: T")
      .Out("output: string")
      .Attr("T: list(type) >= 0")
      .Attr("template: string = '%s'")
      .Attr("placeholder: string = '%s'")
      .Attr("summarize: int = 3")
      .ShapeFn(shapes::Scalars);
}

void DeclareEncodingOps(OpRegistry& ops) {
  const char* output_encoding = "output_encoding: {'UTF-8', 'UTF-16-BE', 'UTF-32-BE'}";
  const char* splits_type = "Tsplits: {int32, int64} = DT_INT64";
  const auto with_errors = [](OpBuilder& op) -> OpBuilder& {
    return op.Attr("errors: {'strict', 'replace', 'ignore'} = 'replace'")
        .Attr("replacement_char: int = 65533")
        .Attr("replace_control_characters: bool = false");
  };
  const auto decode = [&](const char* name) -> OpBuilder& {
    return with_errors(ops.Add(name).Attr("input_encoding: string"))
        .Attr(splits_type)
        .In("input: string")
        .Out("row_splits: Tsplits")
        .Out("char_values: int32")
        .ShapeFn(DecodeShape);
  };
  decode("UnicodeDecode");
  decode("UnicodeDecodeWithOffsets").Out("char_to_byte_starts: int64");
  with_errors(
      DeclareMap(ops, "UnicodeTranscode").Attr("input_encoding: string").Attr(output_encoding));
  ops.Add("UnicodeEncode")
      .In("input_values: int32")
      .In("input_splits: Tsplits")
      .Out("output: string")
      .Attr("errors: {'ignore', 'replace', 'strict'} = 'replace'")
      .Attr(output_encoding)
      .Attr("replacement_char: int = 65533")
      .Attr(splits_type)
      .ShapeFn(EncodeShape);
  DeclareMap(ops, "EncodeBase64").Attr("pad: bool = false");
  DeclareMap(ops, "DecodeBase64");
}

void DeclareHashOps(OpRegistry& ops) {
  ops.Add("StringToHashBucket")
      .In("string_tensor: string")
      .Out("output: int64")
      .Attr("num_buckets: int >= 1")
      .ShapeFn(MapShape);
  DeclareMap(ops, "StringToHashBucketFast", "output: int64").Attr("num_buckets: int >= 1");
  DeclareMap(ops, "StringToHashBucketStrong", "output: int64")
      .Attr("num_buckets: int >= 1")
      .Attr("key: list(int)");
  ops.Add("Fingerprint")
      .In("data: T")
      .In("method: string")
      .Out("fingerprint: uint8")
      .Attr("T: type")
      .ShapeFn(FingerprintShape);
}

void RaggedCrossShape(ShapeContext& c) {
  int64_t splits = kUnknownDim;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const std::string& name = c.node().InputArg(i).name;
    if (name == "ragged_row_splits")
      splits = MergeDims(splits, WithRank(c.input(i), 1, "row splits")[0]);
    if (name == "dense_inputs")
      splits = MergeDims(splits, AddDims(WithRank(c.input(i), 2, "a dense column")[0], 1));
  }
  c.outputs() = {{kUnknownDim}, {splits}};
}

void DeclareCrossOps(OpRegistry& ops) {
  const auto cross = [&](const char* name, const char* values) -> OpBuilder& {
    return ops.Add(name)
        .In("indices: N * int64")
        .In("values: sparse_types")
        .In("shapes: N * int64")
        .In("dense_inputs: dense_types")
        .Out("output_indices: int64")
        .Out(values)
        .Out("output_shape: int64")
        .Attr("N: int >= 0")
        .ShapeFn(SparseMatrixShape);
  };
  const auto with_types = [](OpBuilder& op) -> OpBuilder& {
    return op.Attr("sparse_types: list({int64, string}) >= 0")
        .Attr("dense_types: list({int64, string}) >= 0");
  };
  with_types(cross("SparseCross", "output_values: out_type")
                 .Attr("hashed_output: bool")
                 .Attr("num_buckets: int >= 0")
                 .Attr("hash_key: int"))
      .Attr("out_type: {int64, string}")
      .Attr("internal_type: {int64, string}");
  with_types(cross("SparseCrossV2", "output_values: string")).In("sep: string");
  with_types(cross("SparseCrossHashed", "output_values: int64"))
      .In("num_buckets: int64")
      .In("strong_hash: bool")
      .In("salt: int64");
  ops.Add("RaggedCross")
      .In("ragged_values: ragged_values_types")
      .In("ragged_row_splits: ragged_splits_types")
      .In("sparse_indices: Nsparse * int64")
      .In("sparse_values: sparse_values_types")
      .In("sparse_shape: Nsparse * int64")
      .In("dense_inputs: dense_types")
      .Out("output_values: out_values_type")
      .Out("output_row_splits: out_row_splits_type")
      .Attr("Nsparse: int >= 0")
      .Attr("input_order: string")
      .Attr("hashed_output: bool")
      .Attr("num_buckets: int >= 0")
      .Attr("hash_key: int")
      .Attr("ragged_values_types: list({int64, string}) >= 0")
      .Attr("ragged_splits_types: list({int32, int64}) >= 0")
      .Attr("sparse_values_types: list({int64, string}) >= 0")
      .Attr("dense_types: list({int64, string}) >= 0")
      .Attr("out_values_type: {int64, string}")
      .Attr("out_row_splits_type: {int32, int64}")
      .ShapeFn(RaggedCrossShape);
}

void DeclareRegexOps(OpRegistry& ops) {
  DeclareMap(ops, "RegexFullMatch", "output: bool").In("pattern: string");
  DeclareMap(ops, "StaticRegexFullMatch", "output: bool").Attr("pattern: string");
  DeclareMap(ops, "RegexReplace")
      .In("pattern: string")
      .In("rewrite: string")
      .Attr("replace_global: bool = true");
  DeclareMap(ops, "StaticRegexReplace")
      .Attr("pattern: string")
      .Attr("rewrite: string")
      .Attr("replace_global: bool = true");
}

}  // namespace

TFC_OPS(string, string) {
  DeclareTextOps(ops);
  DeclareTokenOps(ops);
  DeclareFormatOps(ops);
  DeclareEncodingOps(ops);
  DeclareHashOps(ops);
  DeclareCrossOps(ops);
  DeclareRegexOps(ops);
}

}  // namespace tfcore
