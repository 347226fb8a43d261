"""Linear operators that are made of tensors. The further arguments are the `is_` hints."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore.linalg._operator import Hint, LinearOperator, adjoint_if, keep
from tfcore.linalg._solvers import three_diagonals


class LinearOperatorFullMatrix(LinearOperator):
    """Any matrix."""

    def __init__(self, matrix: Any, *args: Any, **hints: Any) -> None:
        matrix = keep(matrix)
        matrix.shape.with_rank_at_least(2)
        super().__init__(matrix.dtype, None, *args, **hints)
        self._matrix = matrix

    def _to_dense(self) -> Tensor:
        return tf.convert_to_tensor(self._matrix)


class _Triangular(LinearOperator):
    def _determinant(self) -> Tensor:
        return tf.reduce_prod(self._diag_part(), -1)

    def _log_abs_determinant(self) -> Tensor:
        return tf.cast(tf.reduce_sum(tf.math.log(tf.abs(self._diag_part())), -1), self.dtype)


class LinearOperatorLowerTriangular(_Triangular):
    """The lower triangle of a square matrix."""

    def __init__(self, tril: Any, *args: Any, **hints: Any) -> None:
        tril = keep(tril)
        super().__init__(tril.dtype, None, *args, **hints)
        self._tril = tril

    def _to_dense(self) -> Tensor:
        return tf.linalg.band_part(self._tril, -1, 0)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return tf.linalg.triangular_solve(self._tril, adjoint_if(adjoint_arg, rhs), adjoint=adjoint)


class _Diagonal(_Triangular):
    """A subclass defines `_diag_part`."""

    def _shape(self) -> tf.TensorShape:
        shape = self._diag_part().shape
        return shape + shape[-1:]

    def _to_dense(self) -> Tensor:
        return tf.linalg.diag(self._diag_part())

    def _column(self, adjoint: bool) -> Tensor:
        return (tf.math.conj(self._diag_part()) if adjoint else self._diag_part())[..., None]

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._column(adjoint) * adjoint_if(adjoint_arg, x)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return adjoint_if(adjoint_arg, rhs) / self._column(adjoint)

    def eigvals(self, name: str = "eigvals") -> Tensor:
        return self._diag_part()


class LinearOperatorDiag(_Diagonal):
    """A diagonal matrix."""

    def __init__(
        self,
        diag: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        *args: Any,
        **hints: Any,
    ) -> None:
        diag = keep(diag)
        diag.shape.with_rank_at_least(1)
        super().__init__(
            diag.dtype,
            None,
            is_non_singular,
            is_self_adjoint or not diag.dtype.is_complex or None,
            *args,
            **hints,
        )
        self.diag = diag

    def _diag_part(self) -> Tensor:
        return tf.convert_to_tensor(self.diag)


class LinearOperatorScaledIdentity(_Diagonal):
    """A multiple of the identity matrix."""

    def __init__(
        self,
        num_rows: Any,
        multiplier: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str | None = None,
    ) -> None:
        multiplier = keep(multiplier)
        super().__init__(
            multiplier.dtype,
            None,
            is_non_singular,
            is_self_adjoint or not multiplier.dtype.is_complex or None,
            is_positive_definite,
            is_square,
            name,
        )
        self.multiplier = multiplier
        self._num_rows = num_rows

    def _diag_part(self) -> Tensor:
        return tf.expand_dims(self.multiplier, -1) * tf.ones([self._num_rows], self.dtype)


class LinearOperatorIdentity(LinearOperatorScaledIdentity):
    """The identity matrix."""

    def __init__(
        self,
        num_rows: Any,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: bool = True,
        is_self_adjoint: bool = True,
        is_positive_definite: bool = True,
        is_square: bool = True,
        assert_proper_shapes: bool = False,
        name: str | None = None,
    ) -> None:
        ones = tf.ones([] if batch_shape is None else batch_shape, dtype or tf.float32)
        super().__init__(
            num_rows,
            ones,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name=name,
        )


class LinearOperatorZeros(LinearOperator):
    """A matrix of zeros."""

    def __init__(
        self,
        num_rows: Any,
        num_columns: Any = None,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: bool = False,
        is_self_adjoint: bool = True,
        is_positive_definite: bool = False,
        is_square: bool = True,
        assert_proper_shapes: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(
            dtype or tf.float32,
            None,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            is_square,
            name,
        )
        self._sides = num_rows, num_columns, batch_shape

    def _to_dense(self) -> Tensor:
        return tf.zeros_like(tf.eye(*self._sides, dtype=self.dtype))


class LinearOperatorPermutation(LinearOperator):
    """Takes the rows in the order `perm`."""

    def __init__(self, perm: Any, dtype: Any = tf.float32, *args: Any, **hints: Any) -> None:
        super().__init__(dtype, None, *args, **hints)
        self.perm = keep(perm)

    def _to_dense(self) -> Tensor:
        return tf.one_hot(self.perm, dims_of(to_tensor(self.perm))[-1], dtype=self.dtype)


class LinearOperatorHouseholder(LinearOperator):
    """The reflection in the plane that is normal to a vector."""

    def __init__(self, reflection_axis: Any, *args: Any, **hints: Any) -> None:
        axis = keep(reflection_axis)
        super().__init__(axis.dtype, None, *args, **hints)
        self.reflection_axis = axis
        self.is_self_adjoint = self.is_non_singular = True

    def _to_dense(self) -> Tensor:
        unit = tf.math.l2_normalize(self.reflection_axis, -1)[..., None]
        return tf.eye(dims_of(unit)[-2], dtype=self.dtype) - 2 * tf.matmul(
            unit, unit, adjoint_b=True
        )


def _offsets(vectors: Any) -> Tensor:
    """Row minus column, for a square matrix with sides as long as the vectors."""
    places = tf.range(dims_of(to_tensor(vectors))[-1])
    return places[:, None] - places


class LinearOperatorToeplitz(LinearOperator):
    """Constant along each diagonal. The first element of `row` is not used."""

    def __init__(self, col: Any, row: Any, *args: Any, **hints: Any) -> None:
        col = keep(col)
        super().__init__(col.dtype, None, *args, **hints)
        self.col, self.row = col, keep(row)

    def _to_dense(self) -> Tensor:
        offsets = _offsets(self.col)
        lower, upper = (tf.gather(side, tf.abs(offsets), axis=-1) for side in (self.col, self.row))
        return tf.where(offsets >= 0, lower, upper)


class LinearOperatorCirculant(LinearOperator):
    """A circular convolution, given by the Fourier transform of its kernel."""

    def __init__(
        self, spectrum: Any, input_output_dtype: Any = tf.complex64, *args: Any, **hints: Any
    ) -> None:
        super().__init__(input_output_dtype, None, *args, **hints)
        self.spectrum = keep(spectrum)

    def convolution_kernel(self, name: str = "convolution_kernel") -> Tensor:
        wide = tf.complex128 if self.dtype.real_dtype is tf.float64 else tf.complex64
        return tf.cast(tf.signal.ifft(tf.cast(self.spectrum, wide)), self.dtype)

    def _to_dense(self) -> Tensor:
        offsets = _offsets(self.spectrum)
        return tf.gather(self.convolution_kernel(), offsets % tf.shape(offsets)[0], axis=-1)


class LinearOperatorTridiag(LinearOperator):
    """A tridiagonal matrix, in one of the formats of `tridiagonal_solve`."""

    def __init__(
        self, diagonals: Any, diagonals_format: str = "compact", *args: Any, **hints: Any
    ) -> None:
        diagonals = (
            list(map(keep, diagonals)) if diagonals_format == "sequence" else keep(diagonals)
        )
        super().__init__(tf.nest.flatten(diagonals)[0].dtype, None, *args, **hints)
        self.diagonals, self.diagonals_format = diagonals, diagonals_format

    def _to_dense(self) -> Tensor:
        return tf.linalg.diag(
            three_diagonals(self.diagonals, self.diagonals_format), k=(-1, 1), align="LEFT_RIGHT"
        )
