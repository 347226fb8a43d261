// Groups of rows, and the reduction of each to one row.
#pragma once

#include <vector>

#include "base/allocator.h"
#include "core/tensor.h"
#include "ops/common/reducer.h"

namespace tfcore {

class Segments {
 public:
  // Entry i belongs to segment ids[i], or to none if that is negative. It stands for row rows[i],
  // which the caller has checked, or for row i if `rows` is empty. Throws if an id is too large.
  Segments(std::span<const int64_t> ids, int64_t count, std::span<const int64_t> rows = {});

  int64_t SizeOf(int64_t segment) const { return starts_[segment + 1] - starts_[segment]; }
  // Reduces rows of `data` to a tensor of `shape`, which has a row for each segment. A segment with
  // no rows gives `if_empty`.
  Tensor Reduce(Reduction reduction, const Tensor& data, const Shape& shape, double if_empty) const;

 private:
  int64_t count_;
  // Segment s has entries [starts_[s], starts_[s + 1]) of picks_, or those rows if that is empty.
  AlignedArray<int64_t> starts_;
  std::vector<int64_t> picks_;
};

}  // namespace tfcore
