"""What Python's operators do with tensors."""

from __future__ import annotations

from typing import Any

from tfcore import _dtypes
from tfcore._apply import apply_single
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._operand import Operand
from tfcore._tensor import Tensor

_SCALARS = (int, float, complex, str, bytes)


def _operands(x: Any, y: Any) -> list[Tensor]:
    """Converts both. A Python value that does not fit the other's dtype is left to the op."""
    if isinstance(x, Operand) and isinstance(y, _SCALARS):
        return [x._as_tensor(), to_tensor(y, hint=x.dtype.base_dtype)]
    return to_matching_tensors([x, y])


def compare(op: str, x: Any, y: Any) -> Tensor:
    return apply_single(op, x, y)


def equality(op: str, x: Any, y: Any) -> Tensor:
    return apply_single(op, x, y, incompatible_shape_error=False)


def add(x: Any, y: Any, name: str | None = "add") -> Tensor:
    x, y = _operands(x, y)
    return apply_single("Add" if x.dtype is _dtypes.string else "AddV2", x, y, name=name)


def subtract(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("Sub", x, y, name="sub")


def multiply(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("Mul", x, y, name="mul")


def divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Divides as Python's `/` does: integers become floats first."""
    x, y = _operands(x, y)
    dtype = x.dtype.base_dtype
    if dtype is not y.dtype.base_dtype:
        raise TypeError(f"Cannot divide {dtype.name} by {y.dtype.name}: the dtypes must be equal.")
    if dtype.is_integer:
        wide = _dtypes.float32 if dtype.size <= 2 else _dtypes.float64
        x, y = apply_single("Cast", x, DstT=wide), apply_single("Cast", y, DstT=wide)
    return apply_single("RealDiv", x, y, name=name or "truediv")


def floor_divide(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("FloorDiv", x, y, name="floordiv")


def modulo(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("FloorMod", x, y, name="mod")


def power(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("Pow", x, y, name="pow")


def matmul(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("MatMul" if x.ndim == 2 == y.ndim else "BatchMatMulV2", x, y, name="matmul")


def and_(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("LogicalAnd" if x.dtype.is_bool else "BitwiseAnd", x, y, name="and")


def or_(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("LogicalOr" if x.dtype.is_bool else "BitwiseOr", x, y, name="or")


def xor(x: Any, y: Any) -> Tensor:
    x, y = _operands(x, y)
    return apply_single("NotEqual" if x.dtype.is_bool else "BitwiseXor", x, y, name="xor")


def negative(x: Operand) -> Tensor:
    return apply_single("Neg", x)


def absolute(x: Any, name: str | None = None) -> Tensor:
    x = to_tensor(x)
    if x.dtype.is_complex:
        return apply_single("ComplexAbs", x, name=name or "Abs", Tout=x.dtype.real_dtype)
    return apply_single("Abs", x, name=name)


def invert(x: Operand) -> Tensor:
    return apply_single("LogicalNot" if x.dtype.is_bool else "Invert", x)
