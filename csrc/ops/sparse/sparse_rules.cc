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

}  // namespace tfcore::sparse
