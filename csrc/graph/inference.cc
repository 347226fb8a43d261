#include "graph/inference.h"

#include <algorithm>
#include <limits>

#include "core/evaluate.h"
#include "core/resources.h"
#include "graph/link.h"

namespace tfcore {
namespace {

constexpr int64_t kLargestValue = 1 << 16;  // in elements
constexpr int kDeepestEvaluation = 100;
// Stands for an unknown integer. Ops that only move elements carry it along like any other.
constexpr int64_t kHole = std::numeric_limits<int32_t>::min();

// How many leading inputs the op merely moves; the rest steer it, and must be known in full.
int MovedInputs(const Node& node) {
  const int count = static_cast<int>(node.inputs.size());
  if (node.Is("Pack")) return count;
  if (node.Is("ConcatV2")) return count - 1;
  for (const char* op : {"StridedSlice", "Slice", "GatherV2", "Reshape", "ExpandDims", "Squeeze",
                         "Identity", "Unpack", "ReverseV2"}) {
    if (node.Is(op)) return 1;
  }
  return node.Is("Cast") && kIndexTypes.Has(node.output_types[0]) ? 1 : 0;
}

bool IsSmall(const Shape& shape) {
  return shape.is_fully_known() && shape.num_elements() <= kLargestValue;
}

void SetInts(Inference::Fact& fact, DType dtype, std::vector<int64_t> values, Shape shape) {
  for (int64_t& value : values) {
    fact.has_holes |= value < 0;
    if (value < 0) value = kHole;
  }
  fact.value = Tensor::FromInts(dtype, values, std::move(shape));
}

// Exporters record the shapes that they knew, which helps where we can tell less.
void ApplyRecordedShapes(const Node& node, std::vector<Inference::Fact>& outputs) {
  const AttrValue* recorded = node.attrs.Find("_output_shapes");
  if (!recorded || recorded->kind() != AttrValue::Kind::kList) return;
  for (size_t i = 0; i < std::min(outputs.size(), recorded->as_list().size()); ++i) {
    const AttrValue& item = recorded->as_list()[i];
    if (item.kind() == AttrValue::Kind::kShape &&
        item.as_shape().IsCompatibleWith(outputs[i].shape)) {
      outputs[i].shape = Merge(outputs[i].shape, item.as_shape());
    }
  }
}

}  // namespace

class Inference::NodeContext final : public ShapeContext {
 public:
  NodeContext(Inference& inference, const Node& node)
      : ShapeContext(node), inference_(inference), inputs_(node.inputs) {}

  const Shape& input(int index) const override { return FactAt(index).shape; }
  HandleInfo handle(int index) const override { return FactAt(index).handle; }

  const Tensor* value(int index) const override {
    const Fact& fact = inference_.Evaluate(inputs_.at(index), 0);
    return fact.value.valid() && !fact.has_holes ? &fact.value : nullptr;
  }

  Shape ValueAsShape(int index) const override {
    const Fact& fact = inference_.Evaluate(inputs_.at(index), 0);
    if (!fact.has_holes || fact.value.rank() != 1) return ShapeContext::ValueAsShape(index);
    std::vector<int64_t> dims = fact.value.ToInts();
    for (int64_t& dim : dims) {
      if (dim == kHole) dim = kUnknownDim;
      TFC_REQUIRE(dim >= kUnknownDim, "a shape cannot have the dimension ", dim);
    }
    return Shape(dims);
  }

 private:
  // On a loop's back edge this is still unknown, which is the safe answer.
  const Fact& FactAt(int index) const {
    const Output input = inputs_.at(index);
    return inference_.EntryOf(*input.node).outputs[input.index];
  }

