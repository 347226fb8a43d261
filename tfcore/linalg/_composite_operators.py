"""Linear operators that are made of others. The further arguments are the `is_` hints."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._tensor import Tensor
from tfcore.linalg._operator import LinearOperator, adjoint_if, broadcast_batches, keep

_HINTS = ("is_non_singular", "is_self_adjoint", "is_positive_definite")


class _Composite(LinearOperator):
    # The hints that hold of the whole if they hold of every part.
    _inherited: tuple[str, ...] = _HINTS

    def __init__(self, operators: Sequence[Any], *args: Any, **hints: Any) -> None:
        parts = tf.nest.flatten(operators)
        if len({part.dtype for part in parts}) != 1:
            raise TypeError("There must be at least one operator, and all must have one dtype.")
        super().__init__(parts[0].dtype, None, *args, **hints)
        self.operators = list(operators)
        for hint in self._inherited:
            if getattr(self, hint) is None and all(getattr(part, hint) for part in parts):
                setattr(self, hint, True)


class _OfOne(_Composite):
    def __init__(self, operator: LinearOperator, *args: Any, **hints: Any) -> None:
        super().__init__([operator], *args, **hints)

    @property
    def operator(self) -> LinearOperator:
        only: LinearOperator = self.operators[0]
        return only


class LinearOperatorAdjoint(_OfOne):
    """The conjugate transpose of an operator."""

    def _to_dense(self) -> Tensor:
        return tf.linalg.adjoint(self.operator.to_dense())

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator._matmul(x, not adjoint, adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator._solve(rhs, not adjoint, adjoint_arg)


class LinearOperatorInversion(_OfOne):
    """The inverse of an operator."""

    def _shape(self) -> tf.TensorShape:
        return self.operator.shape

    def _shape_tensor(self) -> Tensor:
        return self.operator.shape_tensor()

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator._solve(x, adjoint, adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator._matmul(rhs, adjoint, adjoint_arg)


class LinearOperatorComposition(_Composite):
    """The product of a list of operators."""

    _inherited = ("is_non_singular",)

    def _to_dense(self) -> Tensor:
        matrices: list[Tensor] = [part.to_dense() for part in self.operators]
        return functools.reduce(tf.matmul, matrices)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        x = adjoint_if(adjoint_arg, x)
        for part in self.operators if adjoint else self.operators[::-1]:
            x = part.matmul(x, adjoint)
        return x


class LinearOperatorKronecker(_Composite):
    """The Kronecker product of a list of operators."""

    def _to_dense(self) -> Tensor:
        product: Tensor = self.operators[0].to_dense()
        for part in self.operators[1:]:
            blocks = product[..., :, None, :, None] * part.to_dense()[..., None, :, None, :]
            *batch, a, b, c, d = dims_of(blocks)
            product = tf.reshape(blocks, [*batch, a * b, c * d])
        return product


def _from_blocks(rows: list[dict[int, LinearOperator]]) -> Tensor:
    """Each row has its blocks by their column, among them the one on the diagonal."""
    matrices = iter(broadcast_batches([block.to_dense() for row in rows for block in row.values()]))
    dense = [{column: next(matrices) for column in row} for row in rows]

    def block(i: int, j: int) -> Tensor:
        if j in dense[i]:
            return dense[i][j]
        return tf.zeros([*dims_of(dense[i][i])[:-1], dims_of(dense[j][j])[-1]], dense[i][i].dtype)

    return tf.concat(
        [tf.concat([block(i, j) for j in range(len(rows))], -1) for i in range(len(rows))], -2
    )


class LinearOperatorBlockDiag(_Composite):
    """A list of operators along the diagonal."""

    def _to_dense(self) -> Tensor:
        return _from_blocks([{i: part} for i, part in enumerate(self.operators)])


class LinearOperatorBlockLowerTriangular(_Composite):
    """Rows of operators, each of which ends on the diagonal."""

    _inherited = ("is_non_singular",)

    def _to_dense(self) -> Tensor:
        return _from_blocks([dict(enumerate(row)) for row in self.operators])


class LinearOperatorLowRankUpdate(LinearOperator):
    """An operator plus `u @ diag(diag_update) @ adjoint(v)`. By default `v` is `u`."""

    def __init__(
        self,
        base_operator: LinearOperator,
        u: Any,
        diag_update: Any = None,
        v: Any = None,
        is_diag_update_positive: Any = None,
        *args: Any,
        **hints: Any,
    ) -> None:
        super().__init__(base_operator.dtype, None, *args, **hints)
        self.base_operator, self.u = base_operator, keep(u)
        self.diag_update = None if diag_update is None else keep(diag_update)
        self.v = self.u if v is None else keep(v)

    def _to_dense(self) -> Tensor:
        left = self.u if self.diag_update is None else self.u * self.diag_update[..., None, :]
        return self.base_operator.add_to_tensor(tf.matmul(left, self.v, adjoint_b=True))
