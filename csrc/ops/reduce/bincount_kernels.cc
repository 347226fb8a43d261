// Counting values into bins. Counts and weights add up in 64 bits.
#include <algorithm>
#include <cmath>

#include "core/convert.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

using RowOf = FunctionRef<int64_t(int64_t entry)>;

template <typename T>
Tensor CountAs(const Shape& shape, std::span<const int64_t> values, const Tensor& weights,
               bool binary, RowOf row_of) {
  const int64_t bins = shape.dim(-1);
  Tensor counts = Tensor::Zeros(kDTypeOf<T>, shape);
  const Tensor wide = Convert(weights, kDTypeOf<T>);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    TFC_REQUIRE(values[i] >= 0, "cannot count the negative value ", values[i], " at position ", i);
    if (values[i] >= bins) continue;
    T& count = counts.data<T>()[row_of(i) * bins + values[i]];
    count = binary ? 1 : count + (wide.size() > 0 ? wide.data<T>()[i] : 1);
  }
  return counts;
}

// Counts each of `values` into its row of the output. Entries are visited in order, and the weights
// are the last input.
void Count(KernelContext& ctx, const Shape& shape, const Tensor& values, RowOf row_of) {
  const Tensor& weights = ctx.input(ctx.num_inputs() - 1);
  TFC_REQUIRE(weights.size() == 0 || weights.size() == values.size(), "weights of shape ",
              weights.shape(), " are neither empty nor one for each value of shape ",
              values.shape());
  const bool binary = ctx.attrs().Has("binary_output") && ctx.attrs().GetBool("binary_output");
  const auto count = kIndexTypes.Has(weights.dtype()) ? CountAs<int64_t> : CountAs<double>;
  const Tensor counts = count(shape, values.ToInts(), weights, binary, row_of);
  ctx.set_output(0, Convert(counts, weights.dtype()));
}

void Bincount(KernelContext& ctx) {
  Count(ctx, ctx.InferShapes()[0], ctx.input(0), [](int64_t) { return int64_t{0}; });
}

void DenseBincount(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Tensor &values = ctx.input(0), &weights = ctx.input(2);
  TFC_REQUIRE(weights.size() == 0 || weights.shape() == values.shape(), "weights of shape ",
              weights.shape(), " must be empty or have the input's shape, ", values.shape());
  Count(ctx, shape, values, [&](int64_t i) { return shape.rank() == 2 ? i / values.dim(1) : 0; });
}

void SparseBincount(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Shape dense_shape = ctx.input(2).ToShape("dense_shape");
  const int rank = dense_shape.rank();
  const auto indices = ctx.input(0).span<int64_t>();
  for (size_t i = 0; i < indices.size(); ++i) {
    TFC_REQUIRE(indices[i] >= 0 && indices[i] < dense_shape[int64_t(i) % rank], "index ", i / rank,
                " is outside the dense shape ", dense_shape);
  }
  Count(ctx, shape, ctx.input(1), [&](int64_t i) { return rank > 1 ? indices[i * rank] : 0; });
}

void RaggedBincount(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const auto splits = ctx.input(0).span<int64_t>();
  const Tensor& values = ctx.input(1);
  TFC_REQUIRE(splits.front() == 0 && splits.back() == values.size() &&
                  std::is_sorted(splits.begin(), splits.end()),
              "splits must ascend from 0 to the number of values, ", values.size());
  int64_t row = 0;
  Count(ctx, shape, values, [&](int64_t i) {
    while (splits[row + 1] <= i) ++row;
    return row;
  });
}

// Values outside the range go to the first or last bin.
void HistogramFixedWidth(KernelContext& ctx) {
  Tensor counts = Tensor::Zeros(DType::kInt64, ctx.InferShapes()[0]);
  const Tensor values = Convert(ctx.input(0), DType::kFloat64);
  const Tensor range = Convert(ctx.input(1), DType::kFloat64);
  const double low = range.data<double>()[0], high = range.data<double>()[1];
  const auto bins = static_cast<double>(counts.size());
  const double width = (high - low) / bins;
  TFC_REQUIRE(width > 0 && std::isfinite(width),
              "value_range must be finite and ascending, but is [", low, ", ", high, "]");
  for (const double value : values.span<double>()) {
    TFC_REQUIRE(!std::isnan(value), "the values must not include NaN");
    ++counts
          .data<int64_t>()[static_cast<int64_t>(std::clamp((value - low) / width, 0.0, bins - 1))];
  }
  ctx.set_output(0, Convert(counts, ctx.output_type(0)));
}

}  // namespace

TFC_KERNELS(reduce, bincount) {
  constexpr TypeSet kTypes = kFloatTypes | kIndexTypes;
  TFC_KERNEL(Bincount, Bincount).Types("T", kTypes);
  TFC_KERNEL(DenseBincount, DenseBincount).Types("T", kTypes);
  TFC_KERNEL(SparseBincount, SparseBincount).Types("T", kTypes);
  TFC_KERNEL(RaggedBincount, RaggedBincount).Types("T", kTypes);
  TFC_KERNEL(HistogramFixedWidth, HistogramFixedWidth).Types("T", kTypes);
}

}  // namespace tfcore