  Inference& inference_;
  const std::vector<Output>& inputs_;
};

Inference::Entry& Inference::EntryOf(const Node& node) {
  if (std::ssize(entries_) <= node.id) entries_.resize(node.id + 1);
  Entry& entry = entries_[node.id];
  entry.outputs.resize(node.output_types.size());
  return entry;
}

void Inference::Truncate(size_t node_count) {
  if (entries_.size() > node_count) entries_.resize(node_count);
}

void Inference::Forget(const Node& node) {
  EntryOf(node) = {};
  for (Entry& entry : entries_) {
    for (Fact& fact : entry.outputs) {
      if (fact.is_evaluated) fact = {std::move(fact.shape), std::move(fact.handle)};
    }
  }
}

// Depth first with a stack of its own, because graphs can be far deeper than the call stack.
void Inference::InferAncestors(Node& root) {
  std::vector<std::pair<Node*, size_t>> stack{{&root, 0}};
  EntryOf(root).stage = Stage::kOpen;
  while (true) {
    Node& node = *stack.back().first;
    if (const size_t next = stack.back().second++; next < node.inputs.size()) {
      Node& source = *node.inputs[next].node;
      const bool is_back_edge = source.op->name.ends_with("NextIteration");
      if (EntryOf(source).stage != Stage::kNew || is_back_edge) continue;
      EntryOf(source).stage = Stage::kOpen;
      stack.emplace_back(&source, 0);
    } else if (&node == &root) {
      return;
    } else {
      Infer(node, false);
      stack.pop_back();
    }
  }
}

void Inference::Infer(Node& node, bool strict) {
  Entry& entry = EntryOf(node);
  entry.stage = Stage::kDone;
  try {
    NodeContext context(*this, node);
    if (node.op->shape_function) node.op->shape_function(context);
    for (size_t i = 0; i < entry.outputs.size(); ++i) {
      entry.outputs[i].shape = Merge(entry.outputs[i].shape, context.outputs()[i]);
      if (!context.handles().empty()) entry.outputs[i].handle = context.handles()[i];
    }
  } catch (...) {
    if (strict) RethrowAtNode(node.name, node.op->name);
  }
  ApplyRecordedShapes(node, entry.outputs);
}

Inference::Fact& Inference::FactOf(Output output) {
  if (EntryOf(*output.node).stage != Stage::kDone) {
    InferAncestors(*output.node);
    Infer(*output.node, false);
  }
  return EntryOf(*output.node).outputs.at(output.index);
}

void Inference::Check(Node& node) {
  InferAncestors(node);
  Infer(node, true);
}

const Tensor* Inference::ValueOf(Output output) {
  FactOf(output);
  const Fact& fact = Evaluate(output, 0);
  return fact.value.valid() && !fact.has_holes ? &fact.value : nullptr;
}

const Inference::Fact& Inference::Evaluate(Output output, int depth) {
  Entry& entry = EntryOf(*output.node);
  const Fact& fact = entry.outputs[output.index];
  if (!fact.is_evaluated && entry.stage == Stage::kDone && depth < kDeepestEvaluation) {
    for (Fact& sibling : entry.outputs) sibling.is_evaluated = true;
    try {
      EvaluateNode(*output.node, depth);
    } catch (const Error&) {  // The value stays unknown, and running the graph reports the fault.
      for (Fact& sibling : entry.outputs) sibling.value.Reset();
    }
  }
  return fact;
}

void Inference::EvaluateNode(Node& node, int depth) {
  std::vector<Fact>& outputs = EntryOf(node).outputs;
  const auto input_shape = [&](size_t i) -> const Shape& {
    return EntryOf(*node.inputs[i].node).outputs[node.inputs[i].index].shape;
  };
  for (const Fact& output : outputs) {
    if (!IsSmall(output.shape)) return;
  }
  if (node.Is("Const")) {
    outputs[0].value = node.attrs.GetTensor("value");
    TFC_REQUIRE(outputs[0].value.dtype() == node.output_types[0], "the value has another dtype");
    return;
  }
  if (node.Is("Shape") || node.Is("ShapeN")) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Shape& shape = input_shape(i);
      if (!shape.has_rank()) continue;
      SetInts(outputs[i], node.output_types[i], {shape.begin(), shape.end()}, {shape.rank()});
    }
    return;
  }
  if (node.Is("Rank") || node.Is("Size")) {
    const int64_t count = node.Is("Rank") ? input_shape(0).rank() : input_shape(0).num_elements();
    return SetInts(outputs[0], node.output_types[0], {count}, {});
  }
  if (!node.is_known_op || node.is_function_call || node.op->is_stateful || node.inputs.empty() ||
      node.Is("PlaceholderWithDefault")) {
    return;
  }

  std::vector<Tensor> inputs;
  bool has_holes = false;
  for (int i = 0, moved = MovedInputs(node); i < std::ssize(node.inputs); ++i) {
    const Fact& input = Evaluate(node.inputs[i], depth + 1);
    const bool is_whole = input.value.valid() && !input.has_holes;
    if (!is_whole && (i >= moved || !kIndexTypes.Has(node.input_types[i]))) return;
    has_holes |= !is_whole;
    if (input.value.valid()) {
      inputs.push_back(input.value);
    } else if (IsSmall(input.shape)) {
      const std::vector<int64_t> holes(input.shape.num_elements(), kHole);
      inputs.push_back(Tensor::FromInts(node.input_types[i], holes, input.shape));
    } else {
      return;
    }
  }
  std::vector<Tensor> values = RunKernelOnce(node, inputs, *MakeRef<ResourceManager>());
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i].value = std::move(values[i]);
    if (!has_holes) continue;
    const std::vector<int64_t> ints = outputs[i].value.ToInts();
    outputs[i].has_holes = std::find(ints.begin(), ints.end(), kHole) != ints.end();
  }
}

}  // namespace tfcore
