// Signs, roots, rounding and the parts of complex numbers.
#include <cmath>

#include "ops/common/elementwise.h"

namespace tfcore {
namespace {

constexpr auto kNeg = [](auto x) { return -x; };
constexpr auto kAbs = []<typename T>(T x) {
  if constexpr (std::is_integral_v<T>) {
    return x < 0 ? -x : x;  // Unlike std::abs, defined for the most negative integer.
  } else {
    return std::abs(x);
  }
};
constexpr auto kSign = []<typename T>(T x) {
  if constexpr (kIsComplex<T>) {
    return x == T() ? T() : x / std::abs(x);
  } else {
    return x > 0 ? T(1) : x < 0 ? T(-1) : kAbs(x);
  }
};
constexpr auto kSquare = [](auto x) { return x * x; };
constexpr auto kSqrt = [](auto x) { return std::sqrt(x); };
constexpr auto kReciprocal = []<typename T>(T x) { return T(1) / x; };
constexpr auto kRsqrt = [](auto x) { return kReciprocal(std::sqrt(x)); };

constexpr auto kFloor = [](auto x) { return std::floor(x); };
constexpr auto kCeil = [](auto x) { return std::ceil(x); };
// Ties go to the even neighbour.
constexpr auto kRound = []<typename T>(T x) {
  if constexpr (std::is_integral_v<T>) {
    return x;
  } else {
    return std::rint(x);
  }
};
constexpr auto kIsNan = [](auto x) { return std::isnan(x); };
constexpr auto kIsInf = [](auto x) { return std::isinf(x); };
constexpr auto kIsFinite = [](auto x) { return std::isfinite(x); };

constexpr auto kComplex = []<typename T>(T real, T imag) { return std::complex<T>(real, imag); };
constexpr auto kReal = [](auto x) { return x.real(); };
constexpr auto kImag = [](auto x) { return x.imag(); };
constexpr auto kAngle = [](auto x) { return std::arg(x); };
constexpr auto kConj = [](auto x) { return std::conj(x); };

}  // namespace

TFC_KERNELS(math, unary) {
  constexpr TypeSet kWideSignedOrComplex = kWideSigned | DType::kComplex128;
  TFC_KERNEL(Neg, Map<kNeg, kWideSignedOrComplex, &Loops::neg>)
      .Types("T", kAnyInexact | kSignedTypes);
  TFC_KERNEL(Abs, Map<kAbs, kWideSigned, &Loops::abs>).Types("T", kAnyFloat | kSignedTypes);
  TFC_KERNEL(Sign, Map<kSign, kWideSignedOrComplex, &Loops::sign>)
      .Types("T", kAnyInexact | kSignedTypes);
  TFC_KERNEL(Square, Map<kSquare, kWideNumbers, &Loops::square>).Types("T", kNumberTypes);

  constexpr int kRootCost = 8;
  TFC_KERNEL(Sqrt, Map<kSqrt, kWideInexact, &Loops::sqrt, kRootCost>).Types("T", kAnyInexact);
  TFC_KERNEL(Rsqrt, Map<kRsqrt, kWideInexact, &Loops::rsqrt, kRootCost>).Types("T", kAnyInexact);
  TFC_KERNEL(Inv, Map<kReciprocal, kWideInexact, &Loops::reciprocal, kRootCost>)
      .Types("T", kAnyInexact);
  TFC_KERNEL(Reciprocal, Map<kReciprocal, kWideInexact, &Loops::reciprocal, kRootCost>)
      .Types("T", kAnyInexact);

  TFC_KERNEL(Floor, Map<kFloor, kFloatTypes, &Loops::floor>).Types("T", kAnyFloat);
  TFC_KERNEL(Ceil, Map<kCeil, kFloatTypes, &Loops::ceil>).Types("T", kAnyFloat);
  TFC_KERNEL(Rint, Map<kRound, kFloatTypes, &Loops::rint>).Types("T", kAnyFloat);
  TFC_KERNEL(Round, Map<kRound, kWideSigned, &Loops::rint>).Types("T", kAnyFloat | kSignedTypes);
  TFC_KERNEL(IsNan, Map<kIsNan, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(IsInf, Map<kIsInf, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(IsFinite, Map<kIsFinite, kFloatTypes>).Types("T", kAnyFloat);

  TFC_KERNEL(Complex, Map<kComplex, kFloatTypes>).Types("T", kFloatTypes);
  TFC_KERNEL(Real, Map<kReal, kComplexTypes>).Types("T", kComplexTypes);
  TFC_KERNEL(Imag, Map<kImag, kComplexTypes>).Types("T", kComplexTypes);
  TFC_KERNEL(Conj, Map<kConj, kComplexTypes>).Types("T", kComplexTypes);
  TFC_KERNEL(Angle, MapCostly<kAngle, kComplexTypes>).Types("T", kComplexTypes);
  TFC_KERNEL(ComplexAbs, MapCostly<kAbs, kComplexTypes>).Types("T", kComplexTypes);
}

}  // namespace tfcore
