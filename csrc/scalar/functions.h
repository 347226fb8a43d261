// The elementwise functions that are more than one operator or one call of <cmath>.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "scalar/host_device.h"

namespace tfcore::scalar {

// Defines a function object whose operands have any one type T.
#define TFC_SCALAR_FUNCTION(Name, operands, ...)     \
  struct Name {                                      \
    template <typename T>                            \
    TFC_HOST_DEVICE auto operator() operands const { \
      return __VA_ARGS__;                            \
    }                                                \
  }

// Both keep a real number's type.
template <typename T>
TFC_HOST_DEVICE T Conjugate(T x) {
  if constexpr (std::is_arithmetic_v<T>) {
    return x;
  } else {
    return conj(x);
  }
}

template <typename T>
TFC_HOST_DEVICE auto RealPart(T x) {
  if constexpr (std::is_arithmetic_v<T>) {
    return x;
  } else {
    return x.real();
  }
}

// Rounds towards zero and saturates. NaN gives 0.
template <typename Integer>
struct ToInteger {
  static constexpr Integer kLeast = std::numeric_limits<Integer>::min();
  static constexpr Integer kMost = std::numeric_limits<Integer>::max();

  template <typename Float>
  TFC_HOST_DEVICE Integer operator()(Float x) const {
    if (x >= static_cast<Float>(kMost)) return kMost;
    if (x > static_cast<Float>(kLeast)) return static_cast<Integer>(x);
    if (x == x) return kLeast;
    return 0;
  }
};

// NaN wins in these two.
TFC_SCALAR_FUNCTION(Maximum, (T x, T y), y > x || y != y ? y : x);
TFC_SCALAR_FUNCTION(Minimum, (T x, T y), y < x || y != y ? y : x);
TFC_SCALAR_FUNCTION(SquaredDifference, (T x, T y), Conjugate(x - y) * (x - y));
TFC_SCALAR_FUNCTION(DivNoNan, (T x, T y), y == T() ? T() : x / y);
TFC_SCALAR_FUNCTION(MulNoNan, (T x, T y), y == T() ? T() : x * y);
TFC_SCALAR_FUNCTION(Xdivy, (T x, T y), x == T() ? T() : x / y);

// The gradients of 1/x, sqrt and rsqrt, from their results. A zero `dy` gives zero, even at a pole.
TFC_SCALAR_FUNCTION(ReciprocalGrad, (T y, T dy), MulNoNan()(-Conjugate(T(y) * y), dy));
TFC_SCALAR_FUNCTION(SqrtGrad, (T y, T dy), Xdivy()(dy, Conjugate(y + y)));
TFC_SCALAR_FUNCTION(RsqrtGrad, (T y, T dy),
                    dy == T() ? T()
                              : (T(-0.5) * Conjugate(y)) * (Conjugate(y) * (Conjugate(y) * dy)));

struct Sigmoid {
  template <typename T>
  TFC_HOST_DEVICE T operator()(T x) const {
    using std::exp;  // Lookup finds the overload for complex numbers by itself.
    const bool negative = RealPart(x) < 0;
    const T small = exp(negative ? x : -x);
    return (negative ? small : T(1)) / (small + T(1));
  }
};

inline constexpr double kSeluScale = 1.0507009873554804934;
inline constexpr double kSeluSaturation = 1.7580993408473768599;

TFC_SCALAR_FUNCTION(Relu, (T x), Larger(x, T()));
TFC_SCALAR_FUNCTION(Relu6, (T x), Clamp(x, T(), T(6)));
TFC_SCALAR_FUNCTION(LeakyRelu, (T x, T alpha), x > 0 ? x : x * alpha);
TFC_SCALAR_FUNCTION(Elu, (T x), x < 0 ? std::expm1(x) : x);
TFC_SCALAR_FUNCTION(Selu, (T x), x < 0 ? T(kSeluSaturation) * std::expm1(x) : T(kSeluScale) * x);
TFC_SCALAR_FUNCTION(Softplus, (T x), Relu()(x) + std::log1p(std::exp(-std::abs(x))));
TFC_SCALAR_FUNCTION(Softsign, (T x), x / (std::abs(x) + 1));

// Here x is the activation's input, y its output, and dy the gradient of the output.
TFC_SCALAR_FUNCTION(ReluGrad, (T dy, T x), T(x > 0) * dy);
TFC_SCALAR_FUNCTION(Relu6Grad, (T dy, T x), T(x > 0 && x < 6) * dy);
TFC_SCALAR_FUNCTION(LeakyReluGrad, (T dy, T x, T alpha), x > 0 ? dy : dy * alpha);
TFC_SCALAR_FUNCTION(EluGrad, (T dy, T y), y < 0 ? dy * (y + 1) : dy);
TFC_SCALAR_FUNCTION(SeluGrad, (T dy, T y), (y >= 0 ? T(kSeluScale) : y + T(kSeluSaturation)) * dy);
TFC_SCALAR_FUNCTION(SoftplusGrad, (T dy, T x), Sigmoid()(x) * dy);
TFC_SCALAR_FUNCTION(SoftsignGrad, (T dy, T x), dy / ((std::abs(x) + 1) * (std::abs(x) + 1)));
TFC_SCALAR_FUNCTION(TanhGrad, (T y, T dy), (T(1) - y * y) * dy);
TFC_SCALAR_FUNCTION(SigmoidGrad, (T y, T dy), (dy * y) * (T(1) - y));

}  // namespace tfcore::scalar
