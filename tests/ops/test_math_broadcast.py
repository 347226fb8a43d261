"""Broadcasting, through every way that the driver can cut an output into tiles."""

import numpy as np
import pytest

from tfcore import errors, raw_ops

PAIRS = [
    ((), ()),
    ((7,), ()),
    ((1, 1), (37,)),
    ((0, 3), (1, 3)),
    ((100_003,), (100_003,)),
    ((100_003,), (1,)),
    ((2, 3), (3,)),
    ((20_001, 3), (3,)),
    ((20_001, 3), (20_001, 1)),
    ((5_000, 1), (1, 7)),
    ((1_001, 100), (100,)),
    ((5, 70, 48), (5, 1, 48)),
    ((300, 257), (257,)),
    ((300, 257), (300, 1)),
    ((9, 10_000), (9, 1)),
    ((6, 50, 41, 5), (6, 1, 1, 5)),
    ((6, 1, 41, 1), (50, 1, 5)),
    ((2, 1) * 7, (1, 2) * 7),
    ((700, 2, 40), (700, 1, 40)),
]


def draw(rng, shape, dtype):
    return np.asarray(rng.integers(-50, 50, shape)).astype(dtype)


@pytest.mark.parametrize("dtype", ["float32", "int8", "int64", "float16", "complex128"])
@pytest.mark.parametrize("shapes", PAIRS, ids=str)
def test_arithmetic(shapes, dtype):
    rng = np.random.default_rng(0)
    x, y = (draw(rng, shape, dtype) for shape in shapes)
    np.testing.assert_array_equal(raw_ops.Sub(x=x, y=y).numpy(), x - y, strict=True)
    np.testing.assert_array_equal(raw_ops.Sub(x=y, y=x).numpy(), y - x, strict=True)


@pytest.mark.parametrize("shapes", PAIRS, ids=str)
def test_bools(shapes):
    rng = np.random.default_rng(1)
    x, y = (draw(rng, shape, "float32") for shape in shapes)
    np.testing.assert_array_equal(raw_ops.Less(x=x, y=y).numpy(), x < y, strict=True)
    both = raw_ops.LogicalAnd(x=np.asarray(x > 0), y=np.asarray(y > 0))
    np.testing.assert_array_equal(both.numpy(), (x > 0) & (y > 0), strict=True)


@pytest.mark.parametrize("dtype", ["float32", "uint8", "int16", "float64", "complex128"])
def test_select_over_random_shapes(dtype):
    rng = np.random.default_rng(2)
    for _ in range(100):
        full = rng.choice([1, 2, 3, 5, 17, 33], rng.integers(5))
        condition, t, e = (
            draw(rng, np.where(rng.random(len(full)) < 0.4, 1, full)[rng.integers(2) :], dtype)
            for _ in range(3)
        )
        condition = np.asarray(condition.real > 20)
        got = raw_ops.SelectV2(condition=condition, t=t, e=e).numpy()
        np.testing.assert_array_equal(got, np.where(condition, t, e), strict=True)


def test_strings():
    x = np.array([[b"row %d " % i * (i % 5)] for i in range(100)], object)
    y = np.array([b"", b"tail"], object)
    assert raw_ops.Add(x=x, y=y).numpy().tolist() == (x + y).tolist()
    assert raw_ops.Equal(x=x, y=y).numpy().tolist() == (x == y).tolist()
    chosen = raw_ops.SelectV2(condition=np.array([True, False]), t=x, e=y)
    assert chosen.numpy().tolist() == np.where([True, False], x, y).tolist()


def test_select_picks_rows():
    x, y = np.zeros((2, 2), np.float32), np.ones((2, 2), np.float32)
    got = raw_ops.Select(condition=np.array([True, False]), x=x, y=y)
    assert got.numpy().tolist() == [[0, 0], [1, 1]]
    with pytest.raises(errors.InvalidArgumentError, match="condition"):
        raw_ops.Select(condition=np.array([True]), x=x, y=y)


def test_shapes_that_do_not_broadcast():
    x, y = np.zeros(2, np.float32), np.zeros(3, np.float32)
    for op in (raw_ops.AddV2, raw_ops.Equal):
        with pytest.raises(errors.InvalidArgumentError, match=r"\[2\].*\[3\]"):
            op(x=x, y=y)
    assert raw_ops.Equal(x=x, y=y, incompatible_shape_error=False).numpy().tolist() is False
    assert raw_ops.NotEqual(x=x, y=y, incompatible_shape_error=False).numpy().tolist() is True
