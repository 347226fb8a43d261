// Comparisons, and operations on bools and bits.
#include <bit>

#include "ops/common/elementwise.h"

namespace tfcore {
namespace {

constexpr auto kLess = [](auto x, auto y) { return x < y; };
constexpr auto kLessEqual = [](auto x, auto y) { return x <= y; };
constexpr auto kGreater = [](auto x, auto y) { return x > y; };
constexpr auto kGreaterEqual = [](auto x, auto y) { return x >= y; };
constexpr auto kEqual = [](const auto& x, const auto& y) { return x == y; };
constexpr auto kNotEqual = [](const auto& x, const auto& y) { return x != y; };
constexpr auto kClose = [](auto x, auto y, auto tolerance) { return std::abs(x - y) <= tolerance; };

bool CanBroadcast(const Shape& x, const Shape& y) {
  for (int back = 1; back <= x.rank() && back <= y.rank(); ++back) {
    const int64_t a = x[x.rank() - back], b = y[y.rank() - back];
    if (a != b && a != 1 && b != 1) return false;
  }
  return true;
}

class Equality : public ElementwiseKernel {
 public:
  Equality(const KernelSetup& setup, const TypedLoop& loop, bool if_incompatible)
      : ElementwiseKernel(setup, loop),
        lenient_(!setup.attrs().GetBool("incompatible_shape_error")),
        if_incompatible_(if_incompatible) {}

  void Compute(KernelContext& ctx) override {
    const Tensor* inputs[] = {&ctx.input(0), &ctx.input(1)};
    const Shape &x = inputs[0]->shape(), &y = inputs[1]->shape();
    if (lenient_ && !CanBroadcast(x, y)) return ctx.set_output(0, Tensor::Scalar(if_incompatible_));
    Apply(ctx, inputs, Broadcast(x, y));
  }

 private:
  bool lenient_;
  bool if_incompatible_;
};

template <auto kFunction, VectorLoop kVector>
Kernel* MakeEquality(KernelSetup& setup) {
  constexpr TypeSet kTypes = kWideNumbers | DType::kBool | DType::kString;
  return new Equality(setup, ChooseLoop<kFunction, kTypes, kVector>(setup), kFunction(0, 1));
}

Kernel* ApproximateEqual(KernelSetup& setup) {
  return new ElementwiseKernel(setup, ChooseLoop<kClose, kFloatTypes>(setup),
                               Tensor::Scalar(setup.attrs().GetFloat("tolerance")));
}

template <VectorLoop kVector>
Kernel* Logical(KernelSetup& setup) {
  const simd::Loop loop = TFCORE_ISA_TABLE(kElementwiseLoops).*kVector;
  return new ElementwiseKernel(setup, {loop, DType::kBool, DType::kBool, 0.1});
}

constexpr TypeSet kWideIntegers = kIndexTypes | DType::kUInt64;
constexpr auto kAnd = [](auto x, auto y) { return x & y; };
constexpr auto kOr = [](auto x, auto y) { return x | y; };
constexpr auto kXor = [](auto x, auto y) { return x ^ y; };
constexpr auto kInvert = [](auto x) { return ~x; };

// A distance outside the type's width counts as the nearest one inside it.
template <typename T>
int ShiftDistance(T distance) {
  return static_cast<int>(std::min<T>(std::max<T>(distance, 0), 8 * sizeof(T) - 1));
}
constexpr auto kLeftShift = []<typename T>(T x, T y) { return T(x << ShiftDistance(y)); };
constexpr auto kRightShift = []<typename T>(T x, T y) { return T(x >> ShiftDistance(y)); };
constexpr auto kCountOnes = []<typename T>(T x) {
  return static_cast<uint8_t>(std::popcount(static_cast<std::make_unsigned_t<T>>(x)));
};

}  // namespace

TFC_KERNELS(math, logic) {
  TFC_KERNEL(Less, Map<kLess, kWideReals, &Loops::less>).Types("T", kRealTypes);
  TFC_KERNEL(LessEqual, Map<kLessEqual, kWideReals, &Loops::less_equal>).Types("T", kRealTypes);
  TFC_KERNEL(Greater, Map<kGreater, kWideReals, &Loops::greater>).Types("T", kRealTypes);
  TFC_KERNEL(GreaterEqual, Map<kGreaterEqual, kWideReals, &Loops::greater_equal>)
      .Types("T", kRealTypes);
  constexpr TypeSet kComparable = kNumberTypes | kQuantizedTypes | DType::kBool | DType::kString;
  TFC_KERNEL(Equal, MakeEquality<kEqual, &Loops::equal>).Types("T", kComparable);
  TFC_KERNEL(NotEqual, MakeEquality<kNotEqual, &Loops::not_equal>).Types("T", kComparable);
  TFC_KERNEL(ApproximateEqual, ApproximateEqual).Types("T", kAnyFloat);

  TFC_KERNEL(LogicalAnd, Logical<&Loops::logical_and>);
  TFC_KERNEL(LogicalOr, Logical<&Loops::logical_or>);
  TFC_KERNEL(LogicalNot, Logical<&Loops::logical_not>);

  TFC_KERNEL(BitwiseAnd, Map<kAnd, kWideIntegers>).Types("T", kIntegerTypes);
  TFC_KERNEL(BitwiseOr, Map<kOr, kWideIntegers>).Types("T", kIntegerTypes);
  TFC_KERNEL(BitwiseXor, Map<kXor, kWideIntegers>).Types("T", kIntegerTypes);
  TFC_KERNEL(Invert, Map<kInvert, kWideIntegers>).Types("T", kIntegerTypes);
  TFC_KERNEL(LeftShift, Map<kLeftShift, kIntegerTypes>).Types("T", kIntegerTypes);
  TFC_KERNEL(RightShift, Map<kRightShift, kIntegerTypes>).Types("T", kIntegerTypes);
  TFC_KERNEL(PopulationCount, Map<kCountOnes, kIntegerTypes>).Types("T", kIntegerTypes);
}

}  // namespace tfcore
