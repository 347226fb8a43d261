import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tfcore
from tfcore import raw_ops as ops

X = np.arange(1, 25, dtype=np.float32).reshape(2, 3, 4)


def check(tensor, expected):
    assert_array_equal(tensor.numpy(), expected, strict=True)


def test_tensor_diagonals():
    expected = np.diag(X[0].ravel()).reshape(3, 4, 3, 4)
    check(ops.Diag(diagonal=X[0]), expected)
    check(ops.DiagPart(input=expected), X[0])


def test_main_diagonals():
    check(ops.MatrixDiag(diagonal=X), X[..., None] * np.eye(4, dtype=np.float32))
    check(ops.MatrixDiagPart(input=X), np.diagonal(X, 0, 1, 2))
    check(ops.MatrixSetDiag(input=X, diagonal=0 * X[:, :, 0]), np.where(np.eye(3, 4), 0, X))


@pytest.mark.parametrize("align", ["LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"])
def test_bands(align):
    packed = np.full((2, 4, 3), -1, np.float32)
    for row, k in enumerate([2, 1, 0, -1]):
        diagonal = np.diagonal(X, k, 1, 2)
        start = 0 if align.split("_")[k < 0] == "LEFT" else 3 - diagonal.shape[1]
        packed[:, row, start : start + diagonal.shape[1]] = diagonal
    band, options = np.triu(np.tril(X, 2), -1), {"k": [-1, 2], "align": align}
    check(ops.MatrixDiagPartV3(input=X, padding_value=-1.0, **options), packed)
    size = {"num_rows": 3, "num_cols": 4}
    check(ops.MatrixDiagV3(diagonal=packed, padding_value=0.0, **size, **options), band)
    check(ops.MatrixSetDiagV3(input=-X, diagonal=packed, **options), 2 * band - X)
    check(ops.MatrixBandPart(input=X, num_lower=1, num_upper=2), band)


def test_the_smallest_square_that_holds_a_diagonal():
    result = ops.MatrixDiagV2(diagonal=[1, 2], k=-2, num_rows=-1, num_cols=-1, padding_value=0)
    check(result, np.diag(np.int32([1, 2]), -2))


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("DiagPart", {"input": X[0]}, "halves"),
        ("MatrixDiagPartV2", {"input": X, "k": 4, "padding_value": 0.0}, "no diagonal 4"),
        ("MatrixDiagPartV2", {"input": X, "k": [1, 0], "padding_value": 0.0}, "rising"),
        ("MatrixSetDiag", {"input": X, "diagonal": X[:, 0]}, "diagonal"),
        ("MatrixBandPart", {"input": X, "num_lower": 4, "num_upper": 0}, "must not exceed"),
    ],
)
def test_bad_arguments(op, arguments, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        getattr(ops, op)(**arguments)
