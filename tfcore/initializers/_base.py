"""The base class, and the initializers that involve no chance."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

import tfcore as tf

_Self = TypeVar("_Self", bound="Initializer")


class Initializer:
    """Makes a variable's first value: `initializer(shape, dtype=None)`, in float32 by default."""

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__.")

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {}

    @classmethod
    def from_config(cls: type[_Self], config: dict[str, Any]) -> _Self:
        # Early versions of Keras 2 stored a dtype, which is now an argument of the call.
        return cls(**{key: value for key, value in config.items() if key != "dtype"})


def dtype_or_default(dtype: Any) -> tf.DType:
    return tf.float32 if dtype is None else tf.as_dtype(dtype)


class Zeros(Initializer):
    """All zeros."""

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        return tf.zeros(shape, dtype_or_default(dtype))


class Ones(Initializer):
    """All ones."""

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        return tf.ones(shape, dtype_or_default(dtype))


class Constant(Initializer):
    """One value, or an array that broadcasts to the shape."""

    def __init__(self, value: Any = 0.0) -> None:
        self.value = value

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        wanted = dtype_or_default(dtype)
        value = tf.convert_to_tensor(self.value, dtype_hint=wanted)
        return tf.cast(value, wanted) * tf.ones(shape, wanted)

    def get_config(self) -> dict[str, Any]:
        is_array = hasattr(self.value, "__array__")
        return {"value": np.asarray(self.value).tolist() if is_array else self.value}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Constant:
        value = config.get("value", 0.0)
        # Keras 3 wraps an array or a tuple in a dict of its own.
        return cls(value["config"]["value"] if isinstance(value, dict) else value)
