"""Ways to choose a variable's first value, with the names and configs of Keras's."""

from collections.abc import Mapping
from typing import Any, TypeVar

from tfcore import _missing
from tfcore._registry import Registry
from tfcore.initializers._base import Constant, Initializer, Ones, Zeros
from tfcore.initializers._random import (
    GlorotNormal,
    GlorotUniform,
    HeNormal,
    HeUniform,
    RandomNormal,
    RandomUniform,
    TruncatedNormal,
    VarianceScaling,
)

__all__ = [
    "Constant",
    "GlorotNormal",
    "GlorotUniform",
    "HeNormal",
    "HeUniform",
    "Initializer",
    "Ones",
    "RandomNormal",
    "RandomUniform",
    "TruncatedNormal",
    "VarianceScaling",
    "Zeros",
    "deserialize",
    "get",
    "register",
    "serialize",
]

_Class = TypeVar("_Class", bound=type[Initializer])
_registry = Registry("initializer", Initializer)


def register(cls: _Class, *names: str) -> _Class:
    """Makes a subclass of `Initializer` known, by default under its own name. A decorator too."""
    _registry.register(cls, *names)
    return cls


def serialize(initializer: Initializer) -> dict[str, Any]:
    """A dict for JSON, in the form that Keras 3 writes."""
    return _registry.serialize(initializer)


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Initializer:
    """An initializer from its name, or from a config of Keras 3 or Keras 2."""
    return _registry.deserialize(config, custom_objects)


def get(identifier: Any) -> Any:
    """An initializer from a name, a config or a class. Other callables, and None, pass through."""
    if isinstance(identifier, type):
        return identifier()
    return identifier if identifier is None or callable(identifier) else deserialize(identifier)


register(Zeros, "Zeros", "zero")
register(Ones, "Ones", "one")
register(Constant)
register(RandomUniform, "RandomUniform", "uniform")
register(RandomNormal, "RandomNormal", "normal")
register(TruncatedNormal)
register(VarianceScaling)
register(GlorotUniform)
register(GlorotNormal)
register(HeUniform)
register(HeNormal)

__getattr__ = _missing.module_getattr(__name__)
