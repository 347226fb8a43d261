#include <algorithm>
#include <bit>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"
#include "core/dispatch.h"
#include "core/kernel.h"
#include "ops/common/concat.h"
#include "ops/common/elements.h"
#include "ops/common/gather.h"

namespace tfcore {
namespace {

Tensor IsNonzero(const Tensor& input) {
  if (!kComplexTypes.Has(input.dtype())) return Convert(input, DType::kBool);
  Tensor mask(DType::kBool, input.shape());
  Dispatch<kComplexTypes>(input.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < input.size(); ++i) mask.data<bool>()[i] = input.data<T>()[i] != T{};
  });
  return mask;
}

void Where(KernelContext& ctx) {
  const Tensor mask = IsNonzero(ctx.input(0));
  const std::span<const bool> flags = mask.span<bool>();
  const int rank = mask.rank();
  int64_t* out =
      ctx.Allocate(0, {std::count(flags.begin(), flags.end(), true), rank}).data<int64_t>();
  Shape position = Shape::OfRank(rank, 0);
  for (const bool flag : flags) {
    if (flag) out = std::copy(position.begin(), position.end(), out);
    for (int axis = rank - 1; axis >= 0 && ++position[axis] == mask.shape()[axis]; --axis) {
      position[axis] = 0;
    }
  }
}

// Rows numbered by value, in the order of first appearance. NaN equals nothing, and -0 equals 0.
struct Numbering {
  std::vector<int64_t> ids;     // of each row
  std::vector<int64_t> firsts;  // the first row with each id
};

uint64_t HashOf(int64_t value) { return static_cast<uint64_t>(value); }
uint64_t HashOf(double value) { return value == 0 ? 0 : std::bit_cast<uint64_t>(value); }
uint64_t HashOf(const TString& value) { return std::hash<std::string_view>()(value.view()); }

template <typename T>
Numbering NumberRowsOf(const T* values, int64_t count, int64_t width) {
  Numbering result{std::vector<int64_t>(count), {}};
  // Open addressing, at most half full, indexed by the top bits of a multiplicative hash.
  const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(count))) + 1;
  std::vector<int64_t> table(size_t{1} << bits, -1);
  for (int64_t row = 0; row < count; ++row) {
    const T* key = values + row * width;
    const auto equals = [&](int64_t other) {
      for (int64_t i = 0; i < width; ++i) {
        if (!(key[i] == values[other * width + i])) return false;
      }
      return true;
    };
    uint64_t hash = 0;
    for (int64_t i = 0; i < width; ++i) {
      hash = (std::rotl(hash, 29) ^ HashOf(key[i])) * 0x9e3779b97f4a7c15U;
    }
    size_t slot = hash >> (64 - bits);
    while (table[slot] >= 0 && !equals(table[slot])) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] >= 0) {
      result.ids[row] = result.ids[table[slot]];
      continue;
    }
    if (equals(row)) table[slot] = row;  // rows with a NaN would only lengthen the searches
    result.ids[row] = std::ssize(result.firsts);
    result.firsts.push_back(row);
  }
  return result;
}

Numbering NumberRows(const Tensor& rows) {
  const int64_t count = rows.dim(0);
  const int64_t width = count == 0 ? 0 : rows.size() / count;
  if (rows.dtype() == DType::kString) return NumberRowsOf(rows.data<TString>(), count, width);
  if ((kFloatTypes | kHalfTypes).Has(rows.dtype())) {
    return NumberRowsOf(Convert(rows, DType::kFloat64).data<double>(), count, width);
  }
  return NumberRowsOf(Convert(rows, DType::kInt64).data<int64_t>(), count, width);
}

void Unique(KernelContext& ctx) {
  ctx.InferShapes();
  const Tensor& x = ctx.input(0);
  const bool has_axis = ctx.num_inputs() == 2 && ctx.input(1).size() == 1;
  const int axis = has_axis ? NormalizeAxis(IntAt(ctx.input(1), 0), x.rank()) : 0;
  Shape axis_first{axis};
  for (int i = 0; i < x.rank(); ++i) {
    if (i != axis) axis_first.Append(i);
  }
  const Numbering numbering = NumberRows(Transpose(x, axis_first.dims()));
  ctx.set_output(0, Take(x, axis, numbering.firsts));
  ctx.set_output(1, Tensor::FromInts(ctx.output_type(1), numbering.ids));
  if (ctx.num_outputs() == 2) return;
  std::vector<int64_t> counts(numbering.firsts.size());
  for (const int64_t id : numbering.ids) ++counts[id];
  ctx.set_output(2, Tensor::FromInts(ctx.output_type(2), counts));
}

void ListDiff(KernelContext& ctx) {
  ctx.InferShapes();
  const Tensor& x = ctx.input(0);
  const int64_t y_size = ctx.input(1).size();
  const Tensor both[] = {ctx.input(1), x};
  const Numbering numbering = NumberRows(ConcatTensors(both));
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (numbering.firsts[numbering.ids[y_size + i]] >= y_size) kept.push_back(i);
  }
  ctx.set_output(0, Take(x, 0, kept));
  ctx.set_output(1, Tensor::FromInts(ctx.output_type(1), kept));
}

constexpr TypeSet kSearchedTypes = kFloatTypes | DType::kInt64 | DType::kUInt64;
constexpr TypeSet kWidenedTypes = kIntegerTypes - kSearchedTypes;

void SearchSorted(KernelContext& ctx, bool upper) {
  Tensor result(DType::kInt64, ctx.InferShapes()[0]);
  const int64_t length = ctx.input(0).dim(1);
  const int64_t width = result.dim(1);
  Dispatch<kSearchedTypes>(ctx.input(0).dtype(), [&]<typename T>() {
    ParallelFor(result.size(), 50, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const T* row = ctx.input(0).data<T>() + i / width * length;
        const T value = ctx.input(1).data<T>()[i];
        const auto comes_before = [&](T item) { return upper ? !(value < item) : item < value; };
        result.data<int64_t>()[i] = std::partition_point(row, row + length, comes_before) - row;
      }
    });
  });
  ctx.set_output(0, Tensor::FromInts(ctx.output_type(0), result.span<int64_t>(), result.shape()));
}

void UpperBound(KernelContext& ctx) { SearchSorted(ctx, true); }
void LowerBound(KernelContext& ctx) { SearchSorted(ctx, false); }

constexpr TypeSet kHashedTypes = kRealTypes | DType::kBool | DType::kString;

}  // namespace

TFC_KERNELS(array, search) {
  TFC_KERNEL(Where, Where);
  TFC_KERNEL(Unique, Unique).Types("T", kHashedTypes);
  TFC_KERNEL(UniqueV2, Unique).Types("T", kHashedTypes);
  TFC_KERNEL(UniqueWithCounts, Unique).Types("T", kHashedTypes);
  TFC_KERNEL(UniqueWithCountsV2, Unique).Types("T", kHashedTypes);
  TFC_KERNEL(ListDiff, ListDiff).Types("T", kHashedTypes);
  TFC_KERNEL(UpperBound, UpperBound)
      .Types("T", kSearchedTypes)
      .Widen("T", kWidenedTypes, DType::kInt64)
      .ViaFloat32("T");
  TFC_KERNEL(LowerBound, LowerBound)
      .Types("T", kSearchedTypes)
      .Widen("T", kWidenedTypes, DType::kInt64)
      .ViaFloat32("T");
}

}  // namespace tfcore
