#include "ops/sparse/sparse_rules.h"

namespace tfcore::sparse {

Extent CheckSparseInput(const ShapeContext& context, int first, int stride) {
  const Shape indices = WithRank(context.input(first), 2, "a sparse tensor's indices");
  const Shape values = WithRank(context.input(first + stride), 1, "a sparse tensor's values");
  const Shape shape = WithRank(context.input(first + 2 * stride), 1, "a sparse tensor's shape");
  return {MergeDims(indices[0], values[0], "the numbers of indices and values"),
          MergeDims(indices[1], shape[0], "the lengths of an index and of the dense shape")};
}

void SetSparseOutput(ShapeContext& context, int first, Extent extent, int stride) {
  context.set_output(first, {extent.size, extent.rank});
  context.set_output(first + stride, {extent.size});
  context.set_output(first + 2 * stride, {extent.rank});
}

Reduction PlanReduction(const Shape& input, const Tensor& axes, bool keep_dims) {
  Shape is_reduced = Shape::OfRank(input.rank(), 0);
  for (const int32_t axis : axes.span<int32_t>()) {
    is_reduced[NormalizeAxis(axis, input.rank(), "a reduction axis")] = 1;
  }
  Reduction result;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const bool reduced = is_reduced[axis] != 0;
    if (reduced && !keep_dims) continue;
    result.shape.Append(reduced ? 1 : input[axis]);
    result.sources.Append(reduced ? input.rank() : axis);
  }
  return result;
}

}  // namespace tfcore::sparse
