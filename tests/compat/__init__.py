"""Differential tests against TensorFlow. README.md tells how to run them and to write cases."""

from tests.compat.declare import (
    case,
    fewer_dtypes,
    knows_less,
    laxer,
    other_values,
    scenario,
    stricter,
)
from tests.compat.observe import attempt

__all__ = [
    "attempt",
    "case",
    "fewer_dtypes",
    "knows_less",
    "laxer",
    "other_values",
    "scenario",
    "stricter",
]
