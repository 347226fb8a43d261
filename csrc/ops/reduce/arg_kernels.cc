// ArgMax and ArgMin give the first position of the extreme. They pass over NaN, as in TensorFlow.
#include <limits>

#include "core/convert.h"
#include "core/dispatch.h"
#include "core/kernel.h"
#include "ops/common/wider_type.h"
#include "ops/reduce/strips.h"
#include "simd/reduce.h"

namespace tfcore {
namespace {

template <bool kLargest, typename T>
void FindInColumns(const T* x, const AxisView& view, int64_t columns, int64_t* positions) {
  using Limits = std::numeric_limits<T>;
  constexpr T kTop = Limits::has_infinity ? Limits::infinity() : Limits::max();
  constexpr T kBottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  T best[kMaxStripColumns];
  std::fill_n(best, columns, kLargest ? kBottom : kTop);
  std::fill_n(positions, columns, 0);
  for (int64_t row = 0; row < view.length; ++row, x += view.inner) {
    for (int64_t i = 0; i < columns; ++i) {
      if (kLargest ? x[i] > best[i] : x[i] < best[i]) {
        best[i] = x[i];
        positions[i] = row;
      }
    }
  }
}

template <bool kLargest>
void Find(const Tensor& input, const AxisView& view, int64_t* positions) {
  if (input.dtype() == DType::kFloat32 && view.inner == 1 && view.length <= INT32_MAX / 2) {
    const simd::ReduceLoops& loops = TFCORE_ISA_TABLE(kReduceLoops);
    const simd::FindExtreme find = kLargest ? loops.arg_max : loops.arg_min;
    return ForEachStrip(view, 0.3, [&](int64_t row, int64_t, int64_t) {
      positions[row] = find(input.data<float>() + row * view.length, int32_t(view.length));
    });
  }
  constexpr TypeSet kTypes = kFloatTypes | kIndexTypes | DType::kUInt64 | DType::kBool;
  const Tensor wide = Convert(input, FirstWideEnough(input.dtype(), kTypes));
  Dispatch<kTypes>(wide.dtype(), [&]<typename T>() {
    ForEachStrip(view, 2, [&](int64_t plane, int64_t column, int64_t columns) {
      FindInColumns<kLargest>(wide.data<T>() + plane * view.length * view.inner + column, view,
                              columns, positions + plane * view.inner + column);
    });
  });
}

template <bool kLargest>
void ArgExtreme(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const int axis = NormalizeAxis(ctx.input(1).ToInt("the axis"), input.rank());
  const int64_t length = input.dim(axis);
  TFC_REQUIRE(length > 0, "axis ", axis, " of shape ", input.shape(), " is empty");
  const DType dtype = ctx.output_type(0);
  const size_t value_bits = 8 * SizeOf(dtype) - kSignedTypes.Has(dtype);
  TFC_REQUIRE((length - 1) >> value_bits == 0, "positions along an axis of length ", length,
              " do not fit in ", dtype);
  Tensor positions(DType::kInt64, Shape(input.shape()).Erase(axis));
  if (positions.size() > 0) {
    Find<kLargest>(input, AxisView(input.shape(), axis), positions.data<int64_t>());
  }
  ctx.set_output(0, Convert(positions, dtype));
}

}  // namespace

TFC_KERNELS(reduce, arg) {
  TFC_KERNEL(ArgMax, ArgExtreme<true>).Types("T", kRealTypes | DType::kBool);
  TFC_KERNEL(ArgMin, ArgExtreme<false>).Types("T", kRealTypes | DType::kBool);
}

}  // namespace tfcore
