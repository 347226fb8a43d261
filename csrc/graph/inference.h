// Shapes and small values of a graph's tensors, worked out on demand and remembered.
#pragma once

#include <deque>

#include "graph/graph.h"

namespace tfcore {

class Inference {
 public:
  struct Fact {
    Shape shape = Shape::Unknown();
    HandleInfo handle;
    // Once `is_evaluated`, the value or nothing. An integer tensor that `has_holes` is known only
    // in part, as the shape of a batch of images is.
    Tensor value;
    bool has_holes = false;
    bool is_evaluated = false;
  };

  // Infers the node and all before it. A shape function that fails leaves its outputs unknown.
  Fact& FactOf(Output output);
  // Infers the node afresh, and throws if its shape function does.
  void Check(Node& node);
  // Null unless the whole value is known.
  const Tensor* ValueOf(Output output);
  void Truncate(size_t node_count);
  // Drops the facts of the node, and all values, any of which may have come from it.
  void Forget(const Node& node);

 private:
  class NodeContext;
  enum class Stage : uint8_t { kNew, kOpen, kDone };
  struct Entry {
    Stage stage = Stage::kNew;
    std::vector<Fact> outputs;
  };

  Entry& EntryOf(const Node& node);
  void InferAncestors(Node& node);
  void Infer(Node& node, bool strict);
  const Fact& Evaluate(Output output, int depth);
  void EvaluateNode(Node& node, int depth);

  std::deque<Entry> entries_;  // by node id
};

}  // namespace tfcore
