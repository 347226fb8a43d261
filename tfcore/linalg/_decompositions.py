"""Factorisations, and what follows from them."""

from __future__ import annotations

from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._tensor import Tensor


def cholesky(input: Any, name: str | None = None) -> Tensor:
    """The lower triangular L with `L @ adjoint(L)` equal to a positive definite matrix."""
    return apply_single("Cholesky", input, name=name)


def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> Any:
    """An orthonormal `q` and an upper triangular `r` whose product is the matrix."""
    return apply_op("Qr", input, full_matrices=full_matrices, name=name)


def lu(input: Any, output_idx_type: Any = tf.int32, name: str | None = None) -> Any:
    """Both triangular factors in one matrix `lu`, and the order `p` of the rows."""
    return apply_op("Lu", input, output_idx_type=output_idx_type, name=name)


def det(input: Any, name: str | None = None) -> Tensor:
    """The determinant."""
    return apply_single("MatrixDeterminant", input, name=name)


def slogdet(input: Any, name: str | None = None) -> Any:
    """The determinant's `sign`, and `log_abs_determinant`."""
    return apply_op("LogMatrixDeterminant", input, name=name)


def logdet(matrix: Any, name: str | None = None) -> Tensor:
    """The logarithm of the determinant of a positive definite matrix."""
    diagonal = tf.math.real(tf.linalg.diag_part(cholesky(matrix)))
    return tf.multiply(tf.reduce_sum(tf.math.log(diagonal), -1), 2, name)


def svd(
    tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None
) -> Any:
    """The singular values `s` in descending order; or `(s, u, v)`, for `u @ diag(s)
    @ adjoint(v)`.
    """
    s, u, v = apply_op("Svd", tensor, compute_uv=compute_uv, full_matrices=full_matrices, name=name)
    return (tf.math.real(s), u, v) if compute_uv else tf.math.real(s)


def eigh(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """A self-adjoint matrix's eigenvalues in ascending order, and its eigenvectors as columns."""
    values, vectors = apply_op("SelfAdjointEigV2", tensor, name=name)
    return values, vectors


def eigvalsh(tensor: Any, name: str | None = None) -> Tensor:
    """A self-adjoint matrix's eigenvalues in ascending order."""
    values: Tensor = apply_op("SelfAdjointEigV2", tensor, compute_v=False, name=name)[0]
    return values


def _eig(tensor: Any, compute_v: bool, name: str | None) -> Any:
    matrix = to_tensor(tensor)
    result_type = tf.complex128 if matrix.dtype.real_dtype is tf.float64 else tf.complex64
    return apply_op("Eig", matrix, Tout=result_type, compute_v=compute_v, name=name)


def eig(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Any square matrix's eigenvalues by ascending magnitude, and its eigenvectors as columns."""
    values, vectors = _eig(tensor, True, name)
    return values, vectors


def eigvals(tensor: Any, name: str | None = None) -> Tensor:
    """Any square matrix's eigenvalues, by ascending magnitude."""
    values: Tensor = _eig(tensor, False, name)[0]
    return values


def eigh_tridiagonal(
    alpha: Any,
    beta: Any,
    eigvals_only: bool = True,
    select: str = "a",
    select_range: Any = None,
    tol: Any = None,
    name: str | None = None,
) -> Any:
    """`eigh` for the diagonal `alpha` and the superdiagonal `beta`.

    `select` keeps all values ("a"), or those whose index ("i") or value ("v") is in the range.
    """
    alpha, beta = to_matching_tensors([alpha, beta])
    values, vectors = eigh(tf.linalg.diag(alpha) + tf.linalg.diag(tf.math.conj(beta), k=-1), name)
    values = tf.math.real(values)
    if select == "i":
        places = tf.range(select_range[0], select_range[1] + 1)
    elif select == "v":
        places = tf.where((values > select_range[0]) & (values <= select_range[1]))[:, 0]
    elif select == "a":
        places = tf.range(tf.size(values))
    else:
        raise ValueError(f'select must be "a", "i" or "v", not {select!r}.')
    values = tf.gather(values, places)
    return values if eigvals_only else (values, tf.gather(vectors, places, axis=1))


def _rounding_level(matrix: Tensor) -> Tensor:
    """The singular value, relative to the greatest, below which there is only rounding error."""
    dtype = matrix.dtype.real_dtype
    size = tf.cast(tf.reduce_max(tf.shape(matrix)[-2:]), dtype)
    return size * float(np.finfo(dtype.as_numpy_dtype).eps)


def matrix_rank(
    a: Any, tol: Any = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The number of singular values above `tol`."""
    matrix = to_tensor(a, hint=tf.float32)
    values = svd(matrix, compute_uv=False)
    if tol is None:
        tol = _rounding_level(matrix) * tf.reduce_max(values, -1, True)
    return tf.reduce_sum(tf.cast(values > tol, tf.int32), -1, name=name)


def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    """The pseudo-inverse. Singular values below `rcond` times the greatest count as zero."""
    matrix = to_tensor(a)
    s, u, v = svd(matrix)
    cutoff = tf.reduce_max(s, -1) * (10 * _rounding_level(matrix) if rcond is None else rcond)
    is_kept = s > cutoff[..., None]
    inverses = tf.where(is_kept, 1 / tf.where(is_kept, s, 1), 0)
    return tf.matmul(
        v * tf.cast(inverses[..., None, :], matrix.dtype), u, adjoint_b=True, name=name
    )
