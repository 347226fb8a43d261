"""Interfaces of earlier versions of TensorFlow."""

from tfcore import _missing
from tfcore.compat import v1

__all__ = ["v1"]

__getattr__ = _missing.module_getattr(__name__)
