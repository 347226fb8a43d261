"""Hash tables that can be changed."""

from tfcore import _missing
from tfcore.lookup._tables import (
    DenseHashTable as DenseHashTable,
    MutableHashTable as MutableHashTable,
)

__getattr__ = _missing.module_getattr(__name__)
