#pragma once

#include <algorithm>

#include "base/thread_pool.h"
#include "ops/reduce/axis_rules.h"

namespace tfcore {

inline constexpr int64_t kMaxStripColumns = 256;

// For work that walks an axis in order. Cuts each [length, inner] plane of a non-empty array into
// strips of columns, and spreads those over threads. `cost` is in CPU cycles an element.
inline void ForEachStrip(const AxisView& view, double cost,
                         FunctionRef<void(int64_t plane, int64_t column, int64_t columns)> body) {
  const int64_t width = std::min(view.inner, kMaxStripColumns);
  const int64_t strips = (view.inner + width - 1) / width;
  const double strip_cost = cost * static_cast<double>(view.length * width) + 20;
  ParallelFor(view.outer * strips, strip_cost, [&](int64_t begin, int64_t end) {
    int64_t plane = begin / strips, column = begin % strips * width;
    for (int64_t strip = begin; strip < end; ++strip) {
      body(plane, column, std::min(width, view.inner - column));
      column = column + width < view.inner ? column + width : 0;
      plane += column == 0;
    }
  });
}

}  // namespace tfcore
