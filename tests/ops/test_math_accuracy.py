"""The error bounds of the float32 vector functions, and their answers at the edges."""

import math

import numpy as np
import pytest

from tfcore import raw_ops

SMALLEST_NORMAL = np.finfo(np.float32).tiny
EDGES = [0.0, -0.0, np.inf, -np.inf, np.nan, 1, -1, 1e-45, -1e-45, 1e-40, 3.4e38, -3.4e38]


def sample():
    """Every binade, densely where the functions bend, and the edges."""
    rng = np.random.default_rng(0)
    any_bits = rng.integers(2**32, size=40_000, dtype=np.uint32).view(np.float32)
    dense = [rng.uniform(-limit, limit, 30_000) for limit in (1.5, 10, 110)]
    dense.append(np.arange(10_000) * 17 * np.pi / 2)
    return np.concatenate([any_bits[~np.isnan(any_bits)], *dense, EDGES]).astype(np.float32)


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


# Op: the truth in float64, and the bound in units in the last place.
BOUNDS = {
    "Exp": (np.exp, 1.5),
    "Expm1": (np.expm1, 2.5),
    "Log": (np.log, 1),
    "Log1p": (np.log1p, 2),
    "Sin": (np.sin, 2),
    "Cos": (np.cos, 2),
    "Erf": (np.vectorize(math.erf), 2),
    "Erfc": (np.vectorize(math.erfc), 7),
    "Tanh": (np.tanh, 2),
    "Sigmoid": (sigmoid, 3),
    "Softplus": (lambda x: np.logaddexp(0, x), 3),
    "Sqrt": (np.sqrt, 0.5),
    "Rsqrt": (lambda x: 1 / np.sqrt(x), 1.5),
    "Floor": (np.floor, 0),
    "Ceil": (np.ceil, 0),
    "Rint": (np.rint, 0),
}
FLUSH_TO_ZERO = {"Exp", "Erfc", "Sigmoid", "Softplus"}


@pytest.mark.parametrize("op", BOUNDS)
def test_error_bound(op):
    function, bound = BOUNDS[op]
    x = sample()
    got = getattr(raw_ops, op)(**{"features" if op == "Softplus" else "x": x}).numpy()
    with np.errstate(all="ignore"):
        truth = function(x.astype(np.float64))
        if op in FLUSH_TO_ZERO:
            truth[truth < SMALLEST_NORMAL] = 0
        rounded = truth.astype(np.float32)
    ordinary = np.isfinite(rounded) & (truth != 0)
    np.testing.assert_array_equal(got[~ordinary], rounded[~ordinary])
    np.testing.assert_array_equal(np.signbit(got[truth == 0]), np.signbit(truth[truth == 0]))
    errors = np.abs(got[ordinary] - truth[ordinary]) / np.spacing(np.abs(rounded[ordinary]))
    assert errors.max() <= bound, f"at {x[ordinary][errors.argmax()]!r}"


def test_halves_round_to_even():
    x = np.float32([0.5, 1.5, 2.5, -0.5, -2.5, 2**23 - 0.5, 2**23 + 1])
    np.testing.assert_array_equal(raw_ops.Round(x=x).numpy(), np.rint(x))


@pytest.mark.parametrize("op", ["Exp", "Log", "Sin", "Erf", "Tanh"])
def test_result_does_not_depend_on_position(op):
    x = np.random.default_rng(1).uniform(0, 3, 50).astype(np.float32)
    whole = getattr(raw_ops, op)(x=x).numpy()
    for start in range(len(x)):
        np.testing.assert_array_equal(getattr(raw_ops, op)(x=x[start:]).numpy(), whole[start:])


@pytest.mark.parametrize("exponent", [2, 3, 0.5, -1, 0, 2.5])
def test_scalar_exponent(exponent):
    x = sample()[::50]
    with np.errstate(all="ignore"):
        truth = (x.astype(np.float64) ** np.full(len(x), exponent)).astype(np.float32)
    got = raw_ops.Pow(x=x, y=np.float32(exponent)).numpy()
    np.testing.assert_allclose(got, truth, rtol=2e-7, atol=3e-45)
