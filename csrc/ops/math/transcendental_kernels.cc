// Exponentials, logarithms, trigonometry and special functions.
#include <cmath>

#include "ops/common/elementwise.h"
#include "ops/math/integral_functions.h"
#include "ops/math/special_functions.h"

namespace tfcore {
namespace {

constexpr auto kExp = [](auto x) { return std::exp(x); };
constexpr auto kLog = [](auto x) { return std::log(x); };

constexpr auto kExpm1 = []<typename T>(T x) {
  if constexpr (kIsComplex<T>) {
    if (!(std::abs(x) < 0.5)) return std::exp(x) - 1.0;
    const double half_sine = std::sin(x.imag() / 2);
    return T(std::expm1(x.real()) * std::cos(x.imag()) - 2 * half_sine * half_sine,
             std::exp(x.real()) * std::sin(x.imag()));
  } else {
    return std::expm1(x);
  }
};

constexpr auto kLog1p = []<typename T>(T x) {
  if constexpr (kIsComplex<T>) {
    if (!(std::abs(x) < 0.5)) return std::log(1.0 + x);
    return T(std::log1p(2 * x.real() + std::norm(x)) / 2, std::arg(1.0 + x));
  } else {
    return std::log1p(x);
  }
};

constexpr auto kXlogy = []<typename T>(T x, T y) { return x == T() ? T() : x * std::log(y); };
constexpr auto kXlog1py = []<typename T>(T x, T y) { return x == T() ? T() : x * kLog1p(y); };

constexpr auto kSin = [](auto x) { return std::sin(x); };
constexpr auto kCos = [](auto x) { return std::cos(x); };
constexpr auto kTan = [](auto x) { return std::tan(x); };
constexpr auto kAsin = [](auto x) { return std::asin(x); };
constexpr auto kAcos = [](auto x) { return std::acos(x); };
constexpr auto kAtan = [](auto x) { return std::atan(x); };
constexpr auto kAtan2 = [](auto y, auto x) { return std::atan2(y, x); };
constexpr auto kSinh = [](auto x) { return std::sinh(x); };
constexpr auto kCosh = [](auto x) { return std::cosh(x); };
constexpr auto kAsinh = [](auto x) { return std::asinh(x); };
constexpr auto kAcosh = [](auto x) { return std::acosh(x); };
constexpr auto kAtanh = [](auto x) { return std::atanh(x); };
constexpr auto kErf = [](auto x) { return std::erf(x); };
constexpr auto kErfc = [](auto x) { return std::erfc(x); };

template <int kOrder, bool kIsScaled>
double BesselI(double x) {
  const double scaled = special::ScaledBesselI(kOrder, x);
  if (kIsScaled) return scaled;
  return std::isinf(x) ? std::copysign(x, scaled) : scaled * std::exp(std::abs(x));
}
template <int kOrder, bool kIsScaled>
double BesselK(double x) {
  return special::ScaledBesselK(kOrder, x) * (kIsScaled ? 1 : std::exp(-x));
}
constexpr auto kBesselJ0 = [](double x) { return j0(x); };
constexpr auto kBesselJ1 = [](double x) { return j1(x); };
constexpr auto kBesselY0 = [](double x) { return y0(x); };
constexpr auto kBesselY1 = [](double x) { return y1(x); };

template <auto kFunction>
Kernel* MapSpecial(KernelSetup& setup) {
  return Map<kFunction, DType::kFloat64, nullptr, kIterationCost>(setup);
}

}  // namespace

TFC_KERNELS(math, transcendental) {
  TFC_KERNEL(Exp, MapCostly<kExp, kWideInexact, &Loops::exp>).Types("T", kAnyInexact);
  TFC_KERNEL(Expm1, MapCostly<kExpm1, kWideInexact, &Loops::expm1>).Types("T", kAnyInexact);
  TFC_KERNEL(Log, MapCostly<kLog, kWideInexact, &Loops::log>).Types("T", kAnyInexact);
  TFC_KERNEL(Log1p, MapCostly<kLog1p, kWideInexact, &Loops::log1p>).Types("T", kAnyInexact);
  TFC_KERNEL(Xlogy, MapCostly<kXlogy, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Xlog1py, MapCostly<kXlog1py, kWideInexact>).Types("T", kAnyInexact);

  TFC_KERNEL(Sin, MapCostly<kSin, kWideInexact, &Loops::sin>).Types("T", kAnyInexact);
  TFC_KERNEL(Cos, MapCostly<kCos, kWideInexact, &Loops::cos>).Types("T", kAnyInexact);
  TFC_KERNEL(Tan, MapCostly<kTan, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Asin, MapCostly<kAsin, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Acos, MapCostly<kAcos, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Atan, MapCostly<kAtan, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Atan2, MapCostly<kAtan2, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(Sinh, MapCostly<kSinh, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Cosh, MapCostly<kCosh, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Asinh, MapCostly<kAsinh, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Acosh, MapCostly<kAcosh, kWideInexact>).Types("T", kAnyInexact);
  TFC_KERNEL(Atanh, MapCostly<kAtanh, kWideInexact>).Types("T", kAnyInexact);

  TFC_KERNEL(Erf, MapCostly<kErf, kFloatTypes, &Loops::erf>).Types("T", kAnyFloat);
  TFC_KERNEL(Erfc, MapCostly<kErfc, kFloatTypes, &Loops::erfc>).Types("T", kAnyFloat);
  TFC_KERNEL(Erfinv, MapSpecial<special::InverseErf>).Types("T", kAnyFloat);
  TFC_KERNEL(Ndtri, MapSpecial<special::NormalQuantile>).Types("T", kAnyFloat);
  TFC_KERNEL(Lgamma, MapSpecial<special::LogGamma>).Types("T", kAnyFloat);
  TFC_KERNEL(Digamma, MapSpecial<special::Digamma>).Types("T", kAnyFloat);
  TFC_KERNEL(Polygamma, MapSpecial<special::Polygamma>).Types("T", kFloatTypes);
  TFC_KERNEL(Zeta, MapSpecial<special::HurwitzZeta>).Types("T", kFloatTypes);
  TFC_KERNEL(Igamma, MapSpecial<special::LowerGamma>).Types("T", kAnyFloat);
  TFC_KERNEL(Igammac, MapSpecial<special::UpperGamma>).Types("T", kAnyFloat);
  TFC_KERNEL(Betainc, MapSpecial<special::IncompleteBeta>).Types("T", kFloatTypes);

  TFC_KERNEL(BesselI0, MapSpecial<BesselI<0, false>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselI0e, MapSpecial<BesselI<0, true>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselI1, MapSpecial<BesselI<1, false>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselI1e, MapSpecial<BesselI<1, true>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselK0, MapSpecial<BesselK<0, false>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselK0e, MapSpecial<BesselK<0, true>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselK1, MapSpecial<BesselK<1, false>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselK1e, MapSpecial<BesselK<1, true>>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselJ0, MapSpecial<kBesselJ0>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselJ1, MapSpecial<kBesselJ1>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselY0, MapSpecial<kBesselY0>).Types("T", kAnyFloat);
  TFC_KERNEL(BesselY1, MapSpecial<kBesselY1>).Types("T", kAnyFloat);
  TFC_KERNEL(Dawsn, MapSpecial<special::Dawson>).Types("T", kAnyFloat);
  TFC_KERNEL(Expint, MapSpecial<special::ExponentialIntegral>).Types("T", kAnyFloat);
  TFC_KERNEL(FresnelCos, MapSpecial<special::FresnelCos>).Types("T", kAnyFloat);
  TFC_KERNEL(FresnelSin, MapSpecial<special::FresnelSin>).Types("T", kAnyFloat);
  TFC_KERNEL(Spence, MapSpecial<special::Spence>).Types("T", kAnyFloat);
}

}  // namespace tfcore
