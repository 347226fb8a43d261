#pragma once

#include "core/tensor.h"

namespace tfcore {

// What Convert takes and gives. A quantized type converts as the integer that stores it.
inline constexpr TypeSet kConvertibleTypes = kNumberTypes | kQuantizedTypes | DType::kBool;

// The `Cast` op: integers wrap, floats truncate towards zero and saturate (NaN gives 0), and
// complex numbers lose their imaginary part. Returns the input itself if it has that dtype.
Tensor Convert(const Tensor& input, DType dtype);

}  // namespace tfcore
