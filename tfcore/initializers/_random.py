"""Random initializers. With a seed, they give the values that Keras 3 gives on TensorFlow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import tfcore as tf
from tfcore._registry import writes_keras_2
from tfcore.initializers._base import Initializer, dtype_or_default

_SEED_MODULUS = 2**31 - 2
# Of a standard normal distribution cut off at -2 and 2.
_TRUNCATED_STDDEV = 0.8796256610342398

Axes = Sequence[int] | None


class _Random(Initializer):
    """An instance gives the same values on every call, whether or not it was given a seed."""

    # The constructor's arguments, besides the seed.
    _config_keys: tuple[str, ...] = ()

    def __init__(self, seed: int | None) -> None:
        if seed is not None and not isinstance(seed, int):
            raise ValueError(f"seed must be an integer or None, not {seed!r}.")
        self._given_seed = seed
        if seed is None:
            import random

            seed = random.randint(1, 10**9)
        self.seed = seed

    def _draw(self, op: str, shape: Any, dtype: Any, scale: float, offset: float) -> tf.Tensor:
        wanted = dtype_or_default(dtype)
        if not wanted.is_floating:
            raise ValueError(f"{type(self).__name__} makes floats, not {wanted.name}.")
        seed = [self.seed % _SEED_MODULUS, 0]
        draws: tf.Tensor = getattr(tf.raw_ops, op)(shape=shape, seed=seed, dtype=wanted)
        return draws * scale + offset

    def get_config(self) -> dict[str, Any]:
        config = {key: getattr(self, key) for key in self._config_keys}
        return {"seed": self._given_seed, **config}


class RandomUniform(_Random):
    """Uniform from `minval` up to `maxval`."""

    _config_keys = ("minval", "maxval")

    def __init__(
        self, minval: float = -0.05, maxval: float = 0.05, seed: int | None = None
    ) -> None:
        super().__init__(seed)
        self.minval = minval
        self.maxval = maxval

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        width = self.maxval - self.minval
        return self._draw("StatelessRandomUniform", shape, dtype, width, self.minval)


class _Normal(_Random):
    _config_keys = ("mean", "stddev")
    _op: str

    def __init__(self, mean: float = 0.0, stddev: float = 0.05, seed: int | None = None) -> None:
        super().__init__(seed)
        self.mean = mean
        self.stddev = stddev

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        return self._draw(self._op, shape, dtype, self.stddev, self.mean)


class RandomNormal(_Normal):
    """Normally distributed."""

    _op = "StatelessRandomNormal"


class TruncatedNormal(_Normal):
    """Normally distributed, but never more than two standard deviations from the mean."""

    _op = "StatelessTruncatedNormal"


class VarianceScaling(_Random):
    """Has mean 0 and variance `scale / n`, where `mode` picks n from the weight's connections.

    Those are counted along `input_axes` and `output_axes` if both are given. Otherwise the last
    axis is the outputs', the one before it the inputs', and any others form a convolution's window.
    """

    _config_keys: tuple[str, ...] = ("scale", "mode", "distribution")

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        input_axes: Axes = None,
        output_axes: Axes = None,
    ) -> None:
        super().__init__(seed)
        distribution = distribution.lower()
        if scale <= 0:
            raise ValueError(f"scale must be positive, not {scale}.")
        if mode not in ("fan_in", "fan_out", "fan_avg"):
            raise ValueError(f"mode must be fan_in, fan_out or fan_avg, not {mode!r}.")
        if distribution not in ("uniform", "normal", "truncated_normal", "untruncated_normal"):
            raise ValueError(
                "distribution must be uniform, truncated_normal or untruncated_normal, "
                f"not {distribution!r}."
            )
        self.scale = scale
        self.mode = mode
        self.distribution = "truncated_normal" if distribution == "normal" else distribution
        self.input_axes = input_axes
        self.output_axes = output_axes

    def _fans(self, dims: list[int]) -> tuple[int, int]:
        if self.input_axes is not None and self.output_axes is not None:
            fan_in = math.prod(dims[axis] for axis in self.input_axes)
            return fan_in, math.prod(dims[axis] for axis in self.output_axes)
        if len(dims) < 2:
            return math.prod(dims), math.prod(dims)
        window = math.prod(dims[:-2])
        return window * dims[-2], window * dims[-1]

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        fan_in, fan_out = self._fans([int(dim) for dim in shape])
        count = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[self.mode]
        variance = self.scale / max(1, count)
        if self.distribution == "uniform":
            limit = math.sqrt(3 * variance)
            return RandomUniform(-limit, limit, self.seed)(shape, dtype)
        if self.distribution == "untruncated_normal":
            return RandomNormal(0, math.sqrt(variance), self.seed)(shape, dtype)
        return TruncatedNormal(0, math.sqrt(variance) / _TRUNCATED_STDDEV, self.seed)(shape, dtype)

    def get_config(self) -> dict[str, Any]:
        axes = {"input_axes": self.input_axes, "output_axes": self.output_axes}
        lists = {key: None if value is None else list(value) for key, value in axes.items()}
        if writes_keras_2():
            lists = {key: value for key, value in lists.items() if value is not None}
        return super().get_config() | lists


class _Preset(VarianceScaling):
    _config_keys = ()
    _settings: tuple[float, str, str]

    def __init__(
        self, seed: int | None = None, input_axes: Axes = None, output_axes: Axes = None
    ) -> None:
        super().__init__(*self._settings, seed, input_axes, output_axes)


class GlorotUniform(_Preset):
    """Uniform, with variance `2 / (fan_in + fan_out)`."""

    _settings = (1.0, "fan_avg", "uniform")


class GlorotNormal(_Preset):
    """Truncated normal, with variance `2 / (fan_in + fan_out)`."""

    _settings = (1.0, "fan_avg", "truncated_normal")


class HeUniform(_Preset):
    """Uniform, with variance `2 / fan_in`."""

    _settings = (2.0, "fan_in", "uniform")


class HeNormal(_Preset):
    """Truncated normal, with variance `2 / fan_in`."""

    _settings = (2.0, "fan_in", "truncated_normal")


class LecunUniform(_Preset):
    """Uniform, with variance `1 / fan_in`."""

    _settings = (1.0, "fan_in", "uniform")


class LecunNormal(_Preset):
    """Truncated normal, with variance `1 / fan_in`."""

    _settings = (1.0, "fan_in", "truncated_normal")
