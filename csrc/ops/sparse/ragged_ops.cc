// Ops on ragged tensors: values, cut into rows by one partition for each ragged axis, the outermost
// first. The kernels rely on these checks.
#include "core/op_registry.h"
#include "ops/sparse/sparse_rules.h"

namespace tfcore {
namespace {

void RangeShape(ShapeContext& c) {
  int64_t rows = kUnknownDim;
  bool all_scalars = true;
  for (int i = 0; i < 3; ++i) {
    const Shape shape = WithRankAtMost(c.input(i), 1, c.node().InputArg(i).name.c_str());
    if (shape.rank() == 1)
      rows = MergeDims(rows, shape[0], "the sizes of starts, limits and deltas");
    all_scalars = all_scalars && shape.is_scalar();
  }
  c.set_output(0, {all_scalars ? 2 : AddDims(rows, 1)});
  c.set_output(1, {kUnknownDim});
}

// The inputs before `values` are row splits.
Shape CheckRagged(const ShapeContext& c, int values) {
  for (int i = 0; i < values; ++i) WithRank(c.input(i), 1, "row splits");
  return WithRankAtLeast(c.input(values), 1, "a ragged tensor's values");
}

void GatherShape(ShapeContext& c) {
  const int ragged_rank = c.num_inputs() - 2;
  const int last = c.num_outputs() - 1;
  const Shape values = CheckRagged(c, ragged_rank);
  TFC_REQUIRE(last + 1 >= ragged_rank, "OUTPUT_RAGGED_RANK (", last,
              ") is too small for a PARAMS_RAGGED_RANK of ", ragged_rank);
  WithRank(c.input(ragged_rank + 1), last + 1 - ragged_rank, "indices");
  for (int i = 0; i < last; ++i) c.set_output(i, {kUnknownDim});
  c.set_output(last, values.Slice(1).Insert(0, kUnknownDim));
}

void ToSparseShape(ShapeContext& c) {
  const int ragged_rank = c.num_inputs() - 1;
  const Shape values = CheckRagged(c, ragged_rank);
  sparse::SetSparseOutput(c, 0, {values.num_elements(), AddDims(values.rank(), ragged_rank)});
}

void ToTensorShape(ShapeContext& c) {
  const std::vector<AttrValue>& kinds = c.attrs().Get("row_partition_types").as_list();
  const int count = c.num_inputs() - 3;
  TFC_REQUIRE(std::ssize(kinds) == count, "there are ", count, " row partitions, but ",
              kinds.size(), " row_partition_types");
  const bool sized = kinds[0].as_string() == "FIRST_DIM_SIZE";
  TFC_REQUIRE(sized ? count > 1 : kinds[0].as_string() == "ROW_SPLITS",
              "row_partition_types must start with ROW_SPLITS, or with FIRST_DIM_SIZE and another");
  for (int i = 0; i < count; ++i) {
    const std::string& kind = kinds[i].as_string();
    TFC_REQUIRE(i == 0 || kind == "ROW_SPLITS" || kind == "VALUE_ROWIDS", "row_partition_types[", i,
                "] must be ROW_SPLITS or VALUE_ROWIDS, not '", kind, "'");
    WithRank(c.input(3 + i), i == 0 && sized ? 0 : 1, "a row partition");
  }
  const Shape item = WithRankAtLeast(c.input(1), 1, "values").Slice(1);
  c.set_output(0, Merge(c.ValueAsShape(0), Shape::OfRank(count + (sized ? 0 : 1)).Append(item),
                        "shape and the ragged tensor's shape"));
}

void ToVariantShape(ShapeContext& c) {
  const int ragged_rank = c.num_inputs() - 1;
  const bool batched = c.attrs().GetBool("batched_input");
  if (ragged_rank > 0 || batched) CheckRagged(c, ragged_rank);
  if (!batched) return c.set_output(0, {});
  const int64_t length = c.input(0).dim(0);
  TFC_REQUIRE(ragged_rank == 0 || length != 0, "row splits must not be empty");
  c.set_output(0, {ragged_rank > 0 && length != kUnknownDim ? length - 1 : length});
}

void FromVariantShape(ShapeContext& c) {
  for (int i = 0; i + 1 < c.num_outputs(); ++i) c.set_output(i, {kUnknownDim});
}

}  // namespace

TFC_OPS(sparse, ragged) {
  constexpr const char* kSplits = "Tsplits: {int32, int64} = DT_INT64";
  ops.Add("RaggedRange")
      .In("starts: T")
      .In("limits: T")
      .In("deltas: T")
      .Out("rt_nested_splits: Tsplits")
      .Out("rt_dense_values: T")
      .Attr("T: {bfloat16, float, double, int32, int64} = DT_INT32")
      .Attr(kSplits)
      .ShapeFn(RangeShape);
  ops.Add("RaggedGather")
      .In("params_nested_splits: PARAMS_RAGGED_RANK * Tsplits")
      .In("params_dense_values: Tvalues")
      .In("indices: Tindices")
      .Out("output_nested_splits: OUTPUT_RAGGED_RANK * Tsplits")
      .Out("output_dense_values: Tvalues")
      .Attr("Tvalues: type")
      .Attr("Tindices: {int32, int64}")
      .Attr(kSplits)
      .Attr("PARAMS_RAGGED_RANK: int >= 1")
      .Attr("OUTPUT_RAGGED_RANK: int >= 0")
      .ShapeFn(GatherShape);
  ops.Add("RaggedTensorToSparse")
      .In("rt_nested_splits: RAGGED_RANK * Tsplits")
      .In("rt_dense_values: T")
      .Out("sparse_indices: int64")
      .Out("sparse_values: T")
      .Out("sparse_dense_shape: int64")
      .Attr("RAGGED_RANK: int >= 1")
      .Attr("T: type")
      .Attr(kSplits)
      .ShapeFn(ToSparseShape);
  ops.Add("RaggedTensorToTensor")
      .In("shape: Tshape")
      .In("values: T")
      .In("default_value: T")
      .In("row_partition_tensors: num_row_partition_tensors * Tindex")
      .Out("result: T")
      .Attr("T: type")
      .Attr("Tindex: {int64, int32}")
      .Attr("Tshape: {int64, int32}")
      .Attr("num_row_partition_tensors: int >= 1")
      .Attr("row_partition_types: list(string)")
      .ShapeFn(ToTensorShape);
  ops.Add("RaggedTensorToVariant")
      .In("rt_nested_splits: RAGGED_RANK * Tsplits")
      .In("rt_dense_values: Tvalues")
      .Out("encoded_ragged: variant")
      .Attr("RAGGED_RANK: int >= 0")
      .Attr("Tvalues: type")
      .Attr(kSplits)
      .Attr("batched_input: bool")
      .ShapeFn(ToVariantShape);
  ops.Add("RaggedTensorFromVariant")
      .In("encoded_ragged: variant")
      .Out("output_nested_splits: output_ragged_rank * Tsplits")
      .Out("output_dense_values: Tvalues")
      .Attr("input_ragged_rank: int >= -1")
      .Attr("output_ragged_rank: int >= 0")
      .Attr("Tvalues: type")
      .Attr(kSplits)
      .ShapeFn(FromVariantShape);
}

}  // namespace tfcore
