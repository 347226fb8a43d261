#include "ops/nn/pooling.h"

#include "base/allocator.h"
#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"
#include "ops/common/gather.h"
#include "ops/common/independent_loop.h"

namespace tfcore {
namespace {

WindowRule RuleOf(const KernelContext& ctx) {
  if (ctx.node().op->FindAttr("ksize")) return WindowRule(ctx.node());
  const int last = ctx.num_inputs() - 1;
  return {ctx.node(), ctx.input(last - 1).ToInts(), ctx.input(last).ToInts()};
}

// For each channel, writes to `best` the index of the first maximum over the pixels at `taps`.
template <typename T>
void FindMaxima(const T* values, std::span<const int64_t> taps, int64_t channels, T* leaders,
                uint32_t* winners, int64_t* best) {
  std::copy_n(values + taps[0], channels, leaders);
  std::fill_n(winners, channels, 0);
  for (size_t tap = 1; tap < taps.size(); ++tap) {
    const T* pixel = values + taps[tap];
    IndependentLoop(channels, [=](int64_t c) {
      const T value = pixel[c], leader = leaders[c];
      const uint32_t winner = winners[c];
      const bool stays = (value <= leader) | (leader != leader);  // only NaN differs from itself
      leaders[c] = stays ? leader : value;
      winners[c] = stays ? winner : static_cast<uint32_t>(tap);
    });
  }
  for (int64_t c = 0; c < channels; ++c) best[c] = taps[winners[c]] + c;
}

template <typename T>
void FindMaxima(const Pooling& pooling, const Tensor& input, Tensor& indices) {
  const WindowGrid& grid = pooling.grid();
  ParallelFor(grid.rows(), grid.RowCost(), [&](int64_t begin, int64_t end) {
    const AlignedArray<T> leaders(grid.channels);
    const AlignedArray<uint32_t> winners(grid.channels);
    std::vector<int64_t> taps;
    int64_t* best = indices.data<int64_t>() + begin * grid.width.output * grid.channels;
    for (int64_t index = begin; index < end; ++index) {
      const WindowGrid::Row row = grid.row(index);
      for (int64_t x = 0; x < grid.width.output; ++x, best += grid.channels) {
        pooling.ListTaps(row, x, taps);
        FindMaxima(input.data<T>(), taps, grid.channels, leaders.data(), winners.data(), best);
      }
    }
  });
}

}  // namespace

Pooling::Pooling(const KernelContext& ctx) : Pooling(ctx, ctx.input(0).shape()) {}

Pooling::Pooling(const KernelContext& ctx, const Shape& input)
    : Pooling(ctx, input, ctx.InferShapes()) {}

Pooling::Pooling(const KernelContext& ctx, const Shape& input, const std::vector<Shape>& outputs)
    : rule_(RuleOf(ctx)),
      output_shape_(outputs[0]),
      pooled_shape_(ToChannelsLast(rule_.OutputShape(input))),
      is_empty_(input.num_elements() == 0 || pooled_shape_.num_elements() == 0) {
  if (!is_empty_) grid_ = rule_.Grid(input);
}

bool Pooling::FinishIfEmpty(KernelContext& ctx) const {
  for (int i = 0; is_empty_ && i < ctx.num_outputs(); ++i) {
    ctx.set_output(i, Tensor::Zeros(ctx.output_type(i), output_shape_));
  }
  return is_empty_;
}

Shape Pooling::ToChannelsLast(Shape shape) const {
  if (rule_.channels_first()) shape.Append(shape[1]).Erase(1);
  return shape;
}

Tensor Pooling::ToChannelsLast(const Tensor& tensor) const {
  if (!rule_.channels_first()) return tensor;
  return rule_.rank() == 4 ? Transpose(tensor, {0, 2, 3, 1}) : Transpose(tensor, {0, 2, 3, 4, 1});
}

void Pooling::SetResult(KernelContext& ctx, const Tensor& result) const {
  Tensor output = Convert(result, ctx.output_type(0));
  if (rule_.channels_first()) {
    output =
        rule_.rank() == 4 ? Transpose(output, {0, 3, 1, 2}) : Transpose(output, {0, 4, 1, 2, 3});
  }
  ctx.set_output(0, std::move(output));
}

Tensor Pooling::Argmax(const Tensor& input) const {
  Tensor indices(DType::kInt64, pooled_shape_);
  if (input.dtype() == DType::kUInt64) {
    FindMaxima<uint64_t>(*this, input, indices);
  } else if (kIntegerTypes.Has(input.dtype())) {
    FindMaxima<int64_t>(*this, Convert(input, DType::kInt64), indices);
  } else if (input.dtype() == DType::kFloat64) {
    FindMaxima<double>(*this, input, indices);
  } else {
    FindMaxima<float>(*this, Convert(input, DType::kFloat32), indices);
  }
  return indices;
}

void Pooling::ForEachRun(int64_t begin, int64_t end, RunBody body) const {
  const WindowAxis& width = grid_.width;
  simd::PoolRun run{.channels = grid_.channels,
                    .window_stride = width.stride * grid_.channels,
                    .plane_stride = grid_.Offset(0, 1, 0, 0),
                    .row_stride = grid_.Offset(0, 0, 1, 0)};
  for (int64_t row = begin; row < end; ++row) {
    const auto [image, z, y] = grid_.row(row);
    run.planes = grid_.depth.Count(z);
    run.rows = grid_.height.Count(y);
    const int64_t in = grid_.Offset(image, grid_.depth.First(z), grid_.height.First(y), 0);
    const int64_t out = row * width.output * grid_.channels;
    for (int64_t x = 0; x < width.output; x += run.pixels) {
      run.columns = width.Count(x);
      // The windows that lie wholly inside the row go together.
      run.pixels = 1;
      if (run.columns == width.size) {
        run.pixels += (width.input - width.Position(x, width.size)) / width.stride;
      }
      body(run, in + width.First(x) * grid_.channels, out + x * grid_.channels);
    }
  }
}

void Pooling::ListTaps(const WindowGrid::Row& row, int64_t x, std::vector<int64_t>& taps) const {
  const WindowAxis &depth = grid_.depth, &height = grid_.height, &width = grid_.width;
  const int64_t planes = depth.Count(row.z), rows = height.Count(row.y), columns = width.Count(x);
  const int64_t z = depth.First(row.z), y = height.First(row.y), first = width.First(x);
  taps.clear();
  for (int64_t i = 0; i < planes; ++i) {
    for (int64_t j = 0; j < rows; ++j) {
      for (int64_t k = 0; k < columns; ++k)
        taps.push_back(grid_.Offset(row.image, z + i, y + j, first + k));
    }
  }
}

Tensor TakeFlat(const Tensor& input, const Tensor& indices) {
  return Take(input.Reshaped({input.size()}), 0, indices.span<int64_t>()).Reshaped(indices.shape());
}

}  // namespace tfcore
