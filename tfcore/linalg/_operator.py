"""The base of linear operators, which are batches of matrices that are given by a structure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._module import Module
from tfcore._shape import Dimension
from tfcore._tensor import Tensor

Hint = bool | None


class LinearOperator(Module):
    """A batch of matrices. The `is_` hints are promises, which nothing checks.

    A subclass defines `_shape` and `_matmul`, or else `_to_dense`. Whatever it has no method of its
    own for is computed from the dense matrix.
    """

    def __init__(
        self,
        dtype: Any,
        graph_parents: Any = None,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
        parameters: Any = None,
    ) -> None:
        super().__init__(name=name or type(self).__name__)
        if is_positive_definite and is_non_singular is False:
            raise ValueError("A positive definite matrix is never singular.")
        is_non_singular = True if is_positive_definite else is_non_singular
        if (is_non_singular or is_self_adjoint) and is_square is False:
            raise ValueError("A non-singular or self-adjoint matrix is always square.")
        self.dtype = tf.as_dtype(dtype).base_dtype
        self.is_non_singular = is_non_singular
        self.is_self_adjoint = is_self_adjoint
        self.is_positive_definite = is_positive_definite
        self._is_square = True if is_non_singular or is_self_adjoint else is_square

    def _shape(self) -> tf.TensorShape:
        return self._to_dense().shape

    def _shape_tensor(self) -> Tensor:
        return tf.shape(self._to_dense())

    def _to_dense(self) -> Tensor:
        if type(self)._matmul is LinearOperator._matmul:
            raise NotImplementedError(f"{type(self).__name__} must define _matmul or _to_dense.")
        size, batch = self.domain_dimension_tensor(), self.batch_shape_tensor()
        return self._matmul(tf.eye(size, batch_shape=batch, dtype=self.dtype))

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return tf.matmul(self.to_dense(), x, adjoint_a=adjoint, adjoint_b=adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        matrix, rhs = broadcast_batches([self.to_dense(), adjoint_if(adjoint_arg, rhs)])
        return tf.linalg.solve(matrix, rhs, adjoint)

    def _determinant(self) -> Tensor:
        return tf.linalg.det(self.to_dense())

    def _log_abs_determinant(self) -> Tensor:
        result: Tensor = tf.linalg.slogdet(self.to_dense())[1]
        return result

    def _diag_part(self) -> Tensor:
        return tf.linalg.diag_part(self.to_dense())

    @property
    def shape(self) -> tf.TensorShape:
        return self._shape()

    @property
    def batch_shape(self) -> tf.TensorShape:
        return self.shape[:-2]

    @property
    def tensor_rank(self) -> int | None:
        return self.shape.rank

    @property
    def domain_dimension(self) -> Dimension:
        return Dimension(self.shape[-1])

    @property
    def range_dimension(self) -> Dimension:
        return Dimension(self.shape[-2])

    @property
    def is_square(self) -> Hint:
        sides = self.shape[-2], self.shape[-1]
        return (
            sides[0] == sides[1]
            if self._is_square is None and None not in sides
            else self._is_square
        )

    def shape_tensor(self, name: str = "shape_tensor") -> Tensor:
        return (
            tf.convert_to_tensor(self.shape)
            if self.shape.is_fully_defined()
            else self._shape_tensor()
        )

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        return self.shape_tensor()[:-2]

    def tensor_rank_tensor(self, name: str = "tensor_rank_tensor") -> Tensor:
        return tf.size(self.shape_tensor())

    def domain_dimension_tensor(self, name: str = "domain_dimension_tensor") -> Tensor:
        return self.shape_tensor()[-1]

    def range_dimension_tensor(self, name: str = "range_dimension_tensor") -> Tensor:
        return self.shape_tensor()[-2]

    def to_dense(self, name: str = "to_dense") -> Tensor:
        return self._to_dense()

    def matmul(
        self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "matmul"
    ) -> Any:
        """The product with a batch of matrices; with another operator, an operator."""
        if isinstance(x, LinearOperator):
            return tf.linalg.LinearOperatorComposition(
                [self.H if adjoint else self, x.H if adjoint_arg else x]
            )
        return self._matmul(tf.convert_to_tensor(x, self.dtype), adjoint, adjoint_arg)

    def __matmul__(self, other: Any) -> Any:
        return self.matmul(other)

    def matvec(self, x: Any, adjoint: bool = False, name: str = "matvec") -> Tensor:
        return tf.squeeze(self.matmul(tf.convert_to_tensor(x, self.dtype)[..., None], adjoint), -1)

    def _require_square(self, action: str) -> None:
        if self.is_square is False:
            raise NotImplementedError(f"Cannot {action} an operator that is not square.")

    def solve(
        self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve"
    ) -> Any:
        self._require_square("solve with")
        if isinstance(rhs, LinearOperator):
            return self.inverse().matmul(rhs, adjoint, adjoint_arg)
        return self._solve(tf.convert_to_tensor(rhs, self.dtype), adjoint, adjoint_arg)

    def solvevec(self, rhs: Any, adjoint: bool = False, name: str = "solve") -> Tensor:
        return tf.squeeze(self.solve(tf.convert_to_tensor(rhs, self.dtype)[..., None], adjoint), -1)

    def determinant(self, name: str = "det") -> Tensor:
        self._require_square("take the determinant of")
        return self._determinant()

    def log_abs_determinant(self, name: str = "log_abs_det") -> Tensor:
        self._require_square("take the determinant of")
        return self._log_abs_determinant()

    def diag_part(self, name: str = "diag_part") -> Tensor:
        return self._diag_part()

    def trace(self, name: str = "trace") -> Tensor:
        return tf.reduce_sum(self.diag_part(), -1)

    def add_to_tensor(self, x: Any, name: str = "add_to_tensor") -> Tensor:
        return tf.add(self.to_dense(), x)

    def eigvals(self, name: str = "eigvals") -> Tensor:
        if not self.is_self_adjoint:
            raise NotImplementedError("Only an operator that is hinted self-adjoint has eigvals.")
        return tf.linalg.eigvalsh(self.to_dense())

    def cond(self, name: str = "cond") -> Tensor:
        """The ratio of the greatest singular value to the least."""
        values = tf.linalg.svd(self.to_dense(), compute_uv=False)
        return tf.reduce_max(values, -1) / tf.reduce_min(values, -1)

    def adjoint(self, name: str = "adjoint") -> LinearOperator:
        return self if self.is_self_adjoint else tf.linalg.LinearOperatorAdjoint(self)

    @property
    def H(self) -> LinearOperator:
        return self.adjoint()

    def inverse(self, name: str = "inverse") -> LinearOperator:
        if self.is_square is False or self.is_non_singular is False:
            raise ValueError("An operator that is singular or not square has no inverse.")
        return tf.linalg.LinearOperatorInversion(self)

    def cholesky(self, name: str = "cholesky") -> LinearOperator:
        if not (self.is_self_adjoint and self.is_positive_definite):
            raise ValueError("cholesky needs the hints is_self_adjoint and is_positive_definite.")
        return tf.linalg.LinearOperatorLowerTriangular(
            tf.linalg.cholesky(self.to_dense()), is_non_singular=True
        )

    def assert_non_singular(self, name: str = "assert_non_singular") -> Any:
        limit = 1 / (
            np.finfo(self.dtype.as_numpy_dtype).eps
            * tf.cast(tf.maximum(self.domain_dimension_tensor(), 100), self.dtype.real_dtype)
        )
        return tf.debugging.assert_less(self.cond(), limit, "The operator is singular.")

    def assert_positive_definite(self, name: str = "assert_positive_definite") -> Any:
        dense = self.to_dense()
        values = tf.math.real(tf.linalg.eigvalsh(dense + tf.linalg.adjoint(dense)))
        return tf.debugging.assert_positive(values, "The operator is not positive definite.")

    def assert_self_adjoint(self, name: str = "assert_self_adjoint") -> Any:
        dense = self.to_dense()
        return tf.debugging.assert_equal(
            dense, tf.linalg.adjoint(dense), "The operator is not self-adjoint."
        )


def adjoint_if(is_wanted: bool, matrix: Tensor) -> Tensor:
    return tf.linalg.adjoint(matrix) if is_wanted else matrix


def broadcast_batches(matrices: Sequence[Tensor]) -> list[Tensor]:
    """Gives all of them the same leading axes."""
    zero = sum((tf.zeros_like(tf.reduce_sum(m[..., :0, :0], [-2, -1], True)) for m in matrices), 0)
    return [matrix + zero for matrix in matrices]


def keep(value: Any) -> Any:
    """A variable stays one, so that the operator follows its value and gradients reach it."""
    return value if isinstance(value, tf.Variable) else tf.convert_to_tensor(value)
