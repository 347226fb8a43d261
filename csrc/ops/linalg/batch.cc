#include "ops/linalg/batch.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"

namespace tfcore {

void RunBatch(KernelContext& ctx, FunctionRef<void(const BatchItem&)> real,
              FunctionRef<void(const BatchItem&)> complex) {
  const bool is_complex = kComplexTypes.Has(ctx.output_type(0));
  const DType wide = is_complex ? DType::kComplex128 : DType::kFloat64;
  const std::vector<Shape> shapes = ctx.InferShapes();
  std::vector<Tensor> outputs;
  bool has_work = false;
  for (int i = 0; i < ctx.num_outputs(); ++i) {
    const DType dtype = kIndexTypes.Has(ctx.output_type(i)) ? DType::kInt64 : wide;
    outputs.push_back(Tensor::Zeros(dtype, shapes[i]));
    // A later output that is a scalar may be one that was not asked for.
    has_work |= outputs[i].size() > 0 && (i == 0 || !shapes[i].is_scalar());
  }

  if (has_work) {
    const int matrices = std::min(ctx.num_inputs(), 2);
    const Shape batch =
        Broadcast(ctx.input(0).shape().Slice(0, -2), ctx.input(matrices - 1).shape().Slice(0, -2));
    std::vector<Tensor> inputs;
    for (int i = 0; i < matrices; ++i) {
      const Shape shape = Shape(batch).Append(ctx.input(i).shape().Slice(-2));
      inputs.push_back(BroadcastTo(Convert(ctx.input(i), wide), shape));
    }
    const int64_t count = batch.num_elements();
    const auto rows = static_cast<double>(inputs[0].dim(-2));
    const auto cols = static_cast<double>(inputs[0].dim(-1));
    ParallelFor(count, 500 + 4 * rows * cols * cols, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        (is_complex ? complex : real)(BatchItem(inputs, outputs, i, count));
      }
    });
  }
  for (int i = 0; i < ctx.num_outputs(); ++i) {
    ctx.set_output(i, Convert(outputs[i], ctx.output_type(i)));
  }
}

}  // namespace tfcore
