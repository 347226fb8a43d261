"""What became of the plugins that the import found, and of those loaded by name since."""

from __future__ import annotations

from copy import deepcopy as _deepcopy

from tfcore._plugins import _loader
from tfcore._plugins._records import Record

__all__ = ["Record", "status"]


def status() -> list[Record]:
    """Return a record for each file, in the order found."""
    return [_deepcopy(record) for record in list(_loader.records.values())]
