"""Special functions, against closed forms and the standard library."""

import itertools
import math
from statistics import NormalDist

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import raw_ops


def call(op, **arguments):
    arrays = {name: np.asarray(value, np.float64) for name, value in arguments.items()}
    return getattr(raw_ops, op)(**arrays).numpy()


def test_normal_quantile():
    p = [1e-300, 1e-30, 1e-5, 0.1, 0.249, 0.25, 0.4, 0.5, 0.75, 0.99, 1 - 1e-12]
    assert_allclose(call("Ndtri", x=p), [NormalDist().inv_cdf(value) for value in p], rtol=1e-14)
    assert_array_equal(call("Ndtri", x=[0, 1, -1, 2]), [-np.inf, np.inf, np.nan, np.nan])


def test_inverse_erf():
    x = [-2, -0.5, -1e-200, 0, 1e-9, 0.3, 0.47, 0.48, 1.5]
    assert_allclose(call("Erfinv", x=[math.erf(value) for value in x]), x, rtol=1e-14)
    assert_array_equal(call("Erfinv", x=[-1, 1, 1.5]), [-np.inf, np.inf, np.nan])


def test_gamma_and_its_derivatives():
    x = np.array([-2.5, 0.01, 0.5, 3.3, 9.9, 150])
    assert_allclose(call("Lgamma", x=x), [math.lgamma(value) for value in x], rtol=1e-13)
    slope = [(math.lgamma(value + 1e-6) - math.lgamma(value - 1e-6)) / 2e-6 for value in x]
    assert_allclose(call("Digamma", x=x), slope, rtol=1e-7)
    assert_allclose(call("Digamma", x=1), -np.euler_gamma, rtol=1e-14)
    for n in range(3):
        change = call("Polygamma", a=n, x=x + 1e-6) - call("Polygamma", a=n, x=x - 1e-6)
        assert_allclose(call("Polygamma", a=n + 1, x=x), change / 2e-6, rtol=1e-6)


def test_zeta():
    assert_allclose(call("Zeta", x=[2, 4], q=1), [np.pi**2 / 6, np.pi**4 / 90], rtol=1e-14)
    for s, q in itertools.product([7, 8, 60], [-3.25, 0.1, 4]):
        direct = math.fsum((q + k) ** -s for k in range(2000))
        assert_allclose(call("Zeta", x=s, q=q), direct, rtol=1e-13)
    # Over all integers k, the sum of (k + 1/2)^-2 is pi^2.
    assert_allclose(call("Zeta", x=2, q=-1e15 - 0.5), np.pi**2, rtol=1e-13)


@pytest.mark.parametrize("a", [1, 3, 25, 400, 1_500_000])
def test_incomplete_gamma_is_a_poisson_tail(a):
    for x in a + math.sqrt(a) * np.array([-0.9, 0, 0.01, 1.5, 4]):
        # Poisson probabilities around the mode, each from the one before, scaled to sum to 1.
        counts = np.arange(max(0, int(x - 12 * x**0.5 - 30)), int(x + 12 * x**0.5 + 30))
        mass = np.cumprod(np.append(1, x / counts[1:]))
        upper = mass[counts < a].sum() / mass.sum()
        assert_allclose(call("Igammac", a=a, x=x), upper, rtol=1e-9)
        assert_allclose(call("Igamma", a=a, x=x), 1 - upper, rtol=1e-9)


def test_incomplete_gamma_of_one_half_is_erf():
    x = np.array([1e-8, 0.5, 1.3, 6])
    assert_allclose(call("Igamma", a=0.5, x=x**2), [math.erf(value) for value in x], rtol=1e-13)
    assert_allclose(call("Igammac", a=0.5, x=x**2), [math.erfc(value) for value in x], rtol=1e-13)


@pytest.mark.parametrize(("a", "b"), [(1, 1), (2, 7), (40, 3), (150, 200)])
def test_incomplete_beta_is_a_binomial_tail(a, b):
    n = a + b - 1
    for x in (0.01, 0.3, 0.43, 0.95):
        tail = math.fsum(math.comb(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))
        assert_allclose(call("Betainc", a=a, b=b, x=x), tail, rtol=1e-11)


def test_extreme_arguments_finish():
    values = [-np.inf, -1e300, -1.5, 0, 5e-324, 0.5, 1e6, 1e18, 1e300, np.inf, np.nan]
    a, b = np.meshgrid(values, values)
    for probability in (call("Igamma", a=a, x=b), call("Betainc", a=a, b=b, x=0.5)):
        assert not np.any((probability < 0) | (probability > 1))
    assert not np.any(call("Zeta", x=a, q=np.abs(b)) < 0)
