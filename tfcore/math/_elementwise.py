"""Arithmetic and comparisons. Operands broadcast as NumPy's do, but must have the same dtype."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import tfcore as tf
from tfcore import _operators
from tfcore._apply import apply_single
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._tensor import Tensor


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


def sin(x: Any, name: str | None = None) -> Tensor:
    """The sine."""
    return apply_single("Sin", x, name=name)


def cos(x: Any, name: str | None = None) -> Tensor:
    """The cosine."""
    return apply_single("Cos", x, name=name)


def tan(x: Any, name: str | None = None) -> Tensor:
    """The tangent."""
    return apply_single("Tan", x, name=name)


def asin(x: Any, name: str | None = None) -> Tensor:
    """The inverse sine."""
    return apply_single("Asin", x, name=name)


def acos(x: Any, name: str | None = None) -> Tensor:
    """The inverse cosine."""
    return apply_single("Acos", x, name=name)


def atan(x: Any, name: str | None = None) -> Tensor:
    """The inverse tangent."""
    return apply_single("Atan", x, name=name)


def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    """The angle of the point (x, y), from -pi to pi."""
    return apply_single("Atan2", y, x, name=name)


def sinh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic sine."""
    return apply_single("Sinh", x, name=name)


def cosh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic cosine."""
    return apply_single("Cosh", x, name=name)


def asinh(x: Any, name: str | None = None) -> Tensor:
    """The inverse hyperbolic sine."""
    return apply_single("Asinh", x, name=name)


def acosh(x: Any, name: str | None = None) -> Tensor:
    """The inverse hyperbolic cosine."""
    return apply_single("Acosh", x, name=name)


def atanh(x: Any, name: str | None = None) -> Tensor:
    """The inverse hyperbolic tangent."""
    return apply_single("Atanh", x, name=name)


def expm1(x: Any, name: str | None = None) -> Tensor:
    """Computes `exp(x) - 1`, accurately near 0."""
    return apply_single("Expm1", x, name=name)


def log1p(x: Any, name: str | None = None) -> Tensor:
    """Computes `log(1 + x)`, accurately near 0."""
    return apply_single("Log1p", x, name=name)


def rsqrt(x: Any, name: str | None = None) -> Tensor:
    """Computes `1 / sqrt(x)`."""
    return apply_single("Rsqrt", x, name=name)


def reciprocal(x: Any, name: str | None = None) -> Tensor:
    """Computes `1 / x`."""
    return apply_single("Reciprocal", x, name=name)


def ceil(x: Any, name: str | None = None) -> Tensor:
    """Rounds up."""
    return apply_single("Ceil", x, name=name)


def floor(x: Any, name: str | None = None) -> Tensor:
    """Rounds down."""
    return apply_single("Floor", x, name=name)


def rint(x: Any, name: str | None = None) -> Tensor:
    """Rounds floats to the nearest integer, and halves to the even one."""
    return apply_single("Rint", x, name=name)


def round(x: Any, name: str | None = None) -> Tensor:
    """Rounds to the nearest integer, and halves to the even one."""
    tensor = tf.convert_to_tensor(x)
    return tensor if tensor.dtype.is_integer else apply_single("Round", tensor, name=name)


def sign(x: Any, name: str | None = None) -> Tensor:
    """Gives -1, 0 or 1; for a complex number, `x / abs(x)`."""
    return apply_single("Sign", x, name=name)


def softplus(features: Any, name: str | None = None) -> Tensor:
    """Computes `log(exp(features) + 1)`."""
    return apply_single("Softplus", features, name=name)


def softsign(features: Any, name: str | None = None) -> Tensor:
    """Computes `features / (abs(features) + 1)`."""
    return apply_single("Softsign", features, name=name)


def log_sigmoid(x: Any, name: str | None = None) -> Tensor:
    """The logarithm of `sigmoid`, without its underflow."""
    return negative(softplus(negative(x)), name)


def is_finite(x: Any, name: str | None = None) -> Tensor:
    """Which elements are neither infinite nor NaN."""
    return apply_single("IsFinite", x, name=name)


def is_inf(x: Any, name: str | None = None) -> Tensor:
    """Which elements are infinite."""
    return apply_single("IsInf", x, name=name)


def is_nan(x: Any, name: str | None = None) -> Tensor:
    """Which elements are NaN."""
    return apply_single("IsNan", x, name=name)


def logical_not(x: Any, name: str | None = None) -> Tensor:
    """Negates booleans."""
    return apply_single("LogicalNot", x, name=name)


def logical_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    """True where both are."""
    return apply_single("LogicalAnd", x, y, name=name)


def logical_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    """True where either is."""
    return apply_single("LogicalOr", x, y, name=name)


def logical_xor(x: Any, y: Any, name: str = "LogicalXor") -> Tensor:
    """True where exactly one is."""
    return logical_and(logical_or(x, y), logical_not(logical_and(x, y)), name)


def truediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x / y`. Integers are divided as floats."""
    return _operators.divide(x, y, name)


def realdiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x / y` for floats and complex numbers."""
    return apply_single("RealDiv", x, y, name=name)


def floordiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x // y`."""
    return apply_single("FloorDiv", x, y, name=name)


def floormod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x % y`, which has the sign of `y`."""
    return apply_single("FloorMod", x, y, name=name)


mod = floormod


def truncatediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Divides, and rounds towards zero."""
    return apply_single("TruncateDiv", x, y, name=name)


def truncatemod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The remainder of `truncatediv`, which has the sign of `x`."""
    return apply_single("TruncateMod", x, y, name=name)


def divide_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x / y`, but 0 where `y` is 0."""
    x, y = to_matching_tensors([x, y])
    if x.dtype.is_integer:
        x, y = x / 1, y / 1
    return apply_single("DivNoNan", x, y, name=name)


def multiply_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x * y`, but 0 where `y` is 0, whatever `x` is."""
    return apply_single("MulNoNan", x, y, name=name)


def reciprocal_no_nan(x: Any, name: str | None = None) -> Tensor:
    """Computes `1 / x`, but 0 where `x` is 0."""
    return divide_no_nan(1, to_tensor(x), name)


def xdivy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x / y`, but 0 where `x` is 0."""
    return apply_single("Xdivy", x, y, name=name)


def xlogy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x * log(y)`, but 0 where `x` is 0."""
    return apply_single("Xlogy", x, y, name=name)


def xlog1py(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x * log1p(y)`, but 0 where `x` is 0."""
    return apply_single("Xlog1py", x, y, name=name)


def squared_difference(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `conj(x - y) * (x - y)`."""
    return apply_single("SquaredDifference", x, y, name=name)


def nextafter(x1: Any, x2: Any, name: str | None = None) -> Tensor:
    """The float next to `x1` in the direction of `x2`."""
    return apply_single("NextAfter", x1, x2, name=name)


def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Tensor:
    """Multiplies a tensor or an IndexedSlices by a scalar."""
    if hasattr(x, "indices") and hasattr(x, "dense_shape"):
        slices: Tensor = type(x)(scalar_mul(scalar, x.values, name), x.indices, x.dense_shape)
        return slices
    x, scalar = to_matching_tensors([x, scalar])
    if scalar.ndim:
        raise ValueError(f"scalar must have rank 0, not shape {scalar.shape}.")
    return multiply(scalar, x, name)


def add_n(inputs: Any, name: str | None = None) -> Tensor:
    """The sum of a list of tensors of one shape."""
    items = list(inputs) if isinstance(inputs, Iterable) and not tf.is_tensor(inputs) else []
    if not items:
        raise ValueError("inputs must be a list of at least one tensor.")
    return apply_single("AddN", items, name=name)


def accumulate_n(
    inputs: Any, shape: Any = None, tensor_dtype: Any = None, name: str | None = None
) -> Tensor:
    """`add_n` that checks the shape and dtype."""
    total = add_n(inputs, name)
    total.shape.assert_is_compatible_with(shape)
    if tensor_dtype is not None and total.dtype != tensor_dtype:
        raise TypeError(f"tensor_dtype is {tensor_dtype!r}, but the inputs are {total.dtype.name}.")
    return total


def polyval(coeffs: Any, x: Any, name: str | None = None) -> Tensor:
    """Evaluates a polynomial whose coefficients are listed from the highest power down."""
    if not isinstance(coeffs, list):
        raise ValueError(f"coeffs must be a list, not {type(coeffs).__name__}.")
    if not coeffs:
        return tf.zeros_like(x, name=name)
    point, result, *rest = to_matching_tensors([x, *coeffs])
    for coefficient in rest:
        result = result * point + coefficient
    return tf.convert_to_tensor(result)


def _part(op: str, tensor: Tensor, name: str | None) -> Tensor:
    return apply_single(op, tensor, Tout=tensor.dtype.real_dtype, name=name)


def real(input: Any, name: str | None = None) -> Tensor:
    """The real part."""
    tensor = tf.convert_to_tensor(input)
    return _part("Real", tensor, name) if tensor.dtype.is_complex else tensor


def imag(input: Any, name: str | None = None) -> Tensor:
    """The imaginary part, which for real numbers is 0."""
    tensor = to_tensor(input)
    return _part("Imag", tensor, name) if tensor.dtype.is_complex else tf.zeros_like(tensor)


def angle(input: Any, name: str | None = None) -> Tensor:
    """The argument of a complex number; for a real one, 0 or pi."""
    tensor = to_tensor(input)
    if tensor.dtype.is_complex:
        return _part("Angle", tensor, name)
    return tf.where(tensor < 0, math.pi, tf.zeros_like(tensor), name)


def conj(x: Any, name: str | None = None) -> Tensor:
    """The complex conjugate."""
    tensor = tf.convert_to_tensor(x)
    if not tensor.dtype.is_numeric:
        raise TypeError(f"Only numbers have a conjugate, not {tensor.dtype.name}.")
    return apply_single("Conj", tensor, name=name) if tensor.dtype.is_complex else tensor
