#include "base/thread_pool.h"
#include "core/convert.h"
#include "ops/nn/pooling.h"
#include "simd/pool.h"

namespace tfcore {
namespace {

template <typename T>
void PoolWith(KernelContext& ctx, const Pooling& pooling,
              void (*pool)(const simd::PoolRun&, const T*, T*)) {
  const WindowGrid& grid = pooling.grid();
  const Tensor input = pooling.ToChannelsLast(Convert(ctx.input(0), kDTypeOf<T>));
  Tensor output(kDTypeOf<T>, pooling.pooled_shape());
  ParallelFor(grid.rows(), grid.RowCost() / 4, [&](int64_t begin, int64_t end) {
    pooling.ForEachRun(begin, end, [&](const simd::PoolRun& run, int64_t from, int64_t to) {
      pool(run, input.data<T>() + from, output.data<T>() + to);
    });
  });
  pooling.SetResult(ctx, output);
}

// Compares in a floating-point type that holds every value exactly, if there is one.
void MaxPool(KernelContext& ctx) {
  const Pooling pooling(ctx);
  if (pooling.FinishIfEmpty(ctx)) return;
  const simd::PoolKernels& table = TFCORE_ISA_TABLE(kPoolKernels);
  const DType dtype = ctx.output_type(0);
  if (dtype == DType::kFloat32 || SizeOf(dtype) < 4)
    return PoolWith(ctx, pooling, table.float32.max);
  if (dtype == DType::kFloat64 || SizeOf(dtype) < 8)
    return PoolWith(ctx, pooling, table.float64.max);
  const Tensor input = pooling.ToChannelsLast(ctx.input(0));
  pooling.SetResult(ctx, TakeFlat(input, pooling.Argmax(input)));
}

// The padding does not count towards an average.
void AvgPool(KernelContext& ctx) {
  const Pooling pooling(ctx);
  if (pooling.FinishIfEmpty(ctx)) return;
  const simd::PoolKernels& table = TFCORE_ISA_TABLE(kPoolKernels);
  // A window is summed along its rows and then across them. Neither sum may be long in float32.
  constexpr int64_t kMaxTerms = 128;
  const WindowGrid& grid = pooling.grid();
  const bool is_large = std::max(grid.width.size, grid.height.size * grid.depth.size) > kMaxTerms;
  if (is_large || ctx.output_type(0) == DType::kFloat64)
    return PoolWith(ctx, pooling, table.float64.average);
  PoolWith(ctx, pooling, table.float32.average);
}

void MaxPoolWithArgmax(KernelContext& ctx) {
  const Pooling pooling(ctx);
  if (pooling.FinishIfEmpty(ctx)) return;
  const Tensor& input = ctx.input(0);
  const int64_t range =
      input.size() / (ctx.attrs().GetBool("include_batch_in_index") ? 1 : input.dim(0));
  TFC_REQUIRE(ctx.output_type(1) == DType::kInt64 || range <= INT32_MAX,
              "indices of int32 cannot cover ", range, " elements");
  Tensor indices = pooling.Argmax(input);
  ctx.set_output(0, TakeFlat(input, indices));
  const int64_t count = indices.size() / input.dim(0);
  for (int64_t image = 1; image < input.size() / range; ++image) {
    for (int64_t& index : indices.span<int64_t>().subspan(image * count, count))
      index -= image * range;
  }
  ctx.set_output(1, Convert(indices, ctx.output_type(1)));
}

}  // namespace

TFC_KERNELS(nn, pool) {
  TFC_KERNEL(MaxPool, MaxPool).Types("T", kRealTypes | DType::kQInt8);
  TFC_KERNEL(MaxPoolV2, MaxPool).Types("T", kRealTypes | DType::kQInt8);
  TFC_KERNEL(MaxPool3D, MaxPool).Types("T", kRealTypes);
  TFC_KERNEL(MaxPoolWithArgmax, MaxPoolWithArgmax).Types("T", kRealTypes);
  TFC_KERNEL(AvgPool, AvgPool).Types("T", kFloatTypes | kHalfTypes);
  TFC_KERNEL(AvgPool3D, AvgPool).Types("T", kFloatTypes | kHalfTypes);
}

}  // namespace tfcore
