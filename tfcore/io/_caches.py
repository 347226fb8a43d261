"""What spares a remote store repeated requests."""

from __future__ import annotations

import math
import os
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from tfcore import errors
from tfcore._locks import new_lock

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class LruCache(Generic[_Key, _Value]):
    """Drops the least recently used entries once their total cost is over `capacity`."""

    def __init__(self, capacity: float, max_age: float = math.inf) -> None:
        self._capacity = capacity
        self._max_age = max_age
        self._lock = new_lock()
        # Each value, its cost, and when it expires.
        self._entries: OrderedDict[_Key, tuple[_Value, int, float]] = OrderedDict()
        self._cost = 0

    def get(self, key: _Key) -> _Value | None:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            if time.monotonic() >= entry[2]:
                self._drop(key)
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: _Key, value: _Value, cost: int = 1) -> None:
        with self._lock:
            if key in self._entries:
                self._drop(key)
            self._entries[key] = value, cost, time.monotonic() + self._max_age
            self._cost += cost
            while self._cost > self._capacity:
                self._drop(next(iter(self._entries)))

    def discard(self, is_stale: Callable[[_Key], bool]) -> None:
        with self._lock:
            for key in list(filter(is_stale, self._entries)):
                self._drop(key)

    def _drop(self, key: _Key) -> None:
        self._cost -= self._entries.pop(key)[1]


def setting(name: str, default: float) -> float:
    """A number from the environment."""
    text = os.environ.get(name)
    try:
        value = float(text) if text else default
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        message = f"{name} must be a number that is not negative, not {text!r}"
        raise errors.InvalidArgumentError(None, None, message)
    return value
