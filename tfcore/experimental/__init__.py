"""What TensorFlow keeps under this name."""

from tfcore import _missing
from tfcore.experimental import dlpack as dlpack

__getattr__ = _missing.module_getattr(__name__, ())
