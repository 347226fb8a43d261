#include "ops/common/gather.h"

#include <cstring>

#include "base/thread_pool.h"
#include "core/copy.h"
#include "ops/common/elements.h"

namespace tfcore {
namespace {

template <int64_t kBytes>
void CopyShortRows(const char* from, std::span<const int64_t> rows, char* to) {
  for (const int64_t row : rows) {
    std::memcpy(to, from + row * kBytes, kBytes);
    to += kBytes;
  }
}

void CopyRows(DType dtype, int64_t row_size, const char* from, std::span<const int64_t> rows,
              char* to) {
  const int64_t bytes = row_size * static_cast<int64_t>(SizeOf(dtype));
  const bool plain = kPlainTypes.Has(dtype);
  if (plain && bytes == 1) return CopyShortRows<1>(from, rows, to);
  if (plain && bytes == 4) return CopyShortRows<4>(from, rows, to);
  if (plain && bytes == 8) return CopyShortRows<8>(from, rows, to);
  for (const int64_t row : rows) {
    if (plain) {
      std::memcpy(to, from + row * bytes, bytes);
    } else {
      CopyElements(dtype, from + row * bytes, to, row_size);
    }
    to += bytes;
  }
}

// `indices` has one equal share for each item of the first `batch_dims` axes.
Tensor TakeBatched(const Tensor& input, int axis, int batch_dims, std::span<const int64_t> indices,
                   Shape shape) {
  Tensor result(input.dtype(), std::move(shape));
  if (result.size() == 0) return result;
  const Shape& dims = input.shape();
  const int64_t blocks_per_batch = dims.num_elements(batch_dims, axis);
  const int64_t row_size = dims.num_elements(axis + 1, dims.rank());
  const int64_t share = std::ssize(indices) / dims.num_elements(0, batch_dims);
  const double cost = 2 + static_cast<double>(row_size * SizeOf(input.dtype())) / 8;
  ParallelFor(result.size() / row_size, cost, [&](int64_t row, int64_t end) {
    while (row < end) {
      const int64_t block = row / share;
      const int64_t skipped = row % share;
      const int64_t count = std::min(share - skipped, end - row);
      CopyRows(input.dtype(), row_size,
               static_cast<const char*>(ElementAt(input, block * dims[axis] * row_size)),
               indices.subspan(block / blocks_per_batch * share + skipped, count),
               static_cast<char*>(ElementAt(result, row * row_size)));
      row += count;
    }
  });
  return result;
}

}  // namespace

Tensor Take(const Tensor& input, int axis, std::span<const int64_t> indices) {
  Shape shape = input.shape();
  shape[axis] = std::ssize(indices);
  return TakeBatched(input, axis, 0, indices, std::move(shape));
}

Shape GatherShape(const Shape& params, const Shape& indices, int64_t axis, int64_t batch_dims) {
  if (!params.has_rank()) return Shape::Unknown();
  TFC_REQUIRE(params.rank() >= 1, "params must have at least one axis");
  const int along = NormalizeAxis(axis, params.rank());
  if (!indices.has_rank()) return Shape::Unknown();
  TFC_REQUIRE(batch_dims >= -indices.rank() && batch_dims <= indices.rank(), "batch_dims is ",
              batch_dims, ", but indices has shape ", indices);
  const int batch = static_cast<int>(batch_dims < 0 ? batch_dims + indices.rank() : batch_dims);
  TFC_REQUIRE(batch <= along, "batch_dims (", batch, ") must not exceed axis (", along, ")");
  Shape shape = params.Slice(0, along);
  for (int i = 0; i < batch; ++i) {
    shape[i] = MergeDims(params[i], indices[i], "the batch dimensions of params and indices");
  }
  return shape.Append(indices.Slice(batch)).Append(params.Slice(along + 1));
}

Tensor Gather(const Tensor& params, const Tensor& indices, int64_t axis, int64_t batch_dims) {
  Shape shape = GatherShape(params.shape(), indices.shape(), axis, batch_dims);
  if (shape.num_elements() == 0) return {params.dtype(), std::move(shape)};
  const int along = NormalizeAxis(axis, params.rank());
  const int batch = static_cast<int>(batch_dims < 0 ? batch_dims + indices.rank() : batch_dims);
  const int64_t limit = params.shape()[along];
  const std::vector<int64_t> rows = indices.ToInts();
  for (size_t i = 0; i < rows.size(); ++i) {
    TFC_REQUIRE(rows[i] >= 0 && rows[i] < limit, "indices[", i, "] = ", rows[i], " is not in [0, ",
                limit, ")");
  }
  return TakeBatched(params, along, batch, rows, std::move(shape));
}

bool IgnoresBadIndices(const AttrMap& attrs) {
  const AttrValue* value = attrs.Find("bad_indices_policy");
  if (!value) return false;
  const std::string& policy = value->as_string();
  TFC_REQUIRE(policy.empty() || policy == "DEFAULT" || policy == "ERROR" || policy == "IGNORE",
              "bad_indices_policy must be DEFAULT, ERROR or IGNORE, not '", policy, "'");
  return policy == "IGNORE";
}

std::vector<int64_t> FlattenIndices(const Shape& shape, const Tensor& indices, int64_t count,
                                    int depth, bool ignore_bad) {
  const std::vector<int64_t> coordinates = indices.ToInts();
  std::vector<int64_t> rows(count);
  for (int64_t i = 0; i < count; ++i) {
    const std::span<const int64_t> tuple(coordinates.data() + i * depth, depth);
    int64_t row = 0;
    bool inside = true;
    for (int axis = 0; axis < depth; ++axis) {
      inside = inside && tuple[axis] >= 0 && tuple[axis] < shape[axis];
      row = row * shape[axis] + tuple[axis];
    }
    TFC_REQUIRE(inside || ignore_bad, "indices[", i, "] = [", StrJoin(tuple),
                "] is out of bounds for shape ", shape);
    rows[i] = inside ? row : -1;
  }
  return rows;
}

Shape GatherNdShape(const Shape& params, const Shape& indices) {
  WithRankAtLeast(params, 1, "params");
  const int64_t depth = WithRankAtLeast(indices, 1, "indices").dim(-1);
  if (!params.has_rank() || depth == kUnknownDim) return Shape::Unknown();
  TFC_REQUIRE(depth <= params.rank(), "each index has ", depth,
              " coordinates, but params has shape ", params);
  return indices.Slice(0, -1).Append(params.Slice(static_cast<int>(depth)));
}

Tensor GatherNd(const Tensor& params, const Tensor& indices, bool ignore_bad) {
  const Shape shape = GatherNdShape(params.shape(), indices.shape());
  const int64_t count = indices.shape().num_elements(0, indices.rank() - 1);
  if (count == 0) return {params.dtype(), shape};
  TFC_REQUIRE(params.size() > 0, "cannot gather from the empty shape ", params.shape());
  const int depth = static_cast<int>(indices.dim(-1));
  const int64_t row_size = params.shape().num_elements(depth, params.rank());
  const std::vector<int64_t> rows =
      FlattenIndices(params.shape(), indices, count, depth, ignore_bad);
  if (!ignore_bad) {
    return TakeBatched(params.Reshaped({params.size() / row_size, row_size}), 0, 0, rows, shape);
  }
  Tensor result = Tensor::Zeros(params.dtype(), shape);
  for (int64_t i = 0; i < count; ++i) {
    if (rows[i] >= 0) CopyElements(params, rows[i] * row_size, result, i * row_size, row_size);
  }
  return result;
}

}  // namespace tfcore
