"""MatMul and BatchMatMul against NumPy."""

import itertools

import numpy as np
import pytest

import tfcore as tf

FLAGS = list(itertools.product([False, True], repeat=2))
# Each path: dot products, streamed, copied and packed weights, several slices, blocks and threads.
SIZES = [
    (1, 1, 1),
    (1, 1, 9000),
    (1, 300, 200),
    (3, 70, 129),
    (300, 1, 77),
    (70, 3, 40),
    (5, 1100, 150),
    (37, 53, 301),
    (64, 64, 64),
    (49, 600, 530),
    (450, 130, 270),
    (7, 272, 519),
    (13, 160, 300),
    (20, 96, 515),
    (33, 1040, 70),
    (250, 201, 180),
    (230, 300, 1100),
    (700, 17, 5),
    (0, 4, 5),
    (4, 0, 5),
    (4, 5, 0),
]


def integers(rng, shape, dtype):
    """Small whole numbers, whose products and sums are exact in any order."""
    values = rng.integers(-4, 5, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.integers(-4, 5, shape)
    return values.astype(dtype)


def stored(matrices, adjoint):
    return np.ascontiguousarray(matrices.conj().swapaxes(-1, -2)) if adjoint else matrices


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("transpose_a", "transpose_b"), FLAGS)
def test_every_path_is_exact_on_whole_numbers(run_op, dtype, transpose_a, transpose_b):
    rng = np.random.default_rng(0)
    for m, n, k in SIZES + rng.integers(1, 80, (25, 3)).tolist():
        a, b = integers(rng, (m, k), dtype), integers(rng, (k, n), dtype)
        operands = {"a": stored(a, transpose_a), "b": stored(b, transpose_b)}
        got = run_op("MatMul", "a", **operands, transpose_a=transpose_a, transpose_b=transpose_b)
        np.testing.assert_array_equal(got, a @ b, err_msg=f"{m, n, k}", strict=True)


@pytest.mark.parametrize("rows", [1, 8])
def test_long_sums_stay_accurate(rows):
    rng = np.random.default_rng(1)
    a, b = rng.random((rows, 200_000), np.float32), rng.random((200_000, rows), np.float32)
    np.testing.assert_allclose(tf.raw_ops.MatMul(a=a, b=b).numpy(), a.astype(float) @ b, rtol=3e-6)


def test_nan_and_infinity_stay_in_their_row_and_column(run_op):
    a, b = np.ones((9, 21), np.float32), np.ones((21, 19), np.float32)
    a[4, 20], b[0, 18] = np.nan, np.inf
    expected = np.full((9, 19), 21, np.float32)
    expected[:, 18], expected[4] = np.inf, np.nan
    np.testing.assert_array_equal(run_op("MatMul", "a", a=a, b=b), expected)


@pytest.mark.parametrize(
    "dtype", ["float16", "float32", "int16", "int32", "int64", "uint8", "uint64", "complex64"]
)
@pytest.mark.parametrize(("adj_x", "adj_y"), FLAGS)
def test_batches_broadcast(run_op, dtype, adj_x, adj_y):
    rng = np.random.default_rng(2)
    batches = [((), ()), ((3,), (3,)), ((2, 3), ()), ((), (2,)), ((2, 1), (1, 3)), ((0,), (1,))]
    for (left, right), (m, n, k) in itertools.product(batches, [(1, 5, 3), (7, 70, 66)]):
        x, y = integers(rng, (*left, m, k), dtype), integers(rng, (*right, k, n), dtype)
        operands = {"x": stored(x, adj_x), "y": stored(y, adj_y)}
        got = run_op("BatchMatMulV2", "x", **operands, adj_x=adj_x, adj_y=adj_y)
        np.testing.assert_array_equal(got, x @ y, strict=True)


def test_matmul_transposes_without_conjugating():
    a = np.array([[1 + 2j, 3j]])
    got = tf.raw_ops.MatMul(a=a, b=a, transpose_a=True).numpy()
    np.testing.assert_array_equal(got, a.T @ a)


def test_narrow_operands_accumulate_in_the_output_type():
    x, y = np.full((2, 3, 50), -128, np.int8), np.full((50, 4), 255, np.uint8)
    got = tf.raw_ops.BatchMatMulV3(x=x, y=y, Tout=tf.int32).numpy()
    np.testing.assert_array_equal(got, x.astype(np.int32) @ y.astype(np.int32), strict=True)


@pytest.mark.parametrize(
    ("op", "left", "right", "message"),
    [
        ("MatMul", (2, 3), (4, 5), "inner dimensions are 3 and 4"),
        ("MatMul", (3,), (3, 5), "left operand must be a matrix"),
        ("MatMul", (2, 3), (1, 3, 5), "right operand must be a matrix"),
        ("BatchMatMul", (1, 2, 3), (4, 3, 5), "batch dimensions"),
        ("BatchMatMulV2", (2, 2, 3), (4, 3, 5), "broadcast"),
    ],
)
def test_bad_shapes_are_refused(run_op, op, left, right, message):
    first, second = "ab" if op == "MatMul" else "xy"
    operands = {first: np.ones(left, np.float32), second: np.ones(right, np.float32)}
    with pytest.raises((tf.errors.InvalidArgumentError, ValueError), match=message):
        run_op(op, first, **operands)
