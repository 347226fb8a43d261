#include "ops/nn/pooling.h"

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"
#include "ops/common/gather.h"

namespace tfcore {
namespace {

WindowRule RuleOf(const KernelContext& ctx) {
  if (ctx.node().op->FindAttr("ksize")) return WindowRule(ctx.node());
  const int last = ctx.num_inputs() - 1;
  return {ctx.node(), ctx.input(last - 1).ToInts(), ctx.input(last).ToInts()};
}

template <typename T>
void FindMaxima(const Pooling& pooling, const Tensor& input, Tensor& indices) {
  const WindowGrid& grid = pooling.grid();
  const T* values = input.data<T>();
  ParallelFor(grid.rows(), 2 * grid.RowCost(), [&](int64_t begin, int64_t end) {
    const int64_t channels = grid.channels;
    int64_t* best = indices.data<int64_t>() + begin * grid.width.output * channels;
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t x = 0; x < grid.width.output; ++x, best += channels) {
        bool is_first = true;
        pooling.ForEachTap(grid.row(row), x, [&](int64_t offset) {
          for (int64_t c = 0; c < channels; ++c) {
            const int64_t index = is_first ? offset + c : best[c];
            const T leader = values[index];
            // Only a NaN differs from itself. A branch here would be a guess, so there is none.
            const int64_t wins = !(values[offset + c] <= leader) & (leader == leader);
            best[c] = index + ((offset + c - index) & -wins);
          }
          is_first = false;
        });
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

Tensor TakeFlat(const Tensor& input, const Tensor& indices) {
  return Take(input.Reshaped({input.size()}), 0, indices.span<int64_t>()).Reshaped(indices.shape());
}

}  // namespace tfcore
