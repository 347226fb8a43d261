#include "ops/common/elementwise.h"

#include "core/convert.h"
#include "core/shape_context.h"

namespace tfcore {

ElementwiseKernel::ElementwiseKernel(const KernelSetup& setup, const TypedLoop& loop,
                                     const Tensor& parameter)
    : loop_(loop),
      parameter_(parameter.valid() ? Convert(parameter, loop.input) : Tensor()),
      converts_(loop.input != setup.node().input_types[0] ||
                loop.output != setup.node().output_types[0]) {}

ElementwiseKernel::~ElementwiseKernel() = default;

void ElementwiseKernel::Compute(KernelContext& ctx) {
  const Tensor* inputs[kMaxLoopInputs] = {&ctx.input(0)};
  const Shape& first = inputs[0]->shape();
  size_t arity = ctx.num_inputs();
  bool alike = true;
  for (size_t i = 1; i < arity; ++i) {
    inputs[i] = &ctx.input(static_cast<int>(i));
    alike = alike && inputs[i]->shape() == first;
  }
  if (parameter_.valid()) inputs[arity++] = &parameter_;

  if (alike) {
    Apply(ctx, {inputs, arity}, first);
  } else if (ctx.node().op->shape_function == shapes::Broadcasted) {
    Apply(ctx, {inputs, arity}, Broadcast(first, inputs[1]->shape()));
  } else {
    Apply(ctx, {inputs, arity}, ctx.InferShapes()[0]);
  }
}

void ElementwiseKernel::Apply(KernelContext& ctx, std::span<const Tensor* const> inputs,
                              const Shape& shape) const {
  if (!converts_) {
    Tensor& output = ctx.num_inputs() == 1 ? ctx.ReuseOrAllocate(0, shape, {0})
                                           : ctx.ReuseOrAllocate(0, shape, {0, 1});
    return BroadcastLoop(loop_.run, loop_.cost, inputs, output);
  }
  Tensor wide[kMaxLoopInputs];
  const Tensor* wide_inputs[kMaxLoopInputs];
  for (size_t i = 0; i < inputs.size(); ++i) {
    wide[i] = Convert(*inputs[i], loop_.input);
    wide_inputs[i] = &wide[i];
  }
  const bool in_place =
      loop_.input == loop_.output && wide[0].shape() == shape && wide[0].IsExclusive();
  Tensor result = in_place ? wide[0] : Tensor(loop_.output, shape);
  BroadcastLoop(loop_.run, loop_.cost, {wide_inputs, inputs.size()}, result);
  ctx.set_output(0, Convert(result, ctx.output_type(0)));
}

}  // namespace tfcore
