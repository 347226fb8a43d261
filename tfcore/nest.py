"""Nested lists, tuples and dicts of tensors, or of anything else."""

from tfcore import _missing
from tfcore._nest import (
    assert_same_structure as assert_same_structure,
    flatten as flatten,
    is_nested as is_nested,
    map_structure as map_structure,
    pack_sequence_as as pack_sequence_as,
)

__getattr__ = _missing.module_getattr(__name__)
