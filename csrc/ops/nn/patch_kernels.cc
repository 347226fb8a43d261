// Ops that visit each tap of a dilated window.
#include <cstring>
#include <limits>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/dispatch.h"
#include "core/kernel.h"
#include "ops/common/independent_loop.h"
#include "ops/nn/window_rules.h"

namespace tfcore {
namespace {

// Calls visit(output pixel, tap, input offset) for each row-major run of `length` taps that are
// adjacent in the input. Taps in the padding are left out.
void ForEachRun(
    const WindowGrid& grid,
    FunctionRef<void(int64_t pixel, int64_t tap, int64_t offset, int64_t length)> visit) {
  const WindowAxis &depth = grid.depth, &height = grid.height, &width = grid.width;
  ParallelFor(grid.rows(), grid.RowCost(), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const auto [image, z, y] = grid.row(row);
      for (int64_t line = 0; line < depth.size * height.size; ++line) {
        const int64_t in_z = depth.Position(z, line / height.size);
        const int64_t in_y = height.Position(y, line % height.size);
        if (!depth.Contains(in_z) || !height.Contains(in_y)) continue;
        for (int64_t x = 0; x < width.output; ++x) {
          for (int64_t tap = 0; tap < width.size; ++tap) {
            const int64_t in_x = width.Position(x, tap);
            if (!width.Contains(in_x)) continue;
            const int64_t length = width.dilation == 1 ? width.Count(x) : 1;
            visit(row * width.output + x, line * width.size + tap,
                  grid.Offset(image, in_z, in_y, in_x), length);
            tap += length - 1;
          }
        }
      }
    }
  });
}

void ExtractPatches(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  ctx.set_output(0, Tensor::Zeros(input.dtype(), ctx.InferShapes()[0]));
  if (ctx.output(0).size() == 0) return;
  const WindowGrid grid = WindowRule(ctx.node()).Grid(input.shape());
  const size_t bytes = SizeOf(input.dtype());
  const int64_t patch_size = ctx.output(0).dim(-1);
  char* patches = ctx.output(0).data<char>();
  ForEachRun(grid, [&](int64_t pixel, int64_t tap, int64_t offset, int64_t length) {
    std::memcpy(patches + (pixel * patch_size + tap * grid.channels) * bytes,
                input.data<char>() + offset * bytes, length * grid.channels * bytes);
  });
}

constexpr TypeSet kDilationTypes = kFloatTypes | kIntegerTypes;

template <typename T>
void Dilate(KernelContext& ctx, const WindowGrid& grid) {
  const std::span<T> output = ctx.output(0).span<T>();
  std::fill(output.begin(), output.end(), std::numeric_limits<T>::lowest());
  const int64_t channels = grid.channels;
  ForEachRun(grid, [&](int64_t pixel, int64_t tap, int64_t offset, int64_t length) {
    T* out = &output[pixel * channels];
    for (int64_t i = 0; i < length; ++i) {
      const T* in = ctx.input(0).data<T>() + offset + i * channels;
      const T* filter = ctx.input(1).data<T>() + (tap + i) * channels;
      IndependentLoop(channels,
                      [=](int64_t c) { out[c] = std::max<T>(out[c], in[c] + filter[c]); });
    }
  });
}

// Greyscale dilation: the largest sum of an input pixel and the filter's tap over it.
void Dilation(KernelContext& ctx) {
  const Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  if (output.size() == 0) return;
  const WindowGrid grid = DilationRule(ctx.node(), ctx.input(1).shape()).Grid(ctx.input(0).shape());
  Dispatch<kDilationTypes>(output.dtype(), [&]<typename T>() { Dilate<T>(ctx, grid); });
}

// Each output's gradient goes to the first tap with the largest sum, in input 0 or in input 1.
template <int kInput>
void DilationGrad(KernelContext& ctx) {
  Tensor sums = Tensor::Zeros(DType::kFloat64, ctx.InferShapes()[0]);
  const Tensor input = Convert(ctx.input(0), DType::kFloat64);
  const Tensor filter = Convert(ctx.input(1), DType::kFloat64);
  const Tensor grads = Convert(ctx.input(2), DType::kFloat64);
  std::vector<double> largest(grads.size());
  std::vector<int64_t> winners(grads.size(), -1);
  if (grads.size() > 0) {
    const WindowGrid grid = DilationRule(ctx.node(), filter.shape()).Grid(input.shape());
    const int64_t channels = grid.channels;
    ForEachRun(grid, [&](int64_t pixel, int64_t tap, int64_t offset, int64_t length) {
      for (int64_t i = 0; i < length * channels; ++i) {
        const int64_t at = pixel * channels + i % channels,
                      from[] = {offset + i, tap * channels + i};
        const double sum = input.data<double>()[from[0]] + filter.data<double>()[from[1]];
        if (winners[at] >= 0 && !(sum > largest[at])) continue;
        largest[at] = sum;
        winners[at] = from[kInput];
      }
    });
  }
  for (int64_t at = 0; at < grads.size(); ++at) {
    if (winners[at] >= 0) sums.data<double>()[winners[at]] += grads.data<double>()[at];
  }
  ctx.set_output(0, Convert(sums, ctx.output_type(0)));
}

}  // namespace

TFC_KERNELS(nn, patch) {
  TFC_KERNEL(Dilation2DBackpropInput, DilationGrad<0>).Types("T", kRealTypes);
  TFC_KERNEL(Dilation2DBackpropFilter, DilationGrad<1>).Types("T", kRealTypes);
  TFC_KERNEL(ExtractImagePatches, ExtractPatches).Types("T", kNumberTypes | DType::kBool);
  TFC_KERNEL(ExtractVolumePatches, ExtractPatches).Types("T", kRealTypes);
  TFC_KERNEL(Dilation2D, Dilation).Types("T", kDilationTypes).ViaFloat32("T");
}

}  // namespace tfcore
