"""Ways to choose a variable's first value, with the names and configs of Keras's."""

from collections.abc import Mapping
from typing import Any, TypeVar

from tfcore import _missing
from tfcore._registry import Registry
from tfcore.initializers._base import Constant, Initializer, Ones, Zeros
from tfcore.initializers._matrices import STFT, Identity, Orthogonal
from tfcore.initializers._random import (
    GlorotNormal,
    GlorotUniform,
    HeNormal,
    HeUniform,
    LecunNormal,
    LecunUniform,
    RandomNormal,
    RandomUniform,
    TruncatedNormal,
    VarianceScaling,
)

__all__ = [
    "STFT",
    "Constant",
    "GlorotNormal",
    "GlorotUniform",
    "HeNormal",
    "HeUniform",
    "Identity",
    "IdentityInitializer",
    "Initializer",
    "LecunNormal",
    "LecunUniform",
    "Ones",
    "Orthogonal",
    "OrthogonalInitializer",
    "RandomNormal",
    "RandomUniform",
    "STFTInitializer",
    "TruncatedNormal",
    "VarianceScaling",
    "Zeros",
    "constant",
    "deserialize",
    "get",
    "glorot_normal",
    "glorot_uniform",
    "he_normal",
    "he_uniform",
    "identity",
    "lecun_normal",
    "lecun_uniform",
    "ones",
    "orthogonal",
    "random_normal",
    "random_uniform",
    "register",
    "serialize",
    "stft",
    "truncated_normal",
    "variance_scaling",
    "zeros",
]

_Class = TypeVar("_Class", bound=type[Initializer])
_registry = Registry("initializer", Initializer)


def register(cls: _Class, *names: str) -> _Class:
    """Makes a subclass of `Initializer` known, by default under its own name. A decorator too."""
    _registry.register(cls, *names)
    return cls


def serialize(initializer: Initializer) -> dict[str, Any]:
    """A dict for JSON, in the form that Keras writes."""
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
register(LecunUniform)
register(LecunNormal)
register(Identity, "Identity", "IdentityInitializer")
register(Orthogonal, "Orthogonal", "OrthogonalInitializer")
register(STFT, "STFT", "STFTInitializer")

# The other names that Keras has for the classes.
constant = Constant
glorot_normal = GlorotNormal
glorot_uniform = GlorotUniform
he_normal = HeNormal
he_uniform = HeUniform
identity = Identity
lecun_normal = LecunNormal
lecun_uniform = LecunUniform
ones = Ones
orthogonal = Orthogonal
random_normal = RandomNormal
random_uniform = RandomUniform
stft = STFT
truncated_normal = TruncatedNormal
variance_scaling = VarianceScaling
zeros = Zeros
IdentityInitializer = Identity
OrthogonalInitializer = Orthogonal
STFTInitializer = STFT

__getattr__ = _missing.module_getattr(__name__)
