#pragma once

#include "core/tensor.h"
#include "ops/common/reducer.h"

namespace tfcore {

// Reduces the axes where `kept`, which is otherwise the input's shape, is 1. The result has the
// input's dtype, and as many elements as `kept` laid out as `shape`. The order of operations
// follows from the shapes alone, so the number of threads does not change a bit of it.
Tensor ReduceAxes(Reduction reduction, const Tensor& input, const Shape& kept, const Shape& shape);

}  // namespace tfcore
