"""Differentiation in reverse and in forward mode."""

from tfcore import _missing
from tfcore._autodiff.forward import ForwardAccumulator
from tfcore._autodiff.tape import GradientTape

__all__ = ["ForwardAccumulator", "GradientTape"]

__getattr__ = _missing.module_getattr(__name__, ())
