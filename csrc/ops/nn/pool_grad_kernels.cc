// Windows overlap, so each thread adds up the gradient of whole images.
#include "base/thread_pool.h"
#include "core/convert.h"
#include "ops/common/independent_loop.h"
#include "ops/nn/pooling.h"

namespace tfcore {
namespace {

template <typename T>
Tensor RouteAs(const Tensor& gradient, const Tensor& indices, const Shape& shape) {
  const Tensor values = Convert(gradient, kDTypeOf<T>);
  Tensor result = Tensor::Zeros(kDTypeOf<T>, shape);
  const int64_t count = values.size() / shape[0];
  ParallelFor(shape[0], 3 * static_cast<double>(count), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin * count; i < end * count; ++i) {
      result.data<T>()[indices.data<int64_t>()[i]] += values.data<T>()[i];
    }
  });
  return result;
}

// Adds each element of the gradient at its flat index, which lies within its own image.
Tensor Route(const Tensor& gradient, const Tensor& indices, const Shape& shape) {
  if (kIntegerTypes.Has(gradient.dtype())) return RouteAs<int64_t>(gradient, indices, shape);
  if (gradient.dtype() == DType::kFloat64) return RouteAs<double>(gradient, indices, shape);
  return RouteAs<float>(gradient, indices, shape);
}

template <typename T>
Tensor RouteToMaxima(const Pooling& pooling, const Tensor& pooled_from, const Tensor& gradient,
                     const simd::PoolFunctions<T>& functions) {
  const WindowGrid& grid = pooling.grid();
  const Tensor input = Convert(pooled_from, kDTypeOf<T>), values = Convert(gradient, kDTypeOf<T>);
  Tensor result(kDTypeOf<T>, input.shape());
  const int64_t rows = grid.rows() / grid.batch, image_size = input.size() / grid.batch;
  const auto add = [&](const simd::PoolRun& run, int64_t window, int64_t pixel) {
    functions.add_max_gradient(run, input.data<T>() + window, values.data<T>() + pixel,
                               result.data<T>() + window);
  };
  ParallelFor(grid.batch, grid.RowCost() * static_cast<double>(rows),
              [&](int64_t begin, int64_t end) {
                for (int64_t image = begin; image < end; ++image) {
                  std::fill_n(result.data<T>() + image * image_size, image_size, T{0});
                  pooling.ForEachRun(image * rows, (image + 1) * rows, add);
                }
              });
  return result;
}

void MaxPoolGrad(KernelContext& ctx) {
  const Pooling pooling(ctx);
  if (pooling.FinishIfEmpty(ctx)) return;
  const Tensor input = pooling.ToChannelsLast(ctx.input(0));
  const Tensor gradient = pooling.ToChannelsLast(ctx.input(2));
  const simd::PoolKernels& table = TFCORE_ISA_TABLE(kPoolKernels);
  if (kIntegerTypes.Has(input.dtype())) {
    pooling.SetResult(ctx, Route(gradient, pooling.Argmax(input), input.shape()));
  } else if (input.dtype() == DType::kFloat64) {
    pooling.SetResult(ctx, RouteToMaxima(pooling, input, gradient, table.float64));
  } else {
    pooling.SetResult(ctx, RouteToMaxima(pooling, input, gradient, table.float32));
  }
}

void MaxPoolGradWithArgmax(KernelContext& ctx) {
  const Pooling pooling(ctx);
  if (pooling.FinishIfEmpty(ctx)) return;
  const Shape& shape = ctx.input(0).shape();
  const bool includes_batch = ctx.attrs().GetBool("include_batch_in_index");
  Tensor indices = Convert(ctx.input(2), DType::kInt64).Clone();
  const int64_t image_size = shape.num_elements(1, 4), count = indices.size() / shape[0];
  for (int64_t image = 0; image < shape[0]; ++image) {
    const int64_t first = includes_batch ? image * image_size : 0;
    for (int64_t& index : indices.span<int64_t>().subspan(image * count, count)) {
      TFC_REQUIRE(index >= first && index < first + image_size, "argmax holds ", index,
                  " for image ", image, ", whose indices are in [", first, ", ", first + image_size,
                  ")");
      index += image * image_size - first;
    }
  }
  pooling.SetResult(ctx, Route(ctx.input(1), indices, shape));
}

void MaxPoolGradGrad(KernelContext& ctx) {
  const Pooling pooling(ctx);
  if (pooling.FinishIfEmpty(ctx)) return;
  const Tensor indices = pooling.Argmax(pooling.ToChannelsLast(ctx.input(0)));
  pooling.SetResult(ctx, TakeFlat(pooling.ToChannelsLast(ctx.input(2)), indices));
}

template <typename T>
Tensor Spread(const Pooling& pooling, const Tensor& gradient, const Shape& shape) {
  const WindowGrid& grid = pooling.grid();
  const Tensor values = pooling.ToChannelsLast(Convert(gradient, kDTypeOf<T>));
  Tensor result = Tensor::Zeros(kDTypeOf<T>, pooling.ToChannelsLast(shape));
  const int64_t rows = grid.rows() / grid.batch;
  const double cost = grid.RowCost() * static_cast<double>(rows);
  ParallelFor(grid.batch, cost, [&](int64_t begin, int64_t end) {
    std::vector<int64_t> taps;
    const T* in = values.data<T>() + begin * rows * grid.width.output * grid.channels;
    for (int64_t index = begin * rows; index < end * rows; ++index) {
      const WindowGrid::Row row = grid.row(index);
      for (int64_t x = 0; x < grid.width.output; ++x, in += grid.channels) {
        pooling.ListTaps(row, x, taps);
        const T share = 1 / static_cast<T>(taps.size());
        for (const int64_t offset : taps) {
          T* out = result.data<T>() + offset;
          IndependentLoop(grid.channels, [=](int64_t c) { out[c] += in[c] * share; });
        }
      }
    }
  });
  return result;
}

void AvgPoolGrad(KernelContext& ctx) {
  const Shape shape = ctx.input(0).ToShape("orig_input_shape");
  const Pooling pooling(ctx, shape);
  if (pooling.FinishIfEmpty(ctx)) return;
  const auto spread = ctx.output_type(0) == DType::kFloat64 ? Spread<double> : Spread<float>;
  pooling.SetResult(ctx, spread(pooling, ctx.input(1), shape));
}

}  // namespace

TFC_KERNELS(nn, pool_grad) {
  TFC_KERNEL(MaxPoolGrad, MaxPoolGrad).Types("T", kRealTypes);
  TFC_KERNEL(MaxPoolGradV2, MaxPoolGrad).Types("T", kRealTypes);
  TFC_KERNEL(MaxPool3DGrad, MaxPoolGrad).Types("T", kRealTypes);
  TFC_KERNEL(MaxPoolGradWithArgmax, MaxPoolGradWithArgmax).Types("T", kRealTypes);
  TFC_KERNEL(MaxPoolGradGrad, MaxPoolGradGrad).Types("T", kRealTypes);
  TFC_KERNEL(MaxPoolGradGradV2, MaxPoolGradGrad).Types("T", kRealTypes);
  TFC_KERNEL(MaxPool3DGradGrad, MaxPoolGradGrad).Types("T", kRealTypes);
  TFC_KERNEL(AvgPoolGrad, AvgPoolGrad).Types("T", kFloatTypes | kHalfTypes);
  TFC_KERNEL(AvgPool3DGrad, AvgPoolGrad).Types("T", kFloatTypes | kHalfTypes);
}

}  // namespace tfcore
