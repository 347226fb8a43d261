// Moving elements of any dtype, strings and objects included. Counts and strides are in elements.
// The destination holds live elements (as a new Tensor does), and does not overlap the source.
#pragma once

#include "core/tensor.h"

namespace tfcore {

void CopyElements(DType dtype, const void* from, void* to, int64_t count);
void CopyElements(const Tensor& from, int64_t from_index, Tensor& to, int64_t to_index,
                  int64_t count);
// Sets `count` elements to the one at `value`.
void FillElements(DType dtype, const void* value, void* to, int64_t count);

// Copies a box of `extent` between two strided layouts. A source stride may be zero or negative, so
// this transposes, slices, reverses, broadcasts, tiles and concatenates. It merges adjacent axes,
// blocks transpositions for the cache, and uses the thread pool.
void CopyStrided(DType dtype, std::span<const int64_t> extent, const void* from,
                 std::span<const int64_t> from_strides, void* to,
                 std::span<const int64_t> to_strides);

// The strides of a dense, row-major array.
Shape StridesOf(const Shape& shape);

// Axis i of the result is axis permutation[i] of the input. Shares the buffer where it can.
Tensor Transpose(const Tensor& input, std::span<const int64_t> permutation);
Tensor Transpose(const Tensor& input, std::initializer_list<int64_t> permutation);
Tensor BroadcastTo(const Tensor& input, const Shape& shape);

}  // namespace tfcore
