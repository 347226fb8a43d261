// Loops that reduce float32 matrices along one axis, which is never empty.
#pragma once

#include <cstdint>

#include "simd/isa.h"

namespace tfcore::simd {

// The two directions of one reduction. Both overwrite `totals`.
struct Folds {
  // One total for each of `rows` consecutive rows.
  void (*rows)(const void* x, int64_t rows, int64_t length, void* totals);
  // One total for each of the first `columns` columns, in rows that are `stride` elements apart.
  // It reads rows picks[0] ... picks[rows - 1], or the first `rows` if `picks` is null.
  void (*columns)(const void* x, const int64_t* picks, int64_t rows, int64_t stride,
                  int64_t columns, void* totals);
};

// The first position of the extreme among those values that are not NaN, or else 0.
using FindExtreme = int32_t (*)(const float* x, int32_t length);
// Works on each of `rows` consecutive rows. `y` may be `x`.
using Normalize = void (*)(const float* x, int64_t rows, int64_t length, float* y);

struct ReduceLoops {
  Folds sum, sum_of_squares;  // into doubles
  Folds max, min;             // into floats; NaN wins
  FindExtreme arg_max, arg_min;
  Normalize softmax, log_softmax;
};
TFCORE_DECLARE_ISA_TABLE(ReduceLoops, kReduceLoops);

}  // namespace tfcore::simd
