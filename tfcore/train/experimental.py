"""State in checkpoints that is not a variable."""

from tfcore import _missing
from tfcore.train._checkpoint import PythonState as PythonState

__getattr__ = _missing.module_getattr(__name__)
