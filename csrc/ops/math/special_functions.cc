#include "ops/math/special_functions.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace tfcore::special {
namespace {

using std::numbers::pi;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kErfSlope = 2 * std::numbers::inv_sqrtpi;

// The Bernoulli numbers B2, B4, ... Series in them reach double precision from kAsymptotic on.
constexpr double kBernoulli[] = {1.0 / 6,         -1.0 / 30,        1.0 / 42, -1.0 / 30,
                                 5.0 / 66,        -691.0 / 2730,    7.0 / 6,  -3617.0 / 510,
                                 43867.0 / 798.0, -174611.0 / 330.0};
constexpr int kAsymptotic = 10;

bool IsInteger(double x) { return x == std::floor(x); }

// Newton's method, where step(x) is f(x) / f'(x) and the start is close.
template <typename Step>
double Refine(double x, Step step) {
  for (int i = 0; i < 8; ++i) {
    const double change = step(x);
    if (!std::isfinite(change)) break;
    x -= change;
    if (std::abs(change) <= 1e-9 * std::abs(x)) break;
  }
  return x;
}

// For q <= 1/2. It solves for the logarithm, which is nearly a parabola.
double InverseErfc(double q) {
  if (q <= 0) return q == 0 ? kInfinity : kNan;
  const double depth = -std::log(q);
  return Refine(std::sqrt(depth - std::log(pi * depth) / 2), [q](double x) {
    const double tail = std::erfc(x);
    return -std::log(tail / q) * (tail / std::exp(-x * x)) / kErfSlope;
  });
}

// t - log(1 + t), without cancellation near 0.
double LogDeficit(double t) {
  if (std::abs(t) > 0.1) return t - std::log1p(t);
  double sum = 0;
  for (int k = 18; k >= 2; --k) sum = 1.0 / k - t * sum;
  return t * t * sum;
}

// x^a e^-x / gamma(a). For large a, Stirling's series cancels the large terms exactly.
double GammaWeight(double a, double x) {
  if (a < kAsymptotic || x < a / 2) return std::exp(a * std::log(x) - x - LogGamma(a));
  double correction = 0, power = 1 / a;
  for (int k = 2; double bernoulli : kBernoulli) {
    correction += bernoulli / (k * (k - 1)) * power;
    power /= a * a;
    k += 2;
  }
  return std::sqrt(a / (2 * pi)) * std::exp(-a * LogDeficit((x - a) / a) - correction);
}

struct Term {
  double numerator;
  double denominator;
};

// first + n1 / (d1 + n2 / (d2 + ...)), by Lentz's method. NaN if it does not settle.
template <typename Terms>
double ContinuedFraction(double first, Terms term) {
  const auto nonzero = [](double x) { return std::abs(x) < 1e-300 ? 1e-300 : x; };
  double value = nonzero(first), c = value, d = 0;
  for (int k = 1; k < 100000 && !std::isnan(value); ++k) {
    const Term next = term(k);
    c = nonzero(next.denominator + next.numerator / c);
    d = 1 / nonzero(next.denominator + next.numerator * d);
    value *= c * d;
    if (std::abs(c * d - 1) <= kEpsilon) return value;
  }
  return kNan;
}

struct Tails {
  double lower;
  double upper;
};

// The first term of Temme's uniform expansion, within 1e-12 for a above a million.
Tails LargeGammaTails(double a, double x) {
  const double t = (x - a) / a, deficit = LogDeficit(t);
  const double eta = std::copysign(std::sqrt(2 * deficit), t);
  const double first = std::abs(t) < 1e-4 ? eta / 12 - 1.0 / 3 : 1 / t - 1 / eta;
  const double rest = first * std::exp(-a * deficit) / std::sqrt(2 * pi * a);
  const double z = eta * std::sqrt(a / 2);
  return {std::erfc(-z) / 2 - rest, std::erfc(z) / 2 + rest};
}

Tails GammaTails(double a, double x) {
  if (!(a > 0 && x >= 0) || (a == kInfinity && x == kInfinity)) return {kNan, kNan};
  if (x == 0 || a == kInfinity) return {0, 1};
  if (x == kInfinity) return {1, 0};
  if (a > 1e6) return LargeGammaTails(a, x);
  const double weight = GammaWeight(a, x);
  if (x < a + 1) {
    double sum = 1, term = 1;
    for (int k = 1; term > kEpsilon * sum; ++k) sum += term *= x / (a + k);
    const double lower = std::fmin(weight / a * sum, 1);
    return {lower, 1 - lower};
  }
  if (weight == 0) return {1, 0};
  const double upper = weight / ContinuedFraction(x + 1 - a, [=](int k) {
                         return Term{k * (a - k), x + 1 - a + 2 * k};
                       });
  return {1 - upper, upper};
}

}  // namespace

