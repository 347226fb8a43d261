// Writing slices by index. The functions check everything before they change anything.
#pragma once

#include "core/tensor.h"

namespace tfcore {

// kAssign takes any dtype, and the others numbers: kMin and kMax real ones only. On bool, kAdd is
// `or` and kSub is `xor`. Integer division truncates, and throws on a zero divisor.
enum class ScatterMode : uint8_t { kAssign, kAdd, kSub, kMul, kDiv, kMin, kMax };

// With `target` cut into rows of `row_size` elements, combines row rows[i] with row i of `updates`,
// in order, or with its one element if it is a scalar. A negative row is skipped. The caller
// answers for the bounds and the sizes.
void ScatterRows(ScatterMode mode, Tensor& target, std::span<const int64_t> rows, int64_t row_size,
                 const Tensor& updates);

// Throws unless `updates` has the shape that ScatterNd needs. The shapes may be partly known.
void CheckScatterNd(const Shape& target, const Shape& indices, const Shape& updates);

// The last axis of `indices` holds coordinates into the leading axes of `target`. A vector of
// indices has one coordinate each. See also IgnoresBadIndices in gather.h.
void ScatterNd(ScatterMode mode, Tensor& target, const Tensor& indices, const Tensor& updates,
               bool ignore_bad = false);

}  // namespace tfcore
