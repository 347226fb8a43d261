"""Diagonals, bands, transposes and norms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    all_axes,
    known_rank,
    positive_axis,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def band_part(input: Any, num_lower: Any, num_upper: Any, name: str | None = None) -> Tensor:
    """Zeroes all but a band of diagonals. A negative count keeps that whole triangle."""
    return apply_single("MatrixBandPart", input, num_lower, num_upper, name=name)


def diag(
    diagonal: Any,
    name: str = "diag",
    k: Any = 0,
    num_rows: Any = -1,
    num_cols: Any = -1,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Matrices with these values on diagonal `k`, or on a range of diagonals."""
    values = to_tensor(diagonal)
    return apply_single(
        "MatrixDiagV3",
        values,
        k,
        num_rows,
        num_cols,
        _padding(padding_value, values),
        align=align,
        name=name,
    )


def diag_part(
    input: Any,
    name: str = "diag_part",
    k: Any = 0,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Diagonal `k` of each matrix, or a range of diagonals."""
    matrices = to_tensor(input)
    return apply_single(
        "MatrixDiagPartV3", matrices, k, _padding(padding_value, matrices), align=align, name=name
    )


def _padding(value: Any, like: Tensor) -> Any:
    return tf.zeros([], like.dtype) if isinstance(value, int) and value == 0 else value


def set_diag(
    input: Any, diagonal: Any, name: str = "set_diag", k: Any = 0, align: str = "RIGHT_LEFT"
) -> Tensor:
    """Replaces diagonal `k` of each matrix, or a range of diagonals."""
    return apply_single("MatrixSetDiagV3", input, diagonal, k, align=align, name=name)


def tensor_diag(diagonal: Any, name: str | None = None) -> Tensor:
    """A tensor of twice the rank, with these values where the two halves of the index agree."""
    return apply_single("Diag", diagonal, name=name)


def tensor_diag_part(input: Any, name: str | None = None) -> Tensor:
    """The reverse of `tensor_diag`."""
    return apply_single("DiagPart", input, name=name)


def trace(x: Any, name: str | None = None) -> Tensor:
    """The sum of the main diagonal."""
    return tf.reduce_sum(diag_part(x), -1, name=name)


def matrix_transpose(a: Any, name: str = "matrix_transpose", conjugate: bool = False) -> Tensor:
    """Swaps the last two axes."""
    tensor = to_tensor(a)
    if tensor.ndim is None:
        axes = all_axes(tensor)
        return tf.transpose(tensor, tf.concat([axes[:-2], axes[:-3:-1]], 0), conjugate, name)
    if tensor.ndim < 2:
        raise ValueError(f"A matrix has at least two axes, but the shape is {tensor.shape}.")
    return tf.transpose(
        tensor, [*range(tensor.ndim - 2), tensor.ndim - 1, tensor.ndim - 2], conjugate, name
    )


def adjoint(matrix: Any, name: str | None = None) -> Tensor:
    """The conjugate transpose."""
    return matrix_transpose(matrix, name or "adjoint", conjugate=True)


def _vector_norm(sizes: Tensor, ord: Any, axis: Any) -> Tensor:
    if ord in ("euclidean", "fro", 2):
        return tf.sqrt(tf.reduce_sum(sizes * sizes, axis, True))
    if ord == 1:
        return tf.reduce_sum(sizes, axis, True)
    if ord == math.inf:
        return tf.reduce_max(sizes, axis, True)
    return tf.pow(tf.reduce_sum(sizes**ord, axis, True), 1 / ord)


def _matrix_norm(tensor: Tensor, ord: Any, axes: tuple[int, ...]) -> Tensor:
    if ord in (1, math.inf):
        summed, compared = axes if ord == 1 else axes[::-1]
        return tf.reduce_max(tf.reduce_sum(tf.abs(tensor), summed, True), compared, True)
    if ord != 2:
        return _vector_norm(tf.abs(tensor), ord, axes)
    rank = known_rank(tensor)
    last = [positive_axis(axis, rank) for axis in axes]
    order = [axis for axis in range(rank) if axis not in last] + last
    values = tf.linalg.svd(tf.transpose(tensor, order), compute_uv=False)
    return tf.transpose(tf.reduce_max(values, -1)[..., None, None], np.argsort(order))


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
) -> Tensor:
    """A vector norm along one axis or over all elements, or a matrix norm over a pair of axes.

    `ord` is "euclidean", "fro", 1, 2 or infinity; for vectors, any positive number too.
    """
    tensor = to_tensor(tensor)
    if isinstance(axis, tuple | list) and len(axis) == 2:
        if axis[0] == axis[1] or ord not in ("euclidean", "fro", 1, 2, math.inf):
            raise ValueError(f"There is no matrix norm of order {ord!r} over axes {axis}.")
        result = _matrix_norm(tensor, ord, tuple(axis))
    else:
        if ord != "euclidean" and (isinstance(ord, str) or ord <= 0):
            raise ValueError(f"There is no vector norm of order {ord!r}.")
        if axis is not None and np.size(axis) != 1:
            raise ValueError(f"axis must be None, an integer or a pair of them, not {axis}.")
        is_squared = ord in ("euclidean", 2) and not tensor.dtype.is_complex
        result = _vector_norm(tensor if is_squared else tf.abs(tensor), ord, axis)
    return tf.cast(result if keepdims else tf.squeeze(result, axis), tensor.dtype, name)


def normalize(
    tensor: Any, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The tensor divided by its `norm`, and that norm."""
    size = norm(tensor, ord, axis, keepdims=True)
    return tf.divide(tensor, size, name), size
