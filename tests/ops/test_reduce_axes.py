"""Reductions and scans along axes."""

import itertools
import math
import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops

SHAPES = [(5,), (70_001,), (3, 67), (33_001, 3), (300, 1_100), (2, 20_000), (3, 1, 150, 7, 18)]


def reduce(op, x, axes, **attrs):
    return getattr(raw_ops, op)(input=x, axis=np.array(axes, np.int32), **attrs).numpy()


def subsets(rank):
    return [s for size in range(rank + 1) for s in itertools.combinations(range(rank), size)]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64", "int16"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_choice_of_axes(shape, dtype):
    x = np.random.default_rng(0).integers(-999, 999, shape).astype(dtype)
    for axes in subsets(len(shape)):
        total = x.sum(axes, dtype=np.int64)
        assert_array_equal(reduce("Sum", x, axes), total.astype(dtype), strict=True)
        mean = np.asarray(total / (x.size // total.size)).astype(dtype)
        assert_array_equal(reduce("Mean", x, axes), mean, strict=True)
        assert_array_equal(reduce("Max", x, axes), x.max(axes), strict=True)
        assert_array_equal(reduce("Min", x, axes, keep_dims=True), x.min(axes, keepdims=True))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_products_and_norms(dtype):
    x = np.random.default_rng(1).uniform(0.8, 1.2, (6, 5, 21))
    x = (x * (0.6 + 0.8j if dtype == "complex64" else -1)).astype(dtype)
    wide = x.astype(np.complex128)
    for axes in subsets(3):
        assert_allclose(reduce("Prod", x, axes), wide.prod(axes), rtol=1e-6)
        norm = np.sqrt((np.abs(wide) ** 2).sum(axes))
        assert_allclose(reduce("EuclideanNorm", x, axes), norm, rtol=1e-6)
    assert_allclose(raw_ops.L2Loss(t=x.real).numpy(), (wide.real**2).sum() / 2, rtol=1e-6)


def test_all_and_any():
    x = np.random.default_rng(2).random((4, 3, 5)) < 0.8
    for axes in subsets(3):
        assert_array_equal(reduce("All", x, axes), x.all(axes), strict=True)
        assert_array_equal(reduce("Any", ~x, axes), (~x).any(axes), strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float16", ml_dtypes.bfloat16, "uint8"])
def test_mean_of_four_million_pixels(dtype):
    pixels = np.tile(np.array([201, 117, 55], dtype), (2000, 2000, 1))
    assert reduce("Mean", pixels, [0, 1]).tolist() == [201, 117, 55]
    assert reduce("Mean", pixels.transpose(2, 0, 1), [1, 2]).tolist() == [201, 117, 55]


def test_float64_error_does_not_grow_with_length():
    for shape in [(2_000_000,), (1_000_000, 2)]:
        assert_allclose(reduce("Mean", np.full(shape, 0.1), [0]), 0.1, rtol=1e-13)


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint32", "uint64"])
def test_integer_means_do_not_overflow(dtype):
    for extreme in (np.iinfo(dtype).min, np.iinfo(dtype).max):
        x = np.full((300, 2), extreme, dtype)
        assert reduce("Mean", x, [0]).tolist() == [extreme] * 2
        assert reduce("Mean", x, [0, 1]).tolist() == extreme


def test_thread_count_changes_no_bit():
    program = (
        "import numpy as np; from tfcore import raw_ops\n"
        "x = np.random.default_rng(0).normal(size=(40, 300, 50))\n"
        "for axes in [0], [1], [2], [0, 1], [0, 2], [0, 1, 2]:\n"
        "    print(raw_ops.Sum(input=x, axis=np.int32(axes)).numpy().tobytes().hex())"
    )
    one, many = (
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "TFCORE_NUM_THREADS": threads}
        )
        for threads in "15"
    )
    assert one == many


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_nan_wins_wherever_it_is(dtype):
    x = np.where(np.eye(83, dtype=bool), np.nan, 1).astype(dtype)
    for op, axis in itertools.product(["Max", "Min"], [0, 1]):
        assert np.isnan(reduce(op, x, [axis])).all()


def test_empty_reductions():
    floats, ints = np.zeros((0, 1), np.float16), np.zeros((0, 1), np.int8)
    expected = {"Sum": 0, "Prod": 1, "Mean": np.nan, "Max": -np.inf, "Min": np.inf}
    for op, value in expected.items():
        assert_array_equal(reduce(op, floats, [0]), [value])
        assert reduce(op, floats, [1]).shape == (0,)
    assert [reduce(op, ints, [0])[0] for op in expected] == [0, 1, 0, -128, 127]
    assert [reduce(op, ints > 0, [0])[0] for op in ("All", "Any")] == [True, False]


@pytest.mark.parametrize(("axes", "message"), [([2], "2"), ([-3], "-3"), ([0, -2], "twice")])
def test_bad_axes(axes, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        reduce("Sum", np.zeros((2, 2)), axes)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int64", "uint8"])
@pytest.mark.parametrize("shape", [(1,), (50, 3), (9, 1_001), (3, 40, 300)], ids=str)
def test_arg_extremes_find_the_first(shape, dtype):
    x = np.random.default_rng(3).integers(0, 20, shape).astype(dtype)
    for axis in range(-len(shape), 0):
        assert_array_equal(raw_ops.ArgMax(input=x, dimension=axis).numpy(), x.argmax(axis))
        assert_array_equal(raw_ops.ArgMin(input=x, dimension=axis).numpy(), x.argmin(axis))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_arg_extremes_pass_over_nan(dtype):
    x = np.array([[np.nan, 1, 2], [np.nan] * 3, [-np.inf] * 3], dtype)
    assert raw_ops.ArgMax(input=x, dimension=1).numpy().tolist() == [2, 0, 0]
    assert raw_ops.ArgMin(input=x, dimension=1).numpy().tolist() == [1, 0, 0]


def test_bad_arg_extremes():
    with pytest.raises(errors.InvalidArgumentError, match="empty"):
        raw_ops.ArgMax(input=np.zeros((0, 2)), dimension=0)
    with pytest.raises(errors.InvalidArgumentError, match="do not fit in int16"):
        raw_ops.ArgMax(input=np.zeros(2**15 + 1), dimension=0, output_type=np.int16)


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("op", "ufunc"),
    [("Cumsum", np.add), ("Cumprod", np.multiply), ("CumulativeLogsumexp", np.logaddexp)],
)
def test_scans(op, ufunc, reverse, exclusive):
    x = np.random.default_rng(4).uniform(0.9, 1.1, (4, 5, 300)).astype(np.float32)
    for axis in range(3):
        front = np.moveaxis(x, axis, 0)[:: -1 if reverse else 1].astype(np.float64)
        totals = ufunc.accumulate(np.insert(front, 0, ufunc.identity, axis=0))
        totals = (totals[:-1] if exclusive else totals[1:])[:: -1 if reverse else 1]
        got = getattr(raw_ops, op)(x=x, axis=axis, exclusive=exclusive, reverse=reverse)
        assert_allclose(got.numpy(), np.moveaxis(totals, 0, axis), rtol=1e-7)


def test_cumsum_accumulates_widely():
    assert raw_ops.Cumsum(x=np.ones(5000, np.float16), axis=0).numpy()[-1] == 5000
    tenths = np.full(1_000_000, 0.1, np.float32)
    assert raw_ops.Cumsum(x=tenths, axis=0).numpy()[-1] == np.float32(math.fsum(tenths))
