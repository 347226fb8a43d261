"""The part of TensorFlow's API that tfcore aims at, as found in the installed TensorFlow."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator
from typing import Any

#: The empty name is the top level.
NAMESPACES = (
    "",
    "bitwise",
    "config",
    "debugging",
    "dtypes",
    "image",
    "linalg",
    "lookup",
    "lookup.experimental",
    "math",
    "math.special",
    "nest",
    "nn",
    "nn.experimental",
    "random",
    "random.experimental",
    "signal",
    "strings",
)


def resolve(package: Any, path: str) -> Any:
    return functools.reduce(getattr, filter(None, path.split(".")), package)


def members(package: Any, path: str) -> Iterator[tuple[str, Any]]:
    """The public things in a namespace or a class, other than modules, by their dotted paths."""
    holder = resolve(package, path)
    for name in dir(holder):
        value = getattr(holder, name, None)
        if not name.startswith("_") and not inspect.ismodule(value):
            yield f"{path}.{name}".lstrip("."), value
