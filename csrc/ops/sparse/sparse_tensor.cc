#include "ops/sparse/sparse_tensor.h"

#include <algorithm>
#include <numeric>

#include "core/convert.h"
#include "ops/common/gather.h"

namespace tfcore::sparse {

SparseTensor SparseTensor::FromInputs(const KernelContext& ctx, int first, int stride) {
  return {Convert(ctx.input(first), DType::kInt64), ctx.input(first + stride),
          ctx.input(first + 2 * stride).ToShape("the dense shape")};
}

void SparseTensor::SetOutputs(KernelContext& ctx, int first, int stride) const {
  ctx.set_output(first, indices);
  ctx.set_output(first + stride, values);
  ctx.set_output(first + 2 * stride, Tensor::FromInts(DType::kInt64, shape.dims()));
}

void SparseTensor::CheckOrder() const {
  for (int64_t i = 1; i < size(); ++i) {
    const int order = CompareIndices(index(i - 1), index(i));
    TFC_REQUIRE(order < 0, "indices[", i, "] = [", StrJoin(index(i)), "] is ",
                order == 0 ? "repeated" : "out of order; SparseReorder sorts a sparse tensor");
  }
}

std::vector<int64_t> SparseTensor::Positions() const {
  shape.num_elements();  // throws if positions could overflow
  return FlattenIndices(shape, indices, size(), rank());
}

SparseTensor SparseTensor::Select(std::span<const int64_t> entries) const {
  return {Take(indices, 0, entries), Take(values, 0, entries), shape};
}

SparseTensor SparseTensor::Sorted() const {
  return Select(SortedOrder(
      size(), [&](int64_t a, int64_t b) { return CompareIndices(index(a), index(b)) < 0; }));
}

int CompareIndices(std::span<const int64_t> a, std::span<const int64_t> b) {
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] != b[axis]) return a[axis] < b[axis] ? -1 : 1;
  }
  return 0;
}

std::vector<int64_t> SortedOrder(int64_t count, FunctionRef<bool(int64_t a, int64_t b)> less) {
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (!std::is_sorted(order.begin(), order.end(), less)) {
    std::stable_sort(order.begin(), order.end(), less);
  }
  return order;
}

}  // namespace tfcore::sparse
