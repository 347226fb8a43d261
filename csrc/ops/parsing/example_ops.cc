#include "core/op_registry.h"
#include "ops/parsing/example_rules.h"

namespace tfcore {
namespace {

void ParseShape(ShapeContext& c) {
  const Shape batch = BatchShapeOf(c.node(), c.input(0));
  const auto set_all = [&](NodeSpec::Range outputs, const Shape& shape) {
    for (int i = outputs.begin; i < outputs.end; ++i) c.set_output(i, shape);
  };
  for (const FeatureOutputs& outputs : FeatureOutputsOf(c.node())) {
    Shape leading = batch;
    if (outputs.has_steps()) leading.Append(kUnknownDim);
    const int64_t sparse_rank = leading.has_rank() ? leading.rank() + 1 : kUnknownDim;
    set_all(outputs.sparse_indices, {kUnknownDim, sparse_rank});
    set_all(outputs.sparse_values, {kUnknownDim});
    set_all(outputs.sparse_shapes, {sparse_rank});
    int dense = outputs.dense_values.begin;
    for (const Shape& shape : outputs.dense_shapes)
      c.set_output(dense++, Shape(leading).Append(shape));
    set_all(outputs.dense_lengths, batch);
    set_all(outputs.ragged_values, {kUnknownDim});
    set_all(outputs.ragged_splits, {AddDims(batch.num_elements(), 1)});
    set_all(outputs.ragged_inner_splits, {kUnknownDim});
  }
}

std::string ValueTypes(const char* attr, const char* tail = "") {
  return StrCat(attr, ": list({float, int64, string}) >= 0", tail);
}

// The sparse and dense outputs that every op has for a map of features.
void AddOutputs(OpBuilder& op, const char* prefix, const char* sparse_count,
                const char* dense_types) {
  op.Out(StrCat(prefix, "sparse_indices: ", sparse_count, " * int64"))
      .Out(StrCat(prefix, "sparse_values: ", prefix, "sparse_types"))
      .Out(StrCat(prefix, "sparse_shapes: ", sparse_count, " * int64"))
      .Out(StrCat(prefix, "dense_values: ", dense_types));
}

OpBuilder& DeclareParser(OpRegistry& ops, const char* name) {
  return ops.Add(name).In("serialized: string").ShapeFn(ParseShape);
}

void DeclareExampleOps(OpRegistry& ops) {
  const char* dense_shapes = "dense_shapes: list(shape) >= 0";
  OpBuilder& v1 = DeclareParser(ops, "ParseExample")
                      .In("names: string")
                      .In("sparse_keys: Nsparse * string")
                      .In("dense_keys: Ndense * string")
                      .In("dense_defaults: Tdense")
                      .Attr("Nsparse: int >= 0")
                      .Attr("Ndense: int >= 0")
                      .Attr(ValueTypes("sparse_types"))
                      .Attr(ValueTypes("Tdense"))
                      .Attr(dense_shapes);
  AddOutputs(v1, "", "Nsparse", "Tdense");

  OpBuilder& v2 = DeclareParser(ops, "ParseExampleV2")
                      .In("names: string")
                      .In("sparse_keys: string")
                      .In("dense_keys: string")
                      .In("ragged_keys: string")
                      .In("dense_defaults: Tdense")
                      .Attr(ValueTypes("Tdense"))
                      .Attr("num_sparse: int >= 0")
                      .Attr(ValueTypes("sparse_types"))
                      .Attr(ValueTypes("ragged_value_types"))
                      .Attr("ragged_split_types: list({int32, int64}) >= 0")
                      .Attr(dense_shapes);
  AddOutputs(v2, "", "num_sparse", "Tdense");
  v2.Out("ragged_values: ragged_value_types").Out("ragged_row_splits: ragged_split_types");

  OpBuilder& single = DeclareParser(ops, "ParseSingleExample")
                          .In("dense_defaults: Tdense")
                          .Attr("num_sparse: int >= 0")
                          .Attr("sparse_keys: list(string) >= 0")
                          .Attr("dense_keys: list(string) >= 0")
                          .Attr(ValueTypes("sparse_types"))
                          .Attr(ValueTypes("Tdense"))
                          .Attr(dense_shapes);
  AddOutputs(single, "", "num_sparse", "Tdense");
}

void AddContextOutputs(OpBuilder& op) {
  AddOutputs(op, "context_", "Ncontext_sparse", "Tcontext_dense");
}

void AddFeatureListOutputs(OpBuilder& op) {
  AddOutputs(op, "feature_list_", "Nfeature_list_sparse", "feature_list_dense_types");
}

// The attributes of the sequence ops, whose names tell their kind. All have defaults.
void AddSequenceAttrs(OpBuilder& op, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const std::string_view text = name;
    if (text.starts_with("N")) {
      op.Attr(StrCat(name, ": int >= 0 = 0"));
    } else if (text.ends_with("_shapes")) {
      op.Attr(StrCat(name, ": list(shape) >= 0 = []"));
    } else if (text.ends_with("_split_types")) {
      op.Attr(StrCat(name, ": list({int32, int64}) >= 0 = []"));
    } else {
      op.Attr(ValueTypes(name, " = []"));
    }
  }
}

void FinishV1SequenceOp(OpBuilder& op) {
  AddContextOutputs(op);
  AddFeatureListOutputs(op);
  AddSequenceAttrs(
      op, {"Ncontext_sparse", "Ncontext_dense", "Nfeature_list_sparse", "Nfeature_list_dense",
           "context_sparse_types", "Tcontext_dense", "feature_list_dense_types",
           "context_dense_shapes", "feature_list_sparse_types", "feature_list_dense_shapes"});
}

void DeclareSequenceOps(OpRegistry& ops) {
  const char* defaults = "context_dense_defaults: Tcontext_dense";
  const char* lengths = "feature_list_dense_lengths: Nfeature_list_dense * int64";
  const std::string missing = "feature_list_dense_missing_assumed_empty: ";

  OpBuilder& single = DeclareParser(ops, "ParseSingleSequenceExample").In(missing + "string");
  OpBuilder& v1 = DeclareParser(ops, "ParseSequenceExample").Attr(missing + "list(string) >= 0");
  for (const char* group :
       {"context_sparse", "context_dense", "feature_list_sparse", "feature_list_dense"}) {
    single.In(StrCat(group, "_keys: N", group, " * string"));
    v1.Attr(StrCat(group, "_keys: list(string) >= 0"));
  }
  FinishV1SequenceOp(single.In(defaults).In("debug_name: string"));
  FinishV1SequenceOp(v1.In("debug_name: string").In(defaults));
  v1.Out(lengths);

  OpBuilder& v2 = DeclareParser(ops, "ParseSequenceExampleV2").In("debug_name: string");
  for (const char* prefix : {"context_", "feature_list_"}) {
    for (const char* kind : {"sparse", "dense", "ragged"})
      v2.In(StrCat(prefix, kind, "_keys: string"));
  }
  AddContextOutputs(v2.In(missing + "bool").In(defaults));
  v2.Out("context_ragged_values: context_ragged_value_types")
      .Out("context_ragged_row_splits: context_ragged_split_types");
  AddFeatureListOutputs(v2);
  v2.Out(lengths)
      .Out("feature_list_ragged_values: feature_list_ragged_value_types")
      .Out("feature_list_ragged_outer_splits: feature_list_ragged_split_types")
      .Out("feature_list_ragged_inner_splits: feature_list_ragged_split_types");
  AddSequenceAttrs(
      v2, {"Ncontext_sparse", "Tcontext_dense", "context_sparse_types",
           "context_ragged_value_types", "context_ragged_split_types", "context_dense_shapes",
           "Nfeature_list_sparse", "Nfeature_list_dense", "feature_list_dense_types",
           "feature_list_sparse_types", "feature_list_ragged_value_types",
           "feature_list_ragged_split_types", "feature_list_dense_shapes"});
}

}  // namespace

TFC_OPS(parsing, example) {
  DeclareExampleOps(ops);
  DeclareSequenceOps(ops);
}

}  // namespace tfcore
