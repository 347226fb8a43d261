"""tfcore's own version, under TensorFlow's name for it."""

from tfcore import __version__, _missing

VERSION = __version__

__getattr__ = _missing.module_getattr(__name__)
