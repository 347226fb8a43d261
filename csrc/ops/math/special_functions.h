// Special functions that the C library lacks. Each gives NaN outside its domain, and takes a
// bounded number of steps for any argument.
#pragma once

namespace tfcore::special {

double InverseErf(double y);
// The inverse of the standard normal distribution function.
double NormalQuantile(double p);

// log |gamma(x)|. Unlike std::lgamma, safe to call from many threads.
double LogGamma(double x);
double Digamma(double x);
// The n-th derivative of Digamma.
double Polygamma(double n, double x);
// The sum of (q + k)^-s over k >= 0.
double HurwitzZeta(double s, double q);

// The regularised incomplete functions P(a, x), Q(a, x) and I_x(a, b).
double LowerGamma(double a, double x);
double UpperGamma(double a, double x);
double IncompleteBeta(double a, double b, double x);

}  // namespace tfcore::special
