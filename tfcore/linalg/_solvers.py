"""Linear systems, inverses and functions of matrices."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
    known_rank,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._tensor import Tensor


def inv(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The inverse."""
    return apply_single("MatrixInverse", input, adjoint=adjoint, name=name)


def solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Solves `matrix @ x = rhs`."""
    return apply_single("MatrixSolve", matrix, rhs, adjoint=adjoint, name=name)


def triangular_solve(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """`solve` that reads only one triangle of the matrix."""
    return apply_single(
        "MatrixTriangularSolve", matrix, rhs, lower=lower, adjoint=adjoint, name=name
    )


def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    """`solve` from the matrix's `cholesky` factor."""
    return triangular_solve(chol, triangular_solve(chol, rhs), adjoint=True, name=name)


def lstsq(
    matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: str | None = None
) -> Tensor:
    """The least-squares solution of least norm.

    Unless `fast`, the matrix need not have full rank.
    """
    return apply_single(
        "MatrixSolveLs",
        matrix,
        rhs,
        tf.cast(to_tensor(l2_regularizer, hint=tf.float64), tf.float64),
        fast=fast,
        name=name,
    )


def _triangles(lower_upper: Any) -> tuple[Tensor, Tensor]:
    both = to_tensor(lower_upper, hint=tf.float32)
    lower = tf.linalg.set_diag(
        tf.linalg.band_part(both, -1, 0), tf.ones(tf.shape(both)[:-1], both.dtype)
    )
    return lower, tf.linalg.band_part(both, 0, -1)


def _permutation_matrix(perm: Any, dtype: tf.DType) -> Tensor:
    order = to_tensor(perm)
    return tf.one_hot(order, tf.shape(order)[-1], dtype=dtype)


