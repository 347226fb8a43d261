#pragma once

#include "core/tensor.h"

namespace tfcore {

// The lengths of the results of Range and LinSpace. They throw on bad arguments.
int64_t RangeLength(const Tensor& start, const Tensor& limit, const Tensor& delta);
int64_t LinSpaceLength(const Tensor& num);

}  // namespace tfcore
