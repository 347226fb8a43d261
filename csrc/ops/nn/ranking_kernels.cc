#include <algorithm>

#include "base/allocator.h"
#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"
#include "core/dispatch.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

// An element as an integer of the same order, so that one sort serves every dtype.
struct Entry {
  // The largest comes first, and among equals the earliest.
  bool operator<(const Entry& other) const {
    return key != other.key ? key > other.key : index < other.index;
  }

  int64_t key;
  int64_t index;
};

// NaN is above every number, and the two zeros are equal.
template <typename T>
int64_t OrderKey(T value) {
  if constexpr (std::is_same_v<T, uint64_t>) {
    return static_cast<int64_t>(value) ^ INT64_MIN;
  } else if constexpr (std::is_integral_v<T>) {
    return value;
  } else if constexpr (!std::is_floating_point_v<T>) {
    return OrderKey(static_cast<float>(value));
  } else {
    const auto bits = std::bit_cast<int64_t>(double{value});
    return std::isnan(value) ? INT64_MAX : bits < 0 ? INT64_MIN - bits : bits;
  }
}

// Calls visit(row, its entries) for each row of a non-empty input.
void ForEachRow(const Tensor& input, FunctionRef<void(int64_t, std::span<Entry>)> visit) {
  const int64_t length = input.dim(-1);
  ParallelFor(input.size() / length, 20 * static_cast<double>(length),
              [&](int64_t begin, int64_t end) {
                const AlignedArray<Entry> entries(length);
                for (int64_t row = begin; row < end; ++row) {
                  Dispatch<kRealTypes>(input.dtype(), [&]<typename T>() {
                    const T* values = input.data<T>() + row * length;
                    for (int64_t i = 0; i < length; ++i) entries[i] = {OrderKey(values[i]), i};
                  });
                  visit(row, {entries.data(), static_cast<size_t>(length)});
                }
              });
}

// The result is in order whether or not `sorted` asks for it.
void TopK(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  Tensor& values = ctx.Allocate(0, ctx.InferShapes()[0]);
  const int64_t length = input.dim(-1), k = values.dim(-1);
  const DType index_type = ctx.output_type(1);
  TFC_REQUIRE(values.size() == 0 || (length - 1) >> (8 * SizeOf(index_type) - 1) == 0,
              "indices of ", index_type, " cannot cover an axis of ", length, " elements");
  Tensor indices(DType::kInt64, values.shape());
  if (values.size() > 0) {
    ForEachRow(input, [&](int64_t row, std::span<Entry> entries) {
      const auto cut = entries.begin() + k;
      if (k < length / 32) {
        std::partial_sort(entries.begin(), cut, entries.end());
      } else {
        std::nth_element(entries.begin(), cut, entries.end());
        std::sort(entries.begin(), cut);
      }
      for (int64_t i = 0; i < k; ++i) {
        indices.data<int64_t>()[row * k + i] = entries[i].index;
        CopyElements(input, row * length + entries[i].index, values, row * k + i, 1);
      }
    });
  }
  ctx.set_output(1, Convert(indices, index_type));
}

void NthElement(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  Tensor& values = ctx.Allocate(0, ctx.InferShapes()[0]);
  if (values.size() == 0) return;
  const int64_t length = input.dim(-1), n = ctx.input(1).ToInt();
  const int64_t rank = ctx.attrs().GetBool("reverse") ? n : length - 1 - n;
  ForEachRow(input, [&](int64_t row, std::span<Entry> entries) {
    std::nth_element(entries.begin(), entries.begin() + rank, entries.end());
    CopyElements(input, row * length + entries[rank].index, values, row, 1);
  });
}

// A tie counts for the target. An unknown target, or a row that is not all finite, is a miss.
void InTopK(KernelContext& ctx) {
  bool* hits = ctx.Allocate(0, ctx.InferShapes()[0]).data<bool>();
  const int64_t k = ctx.num_inputs() > 2 ? ctx.input(2).ToInt() : ctx.attrs().GetInt("k");
  const int64_t classes = ctx.input(0).dim(1);
  const float* row = ctx.input(0).data<float>();
  for (const int64_t target : ctx.input(1).ToInts()) {
    bool valid = target >= 0 && target < classes;
    int64_t better = 0;
    for (int64_t i = 0; i < classes && valid; ++i) {
      valid = std::isfinite(row[i]);
      better += row[i] > row[target];
    }
    *hits++ = valid && better < k;
    row += classes;
  }
}

}  // namespace

TFC_KERNELS(nn, ranking) {
  TFC_KERNEL(TopK, TopK).Types("T", kRealTypes);
  TFC_KERNEL(TopKV2, TopK).Types("T", kRealTypes);
  TFC_KERNEL(NthElement, NthElement).Types("T", kRealTypes);
  TFC_KERNEL(InTopK, InTopK).Types("T", kIndexTypes);
  TFC_KERNEL(InTopKV2, InTopK).Types("T", kIndexTypes);
}

}  // namespace tfcore
