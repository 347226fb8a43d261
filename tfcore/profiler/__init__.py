"""Profiles of what the host and the devices spend their time on."""

from tfcore import _missing
from tfcore.profiler import experimental

__all__ = ["experimental"]

__getattr__ = _missing.module_getattr(__name__)
