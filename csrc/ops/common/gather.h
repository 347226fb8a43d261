// Selecting slices by index, for any dtype. The shape rules also take partly known shapes.
#pragma once

#include "core/attr.h"

namespace tfcore {

// The slices at `indices` along `axis`. Unchecked: for indices that the caller has worked out.
Tensor Take(const Tensor& input, int axis, std::span<const int64_t> indices);

// GatherV2. `axis` and `batch_dims` may be negative. Throws on an index out of bounds.
Shape GatherShape(const Shape& params, const Shape& indices, int64_t axis, int64_t batch_dims);
Tensor Gather(const Tensor& params, const Tensor& indices, int64_t axis, int64_t batch_dims = 0);

// Whether a node's `bad_indices_policy`, if it has one, lets indices out of bounds pass.
bool IgnoresBadIndices(const AttrMap& attrs);

// Reads `indices` as tuples of `depth` coordinates, `count` of them, into the leading axes of
// `shape`, and gives the row-major number of each. One out of bounds throws, or if ignored is -1.
std::vector<int64_t> FlattenIndices(const Shape& shape, const Tensor& indices, int64_t count,
                                    int depth, bool ignore_bad = false);

// GatherNd. A bad index that is ignored gives zeros.
Shape GatherNdShape(const Shape& params, const Shape& indices);
Tensor GatherNd(const Tensor& params, const Tensor& indices, bool ignore_bad = false);

}  // namespace tfcore
