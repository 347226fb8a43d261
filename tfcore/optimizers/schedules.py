"""Learning rates that depend on the number of updates so far."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import tfcore as tf
from tfcore import _missing
from tfcore._registry import Registry

__all__ = [
    "CosineDecay",
    "CosineDecayRestarts",
    "ExponentialDecay",
    "InverseTimeDecay",
    "LearningRateSchedule",
    "PiecewiseConstantDecay",
    "PolynomialDecay",
    "deserialize",
    "serialize",
]


class LearningRateSchedule:
    """Pass an instance as an optimizer's learning rate. A subclass defines both methods."""

    def __call__(self, step: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __call__(step).")

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        raise NotImplementedError(f"{type(self).__name__} must define get_config().")

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> LearningRateSchedule:
        return cls(**config)


class _Decay(LearningRateSchedule):
    """Its attributes are its constructor's arguments."""

    def __init__(self, initial_learning_rate: Any, name: str | None, **steps: Any) -> None:
        for key, count in steps.items():
            if not tf.is_tensor(count) and count <= 0:
                raise ValueError(f"{key} must be positive, not {count}.")
        self.initial_learning_rate = initial_learning_rate
        self.name = name

    def _floats(self, *values: Any) -> list[tf.Tensor]:
        """The initial rate, and then these values in its dtype."""
        initial = tf.convert_to_tensor(self.initial_learning_rate, dtype_hint=tf.float32)
        return [initial, *(tf.cast(value, initial.dtype) for value in values)]

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))


class _Stepped(_Decay):
    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        decay_rate: Any,
        staircase: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(
            initial_learning_rate, name or type(self).__name__, decay_steps=decay_steps
        )
        self.decay_steps = decay_steps
        self.decay_rate = decay_rate
        self.staircase = staircase

    def _terms(self, step: Any) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        initial, step, steps, rate = self._floats(step, self.decay_steps, self.decay_rate)
        return initial, rate, tf.floor(step / steps) if self.staircase else step / steps


class ExponentialDecay(_Stepped):
    """Multiplies the rate by `decay_rate` every `decay_steps`: smoothly, or as a `staircase`."""

    def __call__(self, step: Any) -> tf.Tensor:
        initial, rate, periods = self._terms(step)
        return initial * rate**periods


class InverseTimeDecay(_Stepped):
    """Divides the rate by `1 + decay_rate * step / decay_steps`."""

    def __call__(self, step: Any) -> tf.Tensor:
        initial, rate, periods = self._terms(step)
        return initial / (1 + rate * periods)


class PolynomialDecay(_Decay):
    """Falls to `end_learning_rate` over `decay_steps`. With `cycle`, over each multiple of them."""

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        end_learning_rate: Any = 0.0001,
        power: Any = 1.0,
        cycle: bool = False,
        name: str = "PolynomialDecay",
    ) -> None:
        super().__init__(initial_learning_rate, name, decay_steps=decay_steps)
        self.decay_steps = decay_steps
        self.end_learning_rate = end_learning_rate
        self.power = power
        self.cycle = cycle

    def __call__(self, step: Any) -> tf.Tensor:
        initial, step, steps, end, power = self._floats(
            step, self.decay_steps, self.end_learning_rate, self.power
        )
        if self.cycle:
            steps *= tf.maximum(tf.math.ceil(step / steps), 1)
        return (initial - end) * (1 - tf.minimum(step, steps) / steps) ** power + end


def _half_cosine(fraction: tf.Tensor) -> tf.Tensor:
    return 0.5 * (1 + tf.cos(math.pi * fraction))


