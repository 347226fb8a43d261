#include "ops/math/integral_functions.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <complex>
#include <numbers>

namespace tfcore::special {
namespace {

using std::numbers::pi;

// The sum of a series whose term k is term k - 1 times ratio(k), with term 0 equal to 1. It ends
// once the terms no longer count.
template <typename Ratio>
double Series(Ratio ratio, int most_terms = 400) {
  double term = 1, sum = 1;
  for (int k = 1; k < most_terms && std::abs(term) > DBL_EPSILON / 8 * std::abs(sum); ++k) {
    term *= ratio(static_cast<double>(k));
    sum += term;
  }
  return sum;
}

// Where an asymptotic series is cut off. Each is used only where its terms shrink for that long.
constexpr int kAsymptoticTerms = 36;

// C(x) + i S(x)
std::complex<double> Fresnel(double x) {
  if (x < 0) return -Fresnel(-x);
  const std::complex<double> limit(0.5, 0.5);
  if (x > 1 / DBL_EPSILON) return limit;
  if (x < 1.5) {
    std::complex<double> term = x, sum = x;
    for (int k = 1; k < 36; ++k) {
      term *= std::complex<double>(0, pi / 2 * x * x / k);
      sum += term / (2.0 * k + 1);
    }
    return sum;
  }
  // The continued fraction of erfc(z).
  const std::complex<double> z = std::complex<double>(x, -x) * (std::sqrt(pi) / 2);
  std::complex<double> fraction = z;
  for (int k = 120; k > 0; --k) fraction = z + (k / 2.0) / fraction;
  const double angle = pi / 2 * std::fmod(x * x, 4);
  const std::complex<double> phase(std::cos(angle), std::sin(angle));
  return limit * (1.0 - phase / (std::sqrt(pi) * fraction));
}

// For |z| <= 1/2.
double Dilogarithm(double z) {
  return z * Series([&](double k) { return z * k * k / ((k + 1) * (k + 1)); });
}

}  // namespace

double ScaledBesselI(int order, double x) {
  const double size = std::abs(x);
  if (size < 25) {
    const double sum = Series([&](double k) { return x * x / (4 * k * (k + order)); });
    return (order == 0 ? 1 : x / 2) * sum * std::exp(-size);
  }
  const double sum =
      Series([&](double k) { return ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size); },
             kAsymptoticTerms);
  return std::copysign(sum / std::sqrt(2 * pi * size), order == 0 ? 1 : x);
}

// The integral of exp(-x (cosh t - 1)) cosh(order t) over t > 0. For so smooth a function, the
// trapezoidal rule is exact to rounding.
double ScaledBesselK(int order, double x) {
  if (!(x > 0)) return x == 0 ? INFINITY : NAN;
  if (x < 1e-20) return order == 0 ? std::numbers::ln2 - std::numbers::egamma - std::log(x) : 1 / x;
  if (std::isinf(x)) return 0;
  const double step = std::min(0.2, 0.5 / std::sqrt(x));
  double sum = 0.5, exponent = 0;
  for (int k = 1; exponent < 50; ++k) {
    const double half_sinh = std::sinh(k * step / 2);
    exponent = 2 * half_sinh * half_sinh * x;
    sum += std::exp(-exponent) * std::cosh(order * k * step);
  }
  return sum * step;
}

double Dawson(double x) {
  const double square = x * x;
  if (square < 42) {
    return x * std::exp(-square) *
           Series([&](double k) { return square * (2 * k - 1) / (k * (2 * k + 1)); });
  }
  return Series([&](double k) { return (2 * k - 1) / (2 * square); }, kAsymptoticTerms) / (2 * x);
}

double ExponentialIntegral(double x) {
  if (!(x > 0)) return NAN;
  if (x < 42) {
    const double sum = x * Series([&](double k) { return x * k / ((k + 1) * (k + 1)); });
    return std::numbers::egamma + std::log(x) + sum;
  }
  if (std::isinf(x)) return x;
  return std::exp(x) / x * Series([&](double k) { return k / x; }, kAsymptoticTerms);
}

double FresnelCos(double x) { return Fresnel(x).real(); }
double FresnelSin(double x) { return Fresnel(x).imag(); }

double Spence(double x) {
  if (!(x >= 0)) return NAN;
  if (x > 1.5) return -Spence(1 / x) - std::log(x) * std::log(x) / 2;
  if (x >= 0.5) return Dilogarithm(1 - x);
  return pi * pi / 6 - (x == 0 ? 0 : std::log(x) * std::log1p(-x)) - Dilogarithm(x);
}

}  // namespace tfcore::special
