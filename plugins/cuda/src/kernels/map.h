// Applying a function object of scalars to whole tensors.
#pragma once

#include "kernels/launch.h"
#include "kernels/view.h"

namespace tfcore::gpu {

template <typename In, typename Out, typename Function>
void Map(Context& ctx, Function function, const Tensor& input, const Tensor& output) {
  const In* x = input.data<In>();
  Out* y = output.data<Out>();
  ForEach(ctx, output.size(), [=] TFC_DEVICE(int64_t i) { y[i] = function(x[i]); });
}

// The operands are broadcast. Either may be the output.
template <typename In, typename Function>
void Zip(Context& ctx, Function function, const View& a, const View& b, const Tensor& output) {
  using Out = decltype(function(In(), In()));
  const Dims& dims = output.dims;
  const Layout<2> layout(dims, a.BroadcastTo(dims).strides, b.BroadcastTo(dims).strides);
  const In* x = reinterpret_cast<const In*>(a.memory);
  const In* y = reinterpret_cast<const In*>(b.memory);
  Out* z = output.data<Out>();
  ForEach(ctx, layout.size, [=] TFC_DEVICE(int64_t i) {
    const auto at = layout.At(i);
    z[i] = function(x[at.of[0]], y[at.of[1]]);
  });
}

// A kernel that broadcasts its two inputs.
template <typename Function, typename T = float>
void Binary(Context& ctx) {
  const Tensor a = ctx.Input(0), b = ctx.Input(1);
  Zip<T>(ctx, Function(), a, b, ctx.Output(0, Broadcast(a.dims, b.dims)));
}

// The same for each of kNumbers.
template <typename Function>
void BinaryOnNumbers(Context& ctx) {
  ctx.input_type(0) == TF_FLOAT ? Binary<Function>(ctx) : Binary<Function, int64_t>(ctx);
}

// Adds or subtracts float32 or int64. Other files go through this, to share its instantiations.
void AddOrSubtract(Context& ctx, bool subtracts, const View& a, const View& b,
                   const Tensor& output);

}  // namespace tfcore::gpu
