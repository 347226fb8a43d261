// Running totals along an axis. Those of float32 are kept in float64.
#include <cmath>
#include <limits>

#include "core/convert.h"
#include "core/dispatch.h"
#include "core/kernel.h"
#include "ops/common/wider_type.h"
#include "ops/reduce/strips.h"

namespace tfcore {
namespace {

struct RunningSum {
  static constexpr TypeSet kTypes = kFloatTypes | kIndexTypes | DType::kUInt64 | DType::kComplex128;
  static constexpr double kIdentity = 0;
  static constexpr double kCost = 3;
  static auto Combine(auto a, auto b) { return a + b; }
};

struct RunningProduct : RunningSum {
  static constexpr double kIdentity = 1;
  static auto Combine(auto a, auto b) { return a * b; }
};

struct RunningLogSumExp {
  static constexpr TypeSet kTypes = kFloatTypes;
  static constexpr double kIdentity = -std::numeric_limits<double>::infinity();
  static constexpr double kCost = 60;
  static double Combine(double a, double b) {
    // Equal infinities have no difference.
    return std::max(a, b) + std::log1p(a == b ? 1 : std::exp(-std::abs(a - b)));
  }
};

// Walks `length` rows that are `step` elements apart. `y` may be `x`.
template <typename Op, typename T>
void ScanStrip(const T* x, T* y, int64_t length, int64_t step, int64_t columns, bool exclusive) {
  using Total = std::conditional_t<std::is_same_v<T, float>, double, T>;
  const auto advance = [=](Total& total, int64_t at) {
    const Total before = total;
    total = Op::Combine(total, Total(x[at]));
    y[at] = T(exclusive ? before : total);
  };
  if (columns == 1) {
    auto total = Total(Op::kIdentity);
    for (int64_t row = 0; row < length; ++row) advance(total, row * step);
    return;
  }
  Total totals[kMaxStripColumns];
  std::fill_n(totals, columns, Total(Op::kIdentity));
  for (int64_t row = 0; row < length; ++row) {
    for (int64_t i = 0; i < columns; ++i) advance(totals[i], row * step + i);
  }
}

template <typename Op>
void Scan(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const int axis = NormalizeAxis(ctx.input(1).ToInt("the axis"), input.rank());
  if (input.size() == 0) return ctx.set_output(0, input);
  const bool exclusive = ctx.attrs().GetBool("exclusive"), reverse = ctx.attrs().GetBool("reverse");
  const AxisView view(input.shape(), axis);
  const Tensor x = Convert(input, FirstWideEnough(input.dtype(), Op::kTypes));
  Tensor y = x.IsExclusive() ? x : Tensor(x.dtype(), x.shape());
  Dispatch<Op::kTypes>(x.dtype(), [&]<typename T>() {
    ForEachStrip(view, Op::kCost, [&](int64_t plane, int64_t column, int64_t columns) {
      const int64_t first_row = plane * view.length + (reverse ? view.length - 1 : 0);
      const int64_t start = first_row * view.inner + column;
      ScanStrip<Op>(x.data<T>() + start, y.data<T>() + start, view.length,
                    reverse ? -view.inner : view.inner, columns, exclusive);
    });
  });
  ctx.set_output(0, Convert(y, input.dtype()));
}

}  // namespace

TFC_KERNELS(reduce, scan) {
  TFC_KERNEL(Cumsum, Scan<RunningSum>).Types("T", kNumberTypes);
  TFC_KERNEL(Cumprod, Scan<RunningProduct>).Types("T", kNumberTypes);
  TFC_KERNEL(CumulativeLogsumexp, Scan<RunningLogSumExp>).Types("T", kFloatTypes | kHalfTypes);
}

}  // namespace tfcore
