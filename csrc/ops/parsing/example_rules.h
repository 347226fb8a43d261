// All the ops that parse Examples and SequenceExamples name their arguments alike, after a prefix.
#pragma once

#include "core/op_def.h"

namespace tfcore {

// The outputs for one map of features. A kind of output that the op lacks has an empty range.
struct FeatureOutputs {
  // Throws if the attributes disagree on a count, or give an impossible dense shape.
  FeatureOutputs(const NodeSpec& node, std::string prefix);

  bool has_steps() const { return prefix == "feature_list_"; }

  std::string prefix;
  NodeSpec::Range sparse_indices, sparse_values, sparse_shapes;
  NodeSpec::Range dense_values, dense_lengths;
  NodeSpec::Range ragged_values, ragged_splits, ragged_inner_splits;
  // Of one record or step. Only in an Example may the first dimension be unknown.
  std::vector<Shape> dense_shapes;
};

// An Example's features, or a SequenceExample's context and feature lists.
std::vector<FeatureOutputs> FeatureOutputsOf(const NodeSpec& node);

// Checks that the op takes `serialized` of that shape, and returns what is then known of it.
Shape BatchShapeOf(const NodeSpec& node, const Shape& serialized);

// Empty if the op has no such argument.
NodeSpec::Range OptionalInput(const NodeSpec& node, std::string_view name);

}  // namespace tfcore
