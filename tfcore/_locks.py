"""Locks that a forked child can take, though one of its parent's other threads held them."""

from __future__ import annotations

import functools
import os
import sys
import threading
import weakref
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property", "new_lock"]

_locks: weakref.WeakSet[Any] = weakref.WeakSet()


def new_lock() -> threading.RLock:
    lock = threading.RLock()
    _locks.add(lock)
    return lock


def _free_orphans() -> None:
    for lock in _locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()


os.register_at_fork(after_in_child=_free_orphans)

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    def cached_property(function: Any) -> Any:
        """Before Python 3.12, the standard one holds a lock while it computes."""
        descriptor = functools.cached_property(function)
        descriptor.lock = new_lock()
        return descriptor
