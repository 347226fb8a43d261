// Bessel functions, and other functions that are defined by integrals. Each gives NaN outside its
// domain, and takes a bounded number of steps for any argument.
#pragma once

namespace tfcore::special {

// exp(-|x|) I(x) and exp(x) K(x), for order 0 or 1.
double ScaledBesselI(int order, double x);
double ScaledBesselK(int order, double x);

double Dawson(double x);
// Ei(x), for x > 0.
double ExponentialIntegral(double x);
double FresnelCos(double x);
double FresnelSin(double x);
// The dilogarithm of 1 - x.
double Spence(double x);

}  // namespace tfcore::special
