#pragma once

#include "core/kernel.h"

namespace tfcore::sparse {

// A tensor given as the coordinates of some elements, their values, and its dense shape.
struct SparseTensor {
  // From three inputs, `stride` apart, whose shapes the op's shape function has checked.
  static SparseTensor FromInputs(const KernelContext& ctx, int first, int stride = 1);
  void SetOutputs(KernelContext& ctx, int first, int stride = 1) const;

  int64_t size() const { return indices.shape()[0]; }
  int rank() const { return shape.rank(); }
  std::span<const int64_t> index(int64_t entry) const {
    return {indices.data<int64_t>() + entry * rank(), static_cast<size_t>(rank())};
  }

  // Throws unless the entries are in row-major order, with none repeated.
  void CheckOrder() const;
  // The row-major position of each entry in the dense tensor. Throws if one is outside it.
  std::vector<int64_t> Positions() const;
  // The given entries, in that order.
  SparseTensor Select(std::span<const int64_t> entries) const;
  // In row-major order; entries with equal coordinates keep theirs.
  SparseTensor Sorted() const;

  Tensor indices;  // int64[size, rank]
  Tensor values;   // [size]
  Shape shape;
};

// Negative, zero or positive, by row-major order.
int CompareIndices(std::span<const int64_t> a, std::span<const int64_t> b);

// The numbers [0, count), stably sorted.
std::vector<int64_t> SortedOrder(int64_t count, FunctionRef<bool(int64_t a, int64_t b)> less);

}  // namespace tfcore::sparse
