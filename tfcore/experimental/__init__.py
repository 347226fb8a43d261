"""What TensorFlow keeps under this name."""

from tfcore import _missing
from tfcore._plugins._named import register_filesystem_plugin as register_filesystem_plugin
from tfcore.experimental import dlpack as dlpack

__getattr__ = _missing.module_getattr(__name__, ())
