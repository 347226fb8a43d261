// The arithmetic of reductions, for those that walk axes and those that walk segments.
#pragma once

#include "core/dtype.h"
#include "simd/reduce.h"

namespace tfcore {

enum class Reduction : uint8_t {
  kSum,
  kMean,
  kSumOverSqrtN,
  kProd,
  kMax,  // of bools, any
  kMin,  // of bools, all
  kNorm,
  kHalfSumOfSquares,
};

// Elements are folded into totals, which have room to spare: float32 adds up in float64, int32 in
// int64, and int64 in 128 bits. Totals can be folded further, and are finished into results.
struct Reducer {
  // The most totals that Fold makes at once, and a buffer for them.
  static constexpr int64_t kMaxColumns = 1024;
  struct alignas(64) Totals {
    char bytes[kMaxColumns * 16];
  };

  // Throws if the reduction makes no sense for the dtype.
  static Reducer For(Reduction reduction, DType dtype);

  // The reducer whose elements are this one's totals.
  Reducer OfTotals() const;
  // As simd::Folds::columns, but fast for narrow matrices too, and pairwise over many rows.
  void Fold(const char* x, const int64_t* picks, int64_t rows, int64_t stride, int64_t columns,
            char* totals) const;

  DType dtype;  // of elements and results; may be wider than the one asked for
  int64_t element_bytes;
  int64_t total_bytes;
  double cost;  // CPU cycles an element
  simd::Folds fold_elements;
  simd::Folds fold_totals;
  // Each of the `size` totals stands for `count` elements.
  void (*finish)(const void* totals, int64_t size, int64_t count, void* results);
};

}  // namespace tfcore