class CosineDecay(_Decay):
    """Falls along half a cosine to `alpha` times the peak, after a linear rise to
    `warmup_target`.
    """

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        alpha: Any = 0.0,
        name: str = "CosineDecay",
        warmup_target: Any = None,
        warmup_steps: Any = 0,
    ) -> None:
        super().__init__(initial_learning_rate, name, decay_steps=decay_steps)
        self.decay_steps = decay_steps
        self.alpha = alpha
        self.warmup_target = warmup_target
        self.warmup_steps = warmup_steps

    def __call__(self, step: Any) -> tf.Tensor:
        initial, step, steps, alpha = self._floats(step, self.decay_steps, self.alpha)
        if self.warmup_target is None:
            return initial * ((1 - alpha) * _half_cosine(tf.minimum(step, steps) / steps) + alpha)
        _, peak, warmup = self._floats(self.warmup_target, self.warmup_steps)
        falling = peak * (
            (1 - alpha) * _half_cosine(tf.minimum(step - warmup, steps) / steps) + alpha
        )
        return tf.where(step < warmup, initial + (peak - initial) * step / warmup, falling)


class CosineDecayRestarts(_Decay):
    """`CosineDecay` over and over, each time `t_mul` times as long and `m_mul` times as high."""

    def __init__(
        self,
        initial_learning_rate: Any,
        first_decay_steps: Any,
        t_mul: Any = 2.0,
        m_mul: Any = 1.0,
        alpha: Any = 0.0,
        name: str = "SGDRDecay",
    ) -> None:
        super().__init__(initial_learning_rate, name, first_decay_steps=first_decay_steps)
        self.first_decay_steps = first_decay_steps
        self.t_mul = t_mul
        self.m_mul = m_mul
        self.alpha = alpha

    def __call__(self, step: Any) -> tf.Tensor:
        initial, step, steps, stretch, fade, alpha = self._floats(
            step, self.first_decay_steps, self.t_mul, self.m_mul, self.alpha
        )
        progress, is_even = step / steps, tf.equal(stretch, 1)
        # The periods' lengths form a geometric series.
        periods = tf.math.log(1 + progress * (stretch - 1)) / tf.math.log(stretch)
        restarts = tf.floor(tf.where(is_even, progress, periods))
        start = tf.where(is_even, restarts, (stretch**restarts - 1) / (stretch - 1))
        height = fade**restarts * _half_cosine((progress - start) / stretch**restarts)
        return initial * ((1 - alpha) * height + alpha)


class PiecewiseConstantDecay(LearningRateSchedule):
    """Is `values[i]` up to and including step `boundaries[i]`, and the last value after those."""

    def __init__(
        self, boundaries: Sequence[Any], values: Sequence[Any], name: str = "PiecewiseConstant"
    ) -> None:
        if len(values) != len(boundaries) + 1:
            raise ValueError(
                f"{len(boundaries)} boundaries need {len(boundaries) + 1} values, "
                f"not {len(values)}."
            )
        self.boundaries = boundaries
        self.values = values
        self.name = name

    def __call__(self, step: Any) -> tf.Tensor:
        passed = tf.cast(step, tf.float64)[..., None] > tf.convert_to_tensor(
            np.asarray(self.boundaries, float)
        )
        return tf.gather(
            tf.convert_to_tensor(self.values, dtype_hint=tf.float32),
            tf.math.count_nonzero(passed, -1),
        )

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))


_registry = Registry("schedule", LearningRateSchedule, "keras.optimizers.schedules")
for _class in (
    CosineDecay,
    CosineDecayRestarts,
    ExponentialDecay,
    InverseTimeDecay,
    PiecewiseConstantDecay,
    PolynomialDecay,
):
    _registry.register(_class)


def serialize(learning_rate_schedule: LearningRateSchedule) -> dict[str, Any]:
    """A dict for JSON, in the form that Keras writes."""
    return _registry.serialize(learning_rate_schedule)


def deserialize(
    config: Any, custom_objects: Mapping[str, Any] | None = None
) -> LearningRateSchedule:
    """A schedule from its config. `custom_objects` has the classes of your own, by name."""
    return _registry.deserialize(config, custom_objects)


__getattr__ = _missing.module_getattr(__name__)
