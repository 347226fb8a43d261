"""Dropout with a source of chance of your choice."""

from tfcore import _missing
from tfcore.nn._activations import (
    general_dropout as general_dropout,
    stateless_dropout as stateless_dropout,
)

__getattr__ = _missing.module_getattr(__name__)
