"""What Python's operators do with tensors."""

from __future__ import annotations

from typing import Any

from tfcore import _dtypes
from tfcore._apply import apply_op
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._operand import Operand
from tfcore._tensor import Tensor


def _operands(x: Any, y: Any) -> list[Tensor]:
    """Converts both. A Python value that does not fit the other's dtype is left to the op."""
    if isinstance(x, Operand) and isinstance(y, int | float | complex | str | bytes):
        return [x._as_tensor(), to_tensor(y, hint=x.dtype.base_dtype)]
    return to_matching_tensors([x, y])


def binary(op: str, x: Any, y: Any, name: str | None = None) -> Tensor:
    result: Tensor = apply_op(op, x, y, name=name)
    return result


def unary(op: str, x: Any, name: str | None = None, **attrs: Any) -> Tensor:
    result: Tensor = apply_op(op, x, name=name, **attrs)
    return result


def equality(op: str, x: Any, y: Any) -> Tensor:
    result: Tensor = apply_op(op, x, y, incompatible_shape_error=False)
    return result


def add(x: Any, y: Any, name: str | None = "add") -> Tensor:
    x, y = _operands(x, y)
    return binary("Add" if x.dtype is _dtypes.string else "AddV2", x, y, name)


def subtract(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("Sub", x, y, "sub")


def multiply(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("Mul", x, y, "mul")


def divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Divides as Python's `/` does: integers become floats first."""
    x, y = _operands(x, y)
    dtype = x.dtype.base_dtype
    if dtype is not y.dtype.base_dtype:
        raise TypeError(f"Cannot divide {dtype.name} by {y.dtype.name}: the dtypes must be equal.")
    if dtype.is_integer:
        wide = _dtypes.float32 if dtype.size <= 2 else _dtypes.float64
        x, y = unary("Cast", x, DstT=wide), unary("Cast", y, DstT=wide)
    return binary("RealDiv", x, y, name or "truediv")


def floor_divide(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("FloorDiv", x, y, "floordiv")


def modulo(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("FloorMod", x, y, "mod")


def power(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("Pow", x, y, "pow")


def matmul(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("MatMul" if x.ndim == 2 == y.ndim else "BatchMatMulV2", x, y, "matmul")


def and_(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("LogicalAnd" if x.dtype.is_bool else "BitwiseAnd", x, y, "and")


def or_(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("LogicalOr" if x.dtype.is_bool else "BitwiseOr", x, y, "or")


def xor(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return binary("NotEqual" if x.dtype.is_bool else "BitwiseXor", x, y, "xor")


def negative(x: Any, name: str | None = None) -> Tensor:
    """Computes `-x`."""
    return unary("Neg", x, name)


def absolute(x: Any, name: str | None = None) -> Tensor:
    """The absolute value; for a complex number, its magnitude."""
    x = to_tensor(x)
    if x.dtype.is_complex:
        return unary("ComplexAbs", x, name or "Abs", Tout=x.dtype.real_dtype)
    return unary("Abs", x, name)


def invert(x: Operand) -> Tensor:
    return unary("LogicalNot" if x.dtype.is_bool else "Invert", x)
