// What the pooling kernels and their gradients share. They all compute channels-last.
#pragma once

#include "base/function_ref.h"
#include "core/kernel.h"
#include "ops/nn/window_rules.h"
#include "simd/pool.h"

namespace tfcore {

// A pooling node applied to an input of a given shape.
class Pooling {
 public:
  // Checks all of the node's inputs. The pooled tensor has the shape of input 0.
  explicit Pooling(const KernelContext& ctx);
  Pooling(const KernelContext& ctx, const Shape& input);

  // If the input or the pooled tensor is empty, sets the outputs to zeros and returns true.
  bool FinishIfEmpty(KernelContext& ctx) const;
  // Nothing below may be used in that case.
  const WindowGrid& grid() const { return grid_; }
  const Shape& pooled_shape() const { return pooled_shape_; }  // channels-last
  Shape ToChannelsLast(Shape shape) const;
  Tensor ToChannelsLast(const Tensor& tensor) const;
  // Converts a channels-last tensor to the node's format and dtype, as output 0.
  void SetResult(KernelContext& ctx, const Tensor& result) const;

  // The flat int64 index of each window's first maximum, or first NaN, in a channels-last input.
  Tensor Argmax(const Tensor& input) const;

  // Covers some of the grid's rows, giving the offsets of each run's first window and first result.
  using RunBody = FunctionRef<void(const simd::PoolRun& run, int64_t input, int64_t output)>;
  void ForEachRun(int64_t begin, int64_t end, RunBody body) const;

  // Sets `taps` to the offsets of the input pixels in one output pixel's window: at least one.
  void ListTaps(const WindowGrid::Row& row, int64_t x, std::vector<int64_t>& taps) const;

 private:
  Pooling(const KernelContext& ctx, const Shape& input, const std::vector<Shape>& outputs);

  WindowRule rule_;
  Shape output_shape_;
  Shape pooled_shape_;
  WindowGrid grid_{};
  bool is_empty_;
};

// The elements at flat indices that are known to be in range, in the shape of the indices.
Tensor TakeFlat(const Tensor& input, const Tensor& indices);

}  // namespace tfcore
