// Evenly spaced values. Each is computed from its index, so rounding errors do not add up.
#include "core/convert.h"
#include "core/kernel.h"
#include "ops/math/sequence_rules.h"

namespace tfcore {
namespace {

template <typename T>
Tensor Progression(T start, T step, int64_t length) {
  Tensor result(kDTypeOf<T>, {length});
  T* values = result.data<T>();
  for (int64_t i = 0; i < length; ++i) values[i] = i == 0 ? start : start + T(i) * step;
  return result;
}

void Range(KernelContext& ctx) {
  const int64_t length = RangeLength(ctx.input(0), ctx.input(1), ctx.input(2));
  const auto make = [&]<typename T>(T) {
    const auto read = [&](int i) { return *Convert(ctx.input(i), kDTypeOf<T>).template data<T>(); };
    ctx.set_output(0, Convert(Progression(read(0), read(2), length), ctx.output_type(0)));
  };
  switch (ctx.output_type(0)) {
    case DType::kInt32:
      return make(int32_t());
    case DType::kInt64:
      return make(int64_t());
    default:
      return make(double());
  }
}

void LinSpace(KernelContext& ctx) {
  const double start = ctx.input(0).ToDouble("start"), stop = ctx.input(1).ToDouble("stop");
  const int64_t last = LinSpaceLength(ctx.input(2)) - 1;
  const double step = last > 0 ? (stop - start) / static_cast<double>(last) : 0;
  Tensor values = Progression(start, step, last + 1);
  if (last > 0) values.data<double>()[last] = stop;
  ctx.set_output(0, Convert(values, ctx.output_type(0)));
}

}  // namespace

TFC_KERNELS(math, sequence) {
  TFC_KERNEL(Range, Range).Types("Tidx", kFloatTypes | kHalfTypes | kIndexTypes);
  TFC_KERNEL(LinSpace, LinSpace).Types("T", kFloatTypes | kHalfTypes);
}

}  // namespace tfcore
