#include "core/shape_context.h"

namespace tfcore {

ShapeContext::ShapeContext(const NodeSpec& node)
    : node_(node), outputs_(node.output_types.size(), Shape::Unknown()) {}

ShapeContext::~ShapeContext() = default;

Shape ShapeContext::ValueAsShape(int index) const {
  const Shape& given = WithRankAtMost(input(index), 1, "a shape argument");
  const Tensor* known = value(index);
  if (!known) {
    return given.rank() == 1 && given[0] >= 0 ? Shape::OfRank(given[0]) : Shape::Unknown();
  }
  const std::vector<int64_t> dims = known->ToInts();
  if (known->rank() == 0) {
    TFC_REQUIRE(dims[0] == -1, "a shape must be a vector, or -1 for an unknown rank, but is ",
                dims[0]);
    return Shape::Unknown();
  }
  for (int64_t dim : dims) {
    TFC_REQUIRE(dim >= kUnknownDim, "shape [", StrJoin(dims), "] has a negative dimension");
  }
  return Shape(dims);
}

HandleInfo ShapeContext::handle(int) const { return {}; }

void ShapeContext::set_output(int index, Shape shape) { outputs_.at(index) = std::move(shape); }

void ShapeContext::set_handle(int index, HandleInfo info) {
  handles_.resize(outputs_.size());
  handles_.at(index) = std::move(info);
}

namespace shapes {

void Unknown(ShapeContext&) {}

void Scalars(ShapeContext& context) {
  for (Shape& output : context.outputs()) output = {};
}

void Unchanged(ShapeContext& context) {
  context.set_output(0, context.input(0));
  if (kObjectTypes.Has(context.node().output_types[0])) context.set_handle(0, context.handle(0));
}

void Broadcasted(ShapeContext& context) {
  context.set_output(0, Broadcast(context.input(0), context.input(1)));
}

void Merged(ShapeContext& context) {
  Shape shape = Shape::Unknown();
  for (int i = 0; i < context.num_inputs(); ++i) {
    shape = Merge(shape, context.input(i), "the inputs' shapes");
  }
  context.set_output(0, shape);
}

void FromAttr(ShapeContext& context) { context.set_output(0, context.attrs().GetShape("shape")); }

}  // namespace shapes
}  // namespace tfcore
