"""The initializers at the top level, which are older than Keras's and draw from `tf.random`."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore.initializers._base import Constant, Initializer, Ones, Zeros, dtype_or_default


class zeros_initializer(Zeros):
    """All zeros."""


class ones_initializer(Ones):
    """All ones."""


class constant_initializer(Constant):
    """One value, or as many as the shape has elements. By default it keeps its own dtype."""

    def __init__(self, value: Any = 0, support_partition: bool = False) -> None:
        if tf.is_tensor(value):
            raise TypeError("value must be a number, a list or a NumPy array, not a tensor.")
        super().__init__(value)

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        return tf.constant(self.value, dtype, shape)


class random_normal_initializer(Initializer):
    """Normally distributed. Without a seed, each call gives new values."""

    def __init__(self, mean: float = 0.0, stddev: float = 0.05, seed: int | None = None) -> None:
        self.mean = mean
        self.stddev = stddev
        self.seed = seed

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        if self.seed is None:
            return tf.random.normal(shape, self.mean, self.stddev, dtype_or_default(dtype))
        return tf.random.stateless_normal(
            shape, [self.seed, 0], self.mean, self.stddev, dtype_or_default(dtype)
        )

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))


class random_uniform_initializer(Initializer):
    """Uniform from `minval` up to `maxval`. Without a seed, each call gives new values."""

    def __init__(
        self, minval: float = -0.05, maxval: float = 0.05, seed: int | None = None
    ) -> None:
        self.minval = minval
        self.maxval = maxval
        self.seed = seed

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        if self.seed is None:
            return tf.random.uniform(shape, self.minval, self.maxval, dtype_or_default(dtype))
        return tf.random.stateless_uniform(
            shape, [self.seed, 0], self.minval, self.maxval, dtype_or_default(dtype)
        )

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))
