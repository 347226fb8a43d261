#include "ops/common/scatter.h"

#include "core/copy.h"
#include "core/dispatch.h"
#include "ops/common/elements.h"
#include "ops/common/gather.h"

namespace tfcore {
namespace {

template <typename T>
using Computed = std::conditional_t<kHalfTypes.Has(kDTypeOf<T>), float, T>;

template <typename T, typename Combine>
void CombineRow(T* row, const T* updates, int64_t step, int64_t count, Combine combine) {
  for (int64_t i = 0; i < count; ++i) {
    row[i] = static_cast<T>(
        combine(static_cast<Computed<T>>(row[i]), static_cast<Computed<T>>(updates[i * step])));
  }
}

template <typename T>
void UpdateRow(ScatterMode mode, void* row, const void* updates, int64_t step, int64_t count) {
  using C = Computed<T>;
  const auto apply = [&](auto combine) {
    CombineRow(static_cast<T*>(row), static_cast<const T*>(updates), step, count, combine);
  };
  if (mode == ScatterMode::kAdd) return apply([](C a, C b) { return a + b; });
  if (mode == ScatterMode::kSub) return apply([](C a, C b) { return a - b; });
  if constexpr (!std::is_same_v<T, bool>) {
    if (mode == ScatterMode::kMul) return apply([](C a, C b) { return a * b; });
    if (mode == ScatterMode::kDiv) {
      return apply([](C a, C b) -> C {
        if constexpr (kSignedTypes.Has(kDTypeOf<T>)) {
          if (b == -1) return static_cast<C>(-a);  // the smallest value over -1 would trap
        }
        return static_cast<C>(a / b);
      });
    }
  }
  if constexpr (kRealTypes.Has(kDTypeOf<T>)) {
    if (mode == ScatterMode::kMin) return apply([](C a, C b) { return b < a ? b : a; });
    if (mode == ScatterMode::kMax) return apply([](C a, C b) { return a < b ? b : a; });
  }
  FailUnsupportedType(kDTypeOf<T>, kRealTypes);
}

void AssignRows(Tensor& target, std::span<const int64_t> rows, int64_t row_size,
                const Tensor& updates) {
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    if (rows[i] < 0) continue;
    if (updates.rank() == 0) {
      FillElements(target.dtype(), updates.data(), ElementAt(target, rows[i] * row_size), row_size);
    } else {
      CopyElements(updates, i * row_size, target, rows[i] * row_size, row_size);
    }
  }
}

Shape AsTuples(const Shape& indices) {
  return indices.rank() == 1 ? Shape{indices[0], 1} : indices;
}

}  // namespace

void ScatterRows(ScatterMode mode, Tensor& target, std::span<const int64_t> rows, int64_t row_size,
                 const Tensor& updates) {
  if (row_size == 0 || rows.empty()) return;
  if (mode == ScatterMode::kAssign) return AssignRows(target, rows, row_size, updates);
  if (mode == ScatterMode::kDiv && kIntegerTypes.Has(updates.dtype())) {
    Dispatch<kIntegerTypes>(updates.dtype(), [&]<typename T>() {
      for (const T divisor : updates.span<T>()) TFC_REQUIRE(divisor != 0, "updates holds a zero");
    });
  }
  const auto update_row = Dispatch<kNumberTypes | DType::kBool>(
      target.dtype(), []<typename T>() { return &UpdateRow<T>; });
  const int64_t step = updates.rank() == 0 ? 0 : 1;
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    if (rows[i] < 0) continue;
    update_row(mode, ElementAt(target, rows[i] * row_size), ElementAt(updates, i * row_size * step),
               step, row_size);
  }
}

void CheckScatterNd(const Shape& target, const Shape& indices, const Shape& updates) {
  WithRankAtLeast(target, 1, "the tensor to scatter into");
  WithRankAtLeast(updates, 1, "updates");
  const Shape tuples = AsTuples(WithRankAtLeast(indices, 1, "indices"));
  const int64_t depth = tuples.dim(-1);
  if (!target.has_rank() || depth == kUnknownDim) return;
  TFC_REQUIRE(depth <= target.rank(), "each index has ", depth,
              " coordinates, but the tensor to scatter into has shape ", target);
  const Shape expected = tuples.Slice(0, -1).Append(target.Slice(static_cast<int>(depth)));
  TFC_REQUIRE(updates.IsCompatibleWith(expected), "updates must have shape ", expected,
              " to go with indices of shape ", indices, " into shape ", target, ", not ", updates);
}

void ScatterNd(ScatterMode mode, Tensor& target, const Tensor& indices, const Tensor& updates,
               bool ignore_bad) {
  CheckScatterNd(target.shape(), indices.shape(), updates.shape());
  if (indices.size() == 0 && updates.size() == 0) return;
  TFC_REQUIRE(target.size() > 0, "cannot scatter into the empty shape ", target.shape());
  const Shape tuples = AsTuples(indices.shape());
  const int depth = static_cast<int>(tuples.dim(-1));
  const int64_t count = tuples.num_elements(0, tuples.rank() - 1);
  ScatterRows(mode, target, FlattenIndices(target.shape(), indices, count, depth, ignore_bad),
              target.shape().num_elements(depth, target.rank()), updates);
}

}  // namespace tfcore
