// A program serves inputs of any shape, so only shapes that follow from its constants are known
// here. Clusters fold the rest, for each choice of input shapes that they meet.
#include <algorithm>

#include "core/shape_context.h"
#include "passes/passes.h"

namespace tfcore {
namespace {

bool Measures(const Step& step) { return step.Is("Shape") || step.Is("Size") || step.Is("Rank"); }

// By step, whose position is its mark, and then by output. Empty where nothing is known.
using KnownShapes = std::vector<std::vector<Shape>>;

const Shape& ShapeOf(Value value, const KnownShapes& known) {
  static const Shape* const unknown = new Shape(Shape::Unknown());
  if (value.constant()) return value.constant()->shape();
  const std::vector<Shape>& shapes = known[value.step->mark];
  return shapes.empty() ? *unknown : shapes[value.index];
}

class StepShapes final : public ShapeContext {
 public:
  StepShapes(const Step& step, const KnownShapes& known)
      : ShapeContext(step.node), inputs_(step.inputs), known_(known) {}

  const Shape& input(int index) const override { return ShapeOf(inputs_[index], known_); }
  const Tensor* value(int index) const override { return inputs_[index].constant(); }

 private:
  const std::vector<Value>& inputs_;
  const KnownShapes& known_;
};

// Other shape functions may repeat what an attribute declares, which nothing holds the kernel to.
bool IsTrusted(const Step& step) {
  constexpr std::string_view kFamilies[] = {"activation", "array", "conv",  "math",
                                            "matmul",     "nn",    "reduce"};
  return step.IsPure() && step.node.op->shape_function &&
         std::ranges::count(kFamilies, step.node.op->family) > 0;
}

// Invalid unless the shape says enough.
Tensor Measure(const Step& step, const Shape& shape) {
  const DType dtype = step.node.output_types[0];
  if (step.Is("Rank")) return shape.has_rank() ? Tensor::Scalar<int32_t>(shape.rank()) : Tensor();
  if (!shape.is_fully_known()) return {};
  const int64_t size[] = {shape.num_elements()};
  return step.Is("Size") ? Tensor::FromInts(dtype, size, {})
                         : Tensor::FromInts(dtype, shape.dims());
}

}  // namespace

bool FoldShapes(Region& region) {
  bool has_folded = false;
  for (Step& step : region.steps) {
    for (Region& inner : step.regions) has_folded |= FoldShapes(inner);
  }
  if (std::none_of(region.steps.begin(), region.steps.end(), Measures)) return has_folded;
  KnownShapes known;
  for (auto position = region.steps.begin(); position != region.steps.end(); ++position) {
    Step& step = *position;
    step.mark = static_cast<int>(known.size());
    known.emplace_back();
    if (!IsTrusted(step)) continue;
    try {
      StepShapes context(step, known);
      step.node.op->shape_function(context);
      known.back() = std::move(context.outputs());
      Tensor value = Measures(step) ? Measure(step, context.input(0)) : Tensor();
      if (!value.valid()) continue;
      step.AddGuard(step.inputs[0]);
      step.kind = Step::Kind::kIdentity;
      step.inputs = {region.InsertConstant(position, std::move(value))};
      has_folded = true;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): if the step runs, it fails then.
    }
  }
  return has_folded;
}

}  // namespace tfcore
