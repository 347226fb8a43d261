"""Products of matrices and tensors."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
    invalid_argument,
    positive_axis,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._static import get_static_value
from tfcore._tensor import Tensor


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies matrices, or batches of them. The `is_sparse` and `grad` hints have no effect."""
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("A matrix may be transposed or adjoint, but not both.")
    if output_type is not None:
        a, b = tf.cast(a, output_type), tf.cast(b, output_type)
    a, b = to_matching_tensors([a if tf.is_tensor(b) else to_tensor(a), b])
    is_batch = a.ndim != 2 or b.ndim != 2
    if a.dtype.is_complex:
        # MatMul only transposes, and BatchMatMulV2 only takes adjoints.
        a = apply_single("Conj", a) if (transpose_a if is_batch else adjoint_a) else a
        b = apply_single("Conj", b) if (transpose_b if is_batch else adjoint_b) else b
    flip_a, flip_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
    if is_batch:
        return apply_single(
            "BatchMatMulV2", a, b, adj_x=flip_a, adj_y=flip_b, name=name or "MatMul"
        )
    return apply_single("MatMul", a, b, transpose_a=flip_a, transpose_b=flip_b, name=name)


def matvec(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies matrices by vectors."""
    a, b = to_matching_tensors([a, b])
    return tf.squeeze(matmul(a, tf.expand_dims(b, -1), transpose_a, adjoint_a=adjoint_a), -1, name)


def cross(a: Any, b: Any, name: str | None = None) -> Tensor:
    """The cross product of vectors of length 3 along the last axis."""
    return apply_single("Cross", a, b, name=name)


def _contracted_axes(axes: Any, rank_a: int, rank_b: int) -> tuple[list[int], list[int]]:
    known = get_static_value(axes)
    if known is None:
        raise ValueError("The axes of tensordot must be constants.")
    if isinstance(known, int | np.integer):
        if not 0 <= known <= min(rank_a, rank_b):
            raise ValueError(
                f"Cannot contract {known} axes of tensors of ranks {rank_a} and {rank_b}."
            )
        return list(range(rank_a - known, rank_a)), list(range(known))
    if len(known) != 2 or np.size(known[0]) != np.size(known[1]):
        raise ValueError(f"axes must be an integer or two lists of equal length, not {axes}.")
    return [positive_axis(i, rank_a) for i in np.ravel(known[0])], [
        positive_axis(i, rank_b) for i in np.ravel(known[1])
    ]


def _as_matrix(tensor: Tensor, rows: list[int], columns: list[int]) -> Tensor:
    dims, order = dims_of(tensor), rows + columns
    if order != sorted(order):
        tensor = tf.transpose(tensor, order)
    return tf.reshape(tensor, [math.prod(dims[i] for i in axes) for axes in (rows, columns)])


def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Sums products over pairs of axes: two lists of them, or the last `axes` of a
    and first of b.
    """
    a, b = to_matching_tensors([a, b])
    dims_a, dims_b = dims_of(a), dims_of(b)
    summed_a, summed_b = _contracted_axes(axes, len(dims_a), len(dims_b))
    for i, j in zip(summed_a, summed_b, strict=True):
        if not a.shape[i : i + 1].is_compatible_with(b.shape[j : j + 1]):
            raise invalid_argument(
                f"Axis {i} of shape {a.shape} does not match axis {j} of {b.shape}."
            )
    free_a = [i for i in range(len(dims_a)) if i not in summed_a]
    free_b = [i for i in range(len(dims_b)) if i not in summed_b]
    product = matmul(_as_matrix(a, free_a, summed_a), _as_matrix(b, summed_b, free_b))
    return tf.reshape(
        product, [dims_a[i] for i in free_a] + [dims_b[i] for i in free_b], name or "Tensordot"
    )


def einsum(
    equation: str, *inputs: Any, optimize: str = "greedy", name: str | None = None
) -> Tensor:
    """Sums products by Einstein's notation, as in `einsum("bij,bjk->bik", a, b)`."""
    # An ellipsis counts as one more label, written as one character.
    text = equation.replace(" ", "").replace("...", "\0")
    if not re.fullmatch(r"[a-zA-Z\0,]*(->[a-zA-Z\0]*)?", text):
        raise ValueError(f"{equation!r} is not an einsum equation.")
    left, arrow, result = text.partition("->")
    terms = left.split(",")
    if len(terms) != len(inputs):
        raise ValueError(f"{equation!r} has {len(terms)} operands, but {len(inputs)} were given.")
    if not arrow:
        counts = Counter(left.replace(",", ""))
        result = "".join(sorted(label for label, n in counts.items() if n == 1 or label == "\0"))
    operands = list(zip(terms, to_matching_tensors(inputs), strict=True))
    while len(operands) > 2:
        i, j, kept = _cheapest_pair(operands, result)
        pair = [operands.pop(j), operands.pop(i)][::-1]
        operands.append((kept, _contract(pair, kept, None)))
    return _contract(operands, result, name)


def _contract(operands: list[tuple[str, Tensor]], result: str, name: str | None) -> Tensor:
    equation = (",".join(term for term, _ in operands) + "->" + result).replace("\0", "...")
    return apply_single(
        "Einsum", [tensor for _, tensor in operands], equation=equation, name=name or "einsum"
    )


def _cheapest_pair(operands: list[tuple[str, Tensor]], result: str) -> tuple[int, int, str]:
    """The two operands whose product is smallest, and the labels that it has to keep."""
    sizes: dict[str, int] = {}
    for term, tensor in operands:
        head, _, tail = term.partition("\0")
        dims = tensor.shape.as_list() if tensor.shape else []
        known = [*zip(head, dims, strict=False), *zip(tail[::-1], dims[::-1], strict=False)]
        sizes |= {label: dim for label, dim in known if dim is not None}
    choices = []
    for i, j in itertools.combinations(range(len(operands)), 2):
        needed = result + "".join(term for k, (term, _) in enumerate(operands) if k not in (i, j))
        kept = "".join(c for c in dict.fromkeys(operands[i][0] + operands[j][0]) if c in needed)
        choices.append((math.prod(sizes.get(label, 8) for label in kept), i, j, kept))
    return min(choices)[1:]
