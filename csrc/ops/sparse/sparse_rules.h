#pragma once

#include "core/shape_context.h"

namespace tfcore::sparse {

// What is known of a sparse tensor. Either number may be kUnknownDim.
struct Extent {
  int64_t size = kUnknownDim;  // how many entries it has
  int64_t rank = kUnknownDim;
};

// Checks that three inputs, `stride` apart, are the indices, values and shape of a sparse tensor.
Extent CheckSparseInput(const ShapeContext& context, int first, int stride = 1);
void SetSparseOutput(ShapeContext& context, int first, Extent extent, int stride = 1);

struct Reduction {
  Shape shape;
  Shape sources;  // for each axis, the input's; for a reduced one that is kept, the input's rank
};
Reduction PlanReduction(const Shape& input, const Tensor& axes, bool keep_dims);

}  // namespace tfcore::sparse
