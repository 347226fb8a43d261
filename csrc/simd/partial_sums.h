#pragma once

#include <algorithm>

#include "base/allocator.h"
#include "base/thread_pool.h"

namespace tfcore::simd {

// Sets the `size` elements of `total` to a sum over the items [0, count). It splits the items into
// `parts` ranges, in parallel, for each of which body(begin, end, sum) adds to a zeroed array.
template <typename T>
void SumInParts(int64_t count, int64_t parts, int64_t size, T* total,
                FunctionRef<void(int64_t begin, int64_t end, T* sum)> body) {
  parts = std::min(parts, count);
  const AlignedArray<T> others((parts - 1) * size);
  ParallelTasks(parts, [&](int64_t part) {
    T* sum = part == 0 ? total : others.data() + (part - 1) * size;
    std::fill_n(sum, size, T{0});
    body(count * part / parts, count * (part + 1) / parts, sum);
  });
  for (int64_t start = 0; start < others.size(); start += size) {
    for (int64_t i = 0; i < size; ++i) total[i] += others[start + i];
  }
}

}  // namespace tfcore::simd
