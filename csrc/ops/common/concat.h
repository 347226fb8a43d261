// Joining tensors of one dtype, and cutting them apart. An axis may be negative.
#pragma once

#include "base/function_ref.h"
#include "core/tensor.h"

namespace tfcore {

// Gives part i, so that a caller need not copy its tensors into an array.
using TensorAt = FunctionRef<const Tensor&(int64_t index)>;

// These throw if there is no part, or if the parts' dtypes or shapes do not fit together.
Tensor ConcatTensors(int64_t count, TensorAt part, int64_t axis);
Tensor ConcatTensors(std::span<const Tensor> parts, int64_t axis = 0);
// Along a new axis.
Tensor StackTensors(int64_t count, TensorAt part, int64_t axis);
Tensor StackTensors(std::span<const Tensor> parts, int64_t axis = 0);

// Positions [begin, begin + size) of an axis in [0, rank). Unchecked. Shares the buffer if it can.
Tensor SliceAxis(const Tensor& input, int axis, int64_t begin, int64_t size);

}  // namespace tfcore
