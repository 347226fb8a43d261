"""Optimizers, with the names, mathematics and configs of Keras's."""

from collections.abc import Mapping
from typing import Any, TypeVar

from tfcore import _missing
from tfcore._registry import Registry
from tfcore.optimizers import schedules
from tfcore.optimizers._adam import Adam, Adamax, AdamW, Nadam
from tfcore.optimizers._adaptive import Adadelta, Adagrad, Ftrl, RMSprop
from tfcore.optimizers._base import Optimizer
from tfcore.optimizers._momentum import SGD, Lion

__all__ = [
    "SGD",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "Ftrl",
    "Lion",
    "Nadam",
    "Optimizer",
    "RMSprop",
    "deserialize",
    "get",
    "register",
    "schedules",
    "serialize",
]

_Class = TypeVar("_Class", bound=type[Optimizer])
_registry = Registry("optimizer", Optimizer)


def register(cls: _Class, *names: str) -> _Class:
    """Makes a subclass of `Optimizer` known, by default under its own name. A decorator too."""
    _registry.register(cls, *names)
    return cls


def serialize(optimizer: Optimizer) -> dict[str, Any]:
    """A dict for JSON, in the form that Keras writes. It holds settings, not state."""
    return _registry.serialize(optimizer)


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Optimizer:
    """An optimizer from its name, or from a config of Keras 3 or Keras 2."""
    return _registry.deserialize(config, custom_objects)


def get(identifier: Any) -> Optimizer | None:
    """An optimizer from a name or a config. An optimizer, and None, pass through."""
    if identifier is None or isinstance(identifier, Optimizer):
        return identifier
    return deserialize(identifier)


for _class in (SGD, Adam, AdamW, RMSprop, Adagrad, Adadelta, Adamax, Nadam, Ftrl, Lion):
    register(_class)

__getattr__ = _missing.module_getattr(__name__)
