"""Everyday arithmetic. Operands broadcast as NumPy's do, but must have the same dtype."""

from __future__ import annotations

from typing import Any

from tfcore import _dtypes, _operators
from tfcore._apply import apply_single
from tfcore._array_functions import all_axes, cast, index_tensor
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._tensor import Tensor

# The names that are at the top level as well as in `math`.
__all__ = [
    "abs",
    "add",
    "argmax",
    "argmin",
    "clip_by_value",
    "divide",
    "equal",
    "exp",
    "greater",
    "greater_equal",
    "less",
    "less_equal",
    "matmul",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "not_equal",
    "pow",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "sigmoid",
    "sqrt",
    "square",
    "subtract",
    "tanh",
]


def abs(x: Any, name: str | None = None) -> Tensor:
    """The absolute value; for a complex number, its magnitude."""
    return _operators.absolute(x, name)


def negative(x: Any, name: str | None = None) -> Tensor:
    """Computes `-x`."""
    return apply_single("Neg", x, name=name)


def exp(x: Any, name: str | None = None) -> Tensor:
    """Raises e to each element."""
    return apply_single("Exp", x, name=name)


def log(x: Any, name: str | None = None) -> Tensor:
    """The natural logarithm."""
    return apply_single("Log", x, name=name)


def sqrt(x: Any, name: str | None = None) -> Tensor:
    """The square root."""
    return apply_single("Sqrt", x, name=name)


def square(x: Any, name: str | None = None) -> Tensor:
    """Computes `x * x`."""
    return apply_single("Square", x, name=name)


def tanh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic tangent."""
    return apply_single("Tanh", x, name=name)


def sigmoid(x: Any, name: str | None = None) -> Tensor:
    """Computes `1 / (1 + exp(-x))`."""
    return apply_single("Sigmoid", x, name=name)


def add(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x + y`, which joins strings."""
    return _operators.add(x, y, name or "Add")


def divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x / y`. Integers are divided as floats."""
    return _operators.divide(x, y, name)


def subtract(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x - y`."""
    return apply_single("Sub", x, y, name=name)


def multiply(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x * y`."""
    return apply_single("Mul", x, y, name=name)


def pow(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x ** y`."""
    return apply_single("Pow", x, y, name=name)


def maximum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The greater of each pair of elements."""
    return apply_single("Maximum", x, y, name=name)


def minimum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The lesser of each pair of elements."""
    return apply_single("Minimum", x, y, name=name)


def equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Compares elements for equality."""
    return apply_single("Equal", x, y, name=name)


def not_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Compares elements for inequality."""
    return apply_single("NotEqual", x, y, name=name)


def less(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x < y`."""
    return apply_single("Less", x, y, name=name)


def less_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x <= y`."""
    return apply_single("LessEqual", x, y, name=name)


def greater(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x > y`."""
    return apply_single("Greater", x, y, name=name)


def greater_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x >= y`."""
    return apply_single("GreaterEqual", x, y, name=name)


def clip_by_value(
    t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None
) -> Tensor:
    """Limits the elements to a range."""
    return maximum(minimum(to_tensor(t), clip_value_max), clip_value_min, name or "clip_by_value")


def _reduce(op: str, value: Any, axis: Any, keepdims: bool | None, name: str | None) -> Tensor:
    tensor = to_tensor(value)
    axes = all_axes(tensor) if axis is None else index_tensor(axis)
    return apply_single(op, tensor, axes, keep_dims=bool(keepdims), name=name)


def reduce_sum(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Sums over the given axes, or over all."""
    return _reduce("Sum", input_tensor, axis, keepdims, name)


def reduce_mean(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Averages over the given axes, or over all."""
    return _reduce("Mean", input_tensor, axis, keepdims, name)


def reduce_max(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the maximum over the given axes, or over all."""
    return _reduce("Max", input_tensor, axis, keepdims, name)


def reduce_min(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the minimum over the given axes, or over all."""
    return _reduce("Min", input_tensor, axis, keepdims, name)


def reduce_prod(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Multiplies over the given axes, or over all."""
    return _reduce("Prod", input_tensor, axis, keepdims, name)


def reduce_all(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the logical and over the given axes, or over all."""
    return _reduce("All", input_tensor, axis, keepdims, name)


def reduce_any(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the logical or over the given axes, or over all."""
    return _reduce("Any", input_tensor, axis, keepdims, name)


def argmax(
    input: Any, axis: Any = None, output_type: Any = _dtypes.int64, name: str | None = None
) -> Tensor:
    """The index of the first greatest element along an axis, by default axis 0."""
    axis = 0 if axis is None else axis
    return apply_single("ArgMax", input, axis, output_type=output_type, name=name)


def argmin(
    input: Any, axis: Any = None, output_type: Any = _dtypes.int64, name: str | None = None
) -> Tensor:
    """The index of the first least element along an axis, by default axis 0."""
    axis = 0 if axis is None else axis
    return apply_single("ArgMin", input, axis, output_type=output_type, name=name)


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
        a, b = cast(a, output_type), cast(b, output_type)
    a, b = to_matching_tensors([a, b])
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
