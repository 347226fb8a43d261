// Arithmetic on two operands. Integers wrap.
#include <cmath>

#include "ops/common/elementwise.h"
#include "scalar/functions.h"

namespace tfcore {
namespace {

constexpr auto kSub = [](auto x, auto y) { return x - y; };
constexpr auto kMul = [](auto x, auto y) { return x * y; };

constexpr auto kConcatenate = [](const TString& x, const TString& y) {
  return TString(StrCat(x.view(), y.view()));
};

template <typename T>
T Clip(T x, T low, T high) {
  if constexpr (kIsComplex<T>) {
    return {Clip(x.real(), low.real(), high.real()), Clip(x.imag(), low.imag(), high.imag())};
  } else {
    return std::max(std::min(x, high), low);
  }
}
constexpr auto kClip = [](auto x, auto low, auto high) { return Clip(x, low, high); };

// Whether dividing by it would trap for the most negative integer. Throws on zero.
template <typename T>
bool IsMinusOne(T divisor) {
  TFC_REQUIRE(divisor != 0, "integer division by zero");
  return std::is_signed_v<T> && divisor == T(-1);
}

// Integers round towards zero.
constexpr auto kDiv = []<typename T>(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    if (IsMinusOne(y)) return T() - x;
  }
  return x / y;
};

constexpr auto kTruncateDiv = []<typename T>(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return kDiv(x, y);
  } else {
    return std::trunc(x / y);
  }
};

// Has the sign of x.
constexpr auto kTruncateMod = []<typename T>(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return IsMinusOne(y) ? T() : x % y;
  } else {
    return std::fmod(x, y);
  }
};

// Whether rounding the quotient down differs from rounding it towards zero.
template <typename T>
bool RoundsAway(T remainder, T divisor) {
  return remainder != T() && (remainder < T()) != (divisor < T());
}

constexpr auto kFloorDiv = []<typename T>(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return kDiv(x, y) - RoundsAway(kTruncateMod(x, y), y);
  } else {
    return std::floor(x / y);
  }
};

// Has the sign of y.
constexpr auto kFloorMod = [](auto x, auto y) {
  const auto remainder = kTruncateMod(x, y);
  return RoundsAway(remainder, y) ? remainder + y : remainder;
};

constexpr auto kPow = []<typename T>(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    TFC_REQUIRE(y >= 0, "an integer cannot be raised to the negative power ", y);
    T power = 1;
    for (; y > 0; y /= 2, x *= x) power *= y % 2 ? x : 1;
    return power;
  } else {
    return y == T() ? T(1) : std::pow(x, y);
  }
};

constexpr auto kNextAfter = [](auto x, auto y) { return std::nextafter(x, y); };

Kernel* AddOrConcatenate(KernelSetup& setup) {
  return setup.node().input_types[0] == DType::kString
             ? MapCostly<kConcatenate, DType::kString>(setup)
             : Map<kAddFunction, kWideNumbers, &Loops::add>(setup);
}

}  // namespace

TFC_KERNELS(math, arithmetic) {
  TFC_KERNEL(Add, AddOrConcatenate).Types("T", kNumberTypes | DType::kString);
  TFC_KERNEL(AddV2, Map<kAddFunction, kWideNumbers, &Loops::add>).Types("T", kNumberTypes);
  TFC_KERNEL(Sub, Map<kSub, kWideNumbers, &Loops::sub>).Types("T", kNumberTypes);
  TFC_KERNEL(Mul, Map<kMul, kWideNumbers, &Loops::mul>).Types("T", kNumberTypes);
  TFC_KERNEL(SquaredDifference,
             Map<scalar::SquaredDifference{}, kWideNumbers, &Loops::squared_difference>)
      .Types("T", kAnyInexact | kIndexTypes);
  TFC_KERNEL(Maximum, Map<scalar::Maximum{}, kWideReals, &Loops::maximum>).Types("T", kRealTypes);
  TFC_KERNEL(Minimum, Map<scalar::Minimum{}, kWideReals, &Loops::minimum>).Types("T", kRealTypes);
  TFC_KERNEL(ClipByValue, Map<kClip, kWideNumbers, &Loops::clip>).Types("T", kNumberTypes);

  constexpr int kDivisionCost = 6;
  TFC_KERNEL(Div, Map<kDiv, kWideNumbers, &Loops::div, kDivisionCost>).Types("T", kNumberTypes);
  TFC_KERNEL(RealDiv, Map<kDiv, kWideNumbers, &Loops::div, kDivisionCost>).Types("T", kAnyInexact);
  TFC_KERNEL(TruncateDiv, MapCostly<kTruncateDiv, kWideReals>).Types("T", kRealTypes);
  TFC_KERNEL(FloorDiv, MapCostly<kFloorDiv, kWideReals>).Types("T", kRealTypes);
  TFC_KERNEL(Mod, MapCostly<kTruncateMod, kWideSigned>).Types("T", kAnyFloat | kIndexTypes);
  TFC_KERNEL(TruncateMod, MapCostly<kTruncateMod, kWideSigned>).Types("T", kAnyFloat | kIndexTypes);
  TFC_KERNEL(FloorMod, MapCostly<kFloorMod, kWideReals>).Types("T", kRealTypes);
  TFC_KERNEL(Pow, MapCostly<kPow, kWideInexact | DType::kInt64, &Loops::pow>)
      .Types("T", kAnyInexact | kSignedTypes);
  TFC_KERNEL(DivNoNan, Map<scalar::DivNoNan{}, kWideInexact, &Loops::div_no_nan, kDivisionCost>)
      .Types("T", kAnyInexact);
  TFC_KERNEL(MulNoNan, Map<scalar::MulNoNan{}, kWideInexact, &Loops::mul_no_nan>)
      .Types("T", kAnyInexact);
  TFC_KERNEL(Xdivy, Map<scalar::Xdivy{}, kWideInexact, &Loops::xdivy>).Types("T", kAnyInexact);
  TFC_KERNEL(NextAfter, MapCostly<kNextAfter, kFloatTypes>).Types("T", kFloatTypes);

  TFC_KERNEL(InvGrad, Map<scalar::ReciprocalGrad{}, kWideInexact, &Loops::reciprocal_grad>)
      .Types("T", kAnyInexact);
  TFC_KERNEL(ReciprocalGrad, Map<scalar::ReciprocalGrad{}, kWideInexact, &Loops::reciprocal_grad>)
      .Types("T", kAnyInexact);
  TFC_KERNEL(SqrtGrad, Map<scalar::SqrtGrad{}, kWideInexact, &Loops::sqrt_grad>)
      .Types("T", kAnyInexact);
  TFC_KERNEL(RsqrtGrad, Map<scalar::RsqrtGrad{}, kWideInexact, &Loops::rsqrt_grad>)
      .Types("T", kAnyInexact);
}

}  // namespace tfcore