def lu_reconstruct(
    lower_upper: Any, perm: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The matrix whose `lu` this is."""
    lower, upper = _triangles(lower_upper)
    return tf.matmul(
        _permutation_matrix(perm, lower.dtype), lower @ upper, transpose_a=True, name=name
    )


def lu_solve(
    lower_upper: Any, perm: Any, rhs: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """`solve` from the matrix's `lu`."""
    lower, upper = _triangles(lower_upper)
    permuted = _permutation_matrix(perm, lower.dtype) @ rhs
    return triangular_solve(upper, triangular_solve(lower, permuted), lower=False, name=name)


def lu_matrix_inverse(
    lower_upper: Any, perm: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """`inv` from the matrix's `lu`."""
    both = to_tensor(lower_upper, hint=tf.float32)
    return lu_solve(both, perm, tf.eye(tf.shape(both)[-1], dtype=both.dtype), name=name)


def banded_triangular_solve(
    bands: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """`triangular_solve` for a matrix whose diagonals are the rows of `bands`, highest first."""
    bands = to_tensor(bands)
    count, size = dims_of(bands)[-2:]
    if isinstance(count, int) and count == 1:
        matrix = tf.linalg.diag(bands[..., 0, :])
    else:
        k = [1 - count, 0] if lower else [0, count - 1]
        matrix = tf.linalg.diag(bands, k=k, num_rows=size, num_cols=size, align="LEFT_RIGHT")
    return triangular_solve(matrix, rhs, lower, adjoint, name)


def three_diagonals(diagonals: Any, diagonals_format: str) -> Tensor:
    """As rows: the superdiagonal, padded at its end; the diagonal; the subdiagonal,
    padded at its start.
    """
    if diagonals_format == "compact":
        return to_tensor(diagonals)
    if diagonals_format == "matrix":
        matrix = to_tensor(diagonals)
        if matrix.shape[-1] == 1:
            return tf.concat([tf.zeros_like(matrix), matrix, tf.zeros_like(matrix)], -2)
        return tf.linalg.diag_part(matrix, k=(-1, 1), align="LEFT_RIGHT")
    if diagonals_format != "sequence":
        raise ValueError(
            f"diagonals_format must be compact, sequence or matrix, not {diagonals_format!r}."
        )
    above, main, below = to_matching_tensors(list(diagonals))
    size, zero = dims_of(main)[-1], tf.zeros_like(main[..., :1])
    above, below = (
        tf.concat([above, zero], -1)[..., :size],
        tf.concat([zero, below], -1)[..., -size:],
    )
    return tf.stack([above, main, below], -2)


def tridiagonal_matmul(
    diagonals: Any, rhs: Any, diagonals_format: str = "compact", name: str | None = None
) -> Tensor:
    """Multiplies a tridiagonal matrix by `rhs`."""
    rows = three_diagonals(diagonals, diagonals_format)[..., None]
    rhs = to_tensor(rhs, rows.dtype)
    zero = tf.zeros_like(rhs[..., :1, :])
    above = tf.concat([rows[..., 0, :-1, :] * rhs[..., 1:, :], zero], -2)
    below = tf.concat([zero, rows[..., 2, 1:, :] * rhs[..., :-1, :]], -2)
    return tf.add(rows[..., 1, :, :] * rhs, above + below, name)


def tridiagonal_solve(
    diagonals: Any,
    rhs: Any,
    diagonals_format: str = "compact",
    transpose_rhs: bool = False,
    conjugate_rhs: bool = False,
    name: str | None = None,
    partial_pivoting: bool = True,
    perturb_singular: bool = False,
) -> Tensor:
    """`solve` for a tridiagonal matrix. `rhs` may hold vectors."""
    rows = three_diagonals(diagonals, diagonals_format)
    rhs = to_tensor(rhs, rows.dtype)
    rhs = tf.math.conj(rhs) if conjugate_rhs else rhs
    is_vector = rhs.ndim == known_rank(rows) - 1
    if is_vector:
        rhs = rhs[..., None]
    elif transpose_rhs:
        rhs = tf.linalg.matrix_transpose(rhs)
    result = apply_single(
        "TridiagonalSolve",
        rows,
        rhs,
        partial_pivoting=partial_pivoting,
        perturb_singular=perturb_singular,
        name=name,
    )
    return result[..., 0] if is_vector else result


def sqrtm(input: Any, name: str | None = None) -> Tensor:
    """The principal square root."""
    return apply_single("MatrixSquareRoot", input, name=name)


matrix_square_root = sqrtm


def logm(input: Any, name: str | None = None) -> Tensor:
    """The principal logarithm of a complex matrix."""
    return apply_single("MatrixLogarithm", input, name=name)


def expm(input: Any, name: str | None = None) -> Tensor:
    """The exponential, by a Padé approximant of the matrix scaled down, which is then squared."""
    given = to_tensor(input)
    matrix = tf.cast(given, tf.complex128 if given.dtype.is_complex else tf.float64)
    # Below a norm of 1/2, degree 7 is exact to double precision.
    size = tf.stop_gradient(tf.reduce_max(tf.reduce_sum(tf.abs(matrix), -2, True), -1, True))
    halvings = tf.where(
        tf.math.is_finite(size), tf.math.ceil(tf.math.log(tf.maximum(size * 2, 1)) / math.log(2)), 0
    )
    matrix *= tf.cast(0.5**halvings, matrix.dtype)
    numerator = denominator = term = tf.eye(tf.shape(matrix)[-1], dtype=matrix.dtype)
    degree = 7
    for k in range(1, degree + 1):
        term = term @ matrix * ((degree - k + 1) / (k * (2 * degree - k + 1)))
        numerator, denominator = numerator + term, denominator + term * (-1) ** k
    estimate = solve(denominator, numerator)

    def square(count: Tensor, power: Tensor) -> tuple[Tensor, Tensor]:
        return count + 1, tf.ensure_shape(
            tf.where(count < halvings, power @ power, power), estimate.shape
        )

    most = tf.reduce_max(halvings)
    _, result = tf.while_loop(
        lambda count, _: count < most, square, (tf.zeros([], tf.float64), estimate)
    )
    return tf.cast(result, given.dtype, name)
