"""Operations on the bits of integers."""

from __future__ import annotations

from typing import Any

from tfcore import _missing
from tfcore._apply import apply_single
from tfcore._tensor import Tensor


def bitwise_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x & y`."""
    return apply_single("BitwiseAnd", x, y, name=name)


def bitwise_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x | y`."""
    return apply_single("BitwiseOr", x, y, name=name)


def bitwise_xor(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Computes `x ^ y`."""
    return apply_single("BitwiseXor", x, y, name=name)


def invert(x: Any, name: str | None = None) -> Tensor:
    """Flips every bit."""
    return apply_single("Invert", x, name=name)


def left_shift(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Shifts `x` left by `y` bits."""
    return apply_single("LeftShift", x, y, name=name)


def right_shift(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Shifts `x` right by `y` bits, keeping the sign of a signed dtype."""
    return apply_single("RightShift", x, y, name=name)


__getattr__ = _missing.module_getattr(__name__)
