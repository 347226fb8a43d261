#include "ops/parsing/example_rules.h"

namespace tfcore {
namespace {

bool Names(const std::vector<ArgDef>& args, std::string_view name) {
  for (const ArgDef& arg : args) {
    if (arg.name == name) return true;
  }
  return false;
}

}  // namespace

FeatureOutputs::FeatureOutputs(const NodeSpec& node, std::string prefix_of_names)
    : prefix(std::move(prefix_of_names)) {
  const auto range = [&](const char* suffix) {
    const std::string name = prefix + suffix;
    return Names(node.op->outputs, name) ? node.OutputRange(name) : NodeSpec::Range{};
  };
  sparse_indices = range("sparse_indices");
  sparse_values = range("sparse_values");
  sparse_shapes = range("sparse_shapes");
  dense_values = range("dense_values");
  dense_lengths = range("dense_lengths");
  ragged_values = range("ragged_values");
  ragged_splits = range(has_steps() ? "ragged_outer_splits" : "ragged_row_splits");
  ragged_inner_splits = range("ragged_inner_splits");
  dense_shapes = node.attrs.GetShapes(prefix + "dense_shapes");

  const auto check_count = [&](NodeSpec::Range values, int64_t count, const char* what) {
    TFC_REQUIRE(values.size() == count, "there are ", values.size(), " types for ", count, " ",
                prefix, what);
  };
  check_count(sparse_values, sparse_indices.size(), "sparse features");
  check_count(dense_values, std::ssize(dense_shapes), "dense_shapes");
  check_count(ragged_values, ragged_splits.size(), "ragged_split_types");
  if (const std::string count = "N" + prefix + "dense"; node.op->FindAttr(count)) {
    check_count(dense_values, node.attrs.GetInt(count), "dense features");
  }
  for (const Shape& shape : dense_shapes) {
    TFC_REQUIRE(shape.Slice(prefix.empty() ? 1 : 0).is_fully_known(), "a dense feature's shape ",
                shape, " must be known", prefix.empty() ? " but for its first dimension" : "");
  }
}

std::vector<FeatureOutputs> FeatureOutputsOf(const NodeSpec& node) {
  if (node.op->FindAttr("dense_shapes")) return {FeatureOutputs(node, "")};
  return {FeatureOutputs(node, "context_"), FeatureOutputs(node, "feature_list_")};
}

Shape BatchShapeOf(const NodeSpec& node, const Shape& serialized) {
  const std::string& op = node.op->name;
  if (op.ends_with("V2")) return WithRankAtMost(serialized, 1, "serialized");
  return WithRank(serialized, op.starts_with("ParseSingle") ? 0 : 1, "serialized");
}

NodeSpec::Range OptionalInput(const NodeSpec& node, std::string_view name) {
  return Names(node.op->inputs, name) ? node.InputRange(name) : NodeSpec::Range{};
}

}  // namespace tfcore