double InverseErf(double y) {
  if (std::abs(y) >= 0.5) return std::copysign(InverseErfc(1 - std::abs(y)), y);
  return Refine(y / kErfSlope * (1 + pi / 12 * y * y),
                [y](double x) { return (std::erf(x) - y) * std::exp(x * x) / kErfSlope; });
}

double NormalQuantile(double p) {
  return std::numbers::sqrt2 * (p < 0.25 ? -InverseErfc(2 * p) : InverseErf(2 * p - 1));
}

double LogGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double Digamma(double x) {
  if (x == 0) return -1 / x;
  if (x < 0) return IsInteger(x) ? kNan : Digamma(1 - x) - pi / std::tan(pi * (x - std::round(x)));
  double sum = 0;
  while (x < kAsymptotic) sum -= 1 / x++;
  const double ratio = 1 / (x * x);
  double power = ratio;
  for (int k = 2; double bernoulli : kBernoulli) {
    sum -= bernoulli / k * power;
    power *= ratio;
    k += 2;
  }
  return sum + std::log(x) - 0.5 / x;
}

double Polygamma(double n, double x) {
  if (n < 0 || !IsInteger(n)) return kNan;
  if (n == 0) return Digamma(x);
  return (IsInteger(n / 2) ? -1 : 1) * std::tgamma(n + 1) * HurwitzZeta(n + 1, x);
}

double HurwitzZeta(double s, double q) {
  if (s == 1) return kInfinity;
  if (!(s > 1) || std::isnan(q)) return kNan;
  if (q <= 0) {
    const bool even = IsInteger(s / 2);
    if (IsInteger(q)) return even ? kInfinity : kNan;
    if (!IsInteger(s)) return kNan;
    // However many negative terms there are, they are a difference of two positive sums.
    const double negative = HurwitzZeta(s, std::ceil(q) - q) - HurwitzZeta(s, 1 - q);
    return HurwitzZeta(s, q - std::floor(q)) + (even ? negative : -negative);
  }
  // A few terms, and the Euler-Maclaurin formula for the rest.
  double sum = 0;
  for (int k = 0; k < kAsymptotic; ++k) sum += std::pow(q + k, -s);
  const double a = q + kAsymptotic;
  double factor = std::pow(a, 1 - s) / (s - 1);
  if (factor == 0) return sum;
  sum += factor * (1 + (s - 1) / (2 * a));
  for (int k = 2; double bernoulli : kBernoulli) {
    factor *= (s + k - 3) * (s + k - 2) / (k * (k - 1) * a * a);
    sum += bernoulli * factor;
    k += 2;
  }
  return sum;
}

double LowerGamma(double a, double x) { return x == 0 ? 0 : GammaTails(a, x).lower; }

double UpperGamma(double a, double x) { return GammaTails(a, x).upper; }

double IncompleteBeta(double a, double b, double x) {
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1)) return kNan;
  // In these limits all of the mass is at one end.
  const bool at_zero = a == 0 || b == kInfinity, at_one = b == 0 || a == kInfinity;
  if (a == b && at_zero) return kNan;
  if (x == 0 || x == 1) return x;
  if (at_zero || at_one) return at_zero ? 1 : 0;

  const double weight =
      std::exp(a * std::log(x) + b * std::log1p(-x) + LogGamma(a + b) - LogGamma(a) - LogGamma(b));
  // The fraction converges fast below the mean. Above it, I_x(a, b) = 1 - I_{1-x}(b, a).
  const auto tail = [weight](double p, double q, double y) {
    return weight / p / ContinuedFraction(1, [=](int k) {
             const int m = k / 2;
             const double product = k % 2 ? -(p + m) * (p + q + m) : m * (q - m);
             return Term{product * y / ((p + (k - 1)) * (p + k)), 1};
           });
  };
  return x < (a + 1) / (a + b + 2) ? tail(a, b, x) : 1 - tail(b, a, 1 - x);
}

}  // namespace tfcore::special
