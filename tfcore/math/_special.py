"""Special functions."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def erf(x: Any, name: str | None = None) -> Tensor:
    """The error function."""
    return apply_single("Erf", x, name=name)


def erfc(x: Any, name: str | None = None) -> Tensor:
    """Computes `1 - erf(x)`, accurately for large `x`."""
    return apply_single("Erfc", x, name=name)


def erfinv(x: Any, name: str | None = None) -> Tensor:
    """The inverse of `erf`."""
    return apply_single("Erfinv", x, name=name)


def ndtri(x: Any, name: str | None = None) -> Tensor:
    """The inverse of the standard normal distribution function."""
    return apply_single("Ndtri", x, name=name)


def erfcinv(x: Any, name: str | None = None) -> Tensor:
    """The inverse of `erfc`."""
    return tf.multiply(ndtri(to_tensor(x) * 0.5), -math.sqrt(0.5), name)


def lgamma(x: Any, name: str | None = None) -> Tensor:
    """The logarithm of the absolute value of the gamma function."""
    return apply_single("Lgamma", x, name=name)


def digamma(x: Any, name: str | None = None) -> Tensor:
    """The derivative of `lgamma`."""
    return apply_single("Digamma", x, name=name)


def polygamma(a: Any, x: Any, name: str | None = None) -> Tensor:
    """The `a`-th derivative of `digamma`."""
    return apply_single("Polygamma", a, x, name=name)


def igamma(a: Any, x: Any, name: str | None = None) -> Tensor:
    """The lower regularised incomplete gamma function."""
    return apply_single("Igamma", a, x, name=name)


def igammac(a: Any, x: Any, name: str | None = None) -> Tensor:
    """The upper regularised incomplete gamma function."""
    return apply_single("Igammac", a, x, name=name)


def betainc(a: Any, b: Any, x: Any, name: str | None = None) -> Tensor:
    """The regularised incomplete beta function."""
    return apply_single("Betainc", a, b, x, name=name)


def zeta(x: Any, q: Any, name: str | None = None) -> Tensor:
    """The Hurwitz zeta function."""
    return apply_single("Zeta", x, q, name=name)


def lbeta(x: Any, name: str | None = None) -> Tensor:
    """The logarithm of the multivariate beta function, over the last axis."""
    tensor = to_tensor(x)
    return tf.subtract(tf.reduce_sum(lgamma(tensor), -1), lgamma(tf.reduce_sum(tensor, -1)), name)


def bessel_i0(x: Any, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind, of order 0."""
    return apply_single("BesselI0", x, name=name)


def bessel_i1(x: Any, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind, of order 1."""
    return apply_single("BesselI1", x, name=name)


def bessel_i0e(x: Any, name: str | None = None) -> Tensor:
    """Computes `exp(-abs(x)) * bessel_i0(x)`."""
    return apply_single("BesselI0e", x, name=name)


def bessel_i1e(x: Any, name: str | None = None) -> Tensor:
    """Computes `exp(-abs(x)) * bessel_i1(x)`."""
    return apply_single("BesselI1e", x, name=name)


def bessel_j0(x: Any, name: str | None = None) -> Tensor:
    """The Bessel function of the first kind, of order 0."""
    return apply_single("BesselJ0", x, name=name)


def bessel_j1(x: Any, name: str | None = None) -> Tensor:
    """The Bessel function of the first kind, of order 1."""
    return apply_single("BesselJ1", x, name=name)


def bessel_y0(x: Any, name: str | None = None) -> Tensor:
    """The Bessel function of the second kind, of order 0."""
    return apply_single("BesselY0", x, name=name)


def bessel_y1(x: Any, name: str | None = None) -> Tensor:
    """The Bessel function of the second kind, of order 1."""
    return apply_single("BesselY1", x, name=name)


def bessel_k0(x: Any, name: str | None = None) -> Tensor:
    """The modified Bessel function of the second kind, of order 0."""
    return apply_single("BesselK0", x, name=name)


def bessel_k1(x: Any, name: str | None = None) -> Tensor:
    """The modified Bessel function of the second kind, of order 1."""
    return apply_single("BesselK1", x, name=name)


def bessel_k0e(x: Any, name: str | None = None) -> Tensor:
    """Computes `exp(x) * bessel_k0(x)`."""
    return apply_single("BesselK0e", x, name=name)


def bessel_k1e(x: Any, name: str | None = None) -> Tensor:
    """Computes `exp(x) * bessel_k1(x)`."""
    return apply_single("BesselK1e", x, name=name)


def dawsn(x: Any, name: str | None = None) -> Tensor:
    """Dawson's integral."""
    return apply_single("Dawsn", x, name=name)


def expint(x: Any, name: str | None = None) -> Tensor:
    """The exponential integral Ei, for positive `x`."""
    return apply_single("Expint", x, name=name)


def fresnel_cos(x: Any, name: str | None = None) -> Tensor:
    """The integral of `cos(pi * t**2 / 2)` from 0 to `x`."""
    return apply_single("FresnelCos", x, name=name)


def fresnel_sin(x: Any, name: str | None = None) -> Tensor:
    """The integral of `sin(pi * t**2 / 2)` from 0 to `x`."""
    return apply_single("FresnelSin", x, name=name)


def spence(x: Any, name: str | None = None) -> Tensor:
    """The integral of `log(t) / (1 - t)` from 1 to `x`."""
    return apply_single("Spence", x, name=name)
