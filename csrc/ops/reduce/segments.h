#pragma once

#include "core/tensor.h"
#include "ops/common/reducer.h"

namespace tfcore {

// Entry i belongs to segment ids[i], or to none if that is negative. It stands for row rows[i] of
// the data, or for row i if `rows` is empty.
struct SegmentEntries {
  std::span<const int64_t> ids;
  std::span<const int64_t> rows;
};

// Reduces the rows of each segment to one row of a tensor of `shape`; a segment with no rows gives
// `if_empty`. Throws if an id is too large. The caller checks the rows.
Tensor ReduceSegments(Reduction reduction, const Tensor& data, const SegmentEntries& entries,
                      const Shape& shape, double if_empty = 0);

}  // namespace tfcore
