#pragma once

#include "base/error.h"
#include "core/tensor.h"

namespace tfcore {

inline int64_t GroupSize(const Tensor& input) {
  const int64_t size = input.ToInt("group_size");
  TFC_REQUIRE(size > 0, "group_size must be positive, not ", size);
  return size;
}

}  // namespace tfcore
