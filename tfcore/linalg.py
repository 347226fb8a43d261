"""Linear algebra."""

from tfcore import _missing
from tfcore._math_functions import matmul

__all__ = ["matmul"]

__getattr__ = _missing.module_getattr(__name__)
