"""What all optimizers share: their state, clipping, weight decay and configs."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import tfcore as tf
from tfcore._registry import snake_case

_Self = TypeVar("_Self", bound="Optimizer")

# Keras 2 wrote these. They chose how an update was run, not what it computed.
_IGNORED_CONFIG_KEYS = ("jit_compile", "is_legacy_optimizer")
_SHARED_CONFIG_KEYS = (
    "weight_decay",
    "clipnorm",
    "global_clipnorm",
    "clipvalue",
    "loss_scale_factor",
)


class Optimizer:
    """Updates variables from their gradients, with the mathematics of Keras 3.

    A subclass defines `update_step`, and extends `build` and `get_config` if it has state or
    settings. `learning_rate` is a number, or a function of no arguments that gives one.
    """

    def __init__(
        self,
        learning_rate: float | Callable[[], Any],
        weight_decay: float | None = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        use_ema: bool = False,
        ema_momentum: float = 0.99,
        ema_overwrite_frequency: int | None = None,
        loss_scale_factor: float | None = None,
        gradient_accumulation_steps: int | None = None,
        name: str | None = None,
    ) -> None:
        if use_ema or gradient_accumulation_steps:
            option = "use_ema" if use_ema else "gradient_accumulation_steps"
            raise NotImplementedError(f"tfcore's optimizers do not implement {option}.")
        if sum(limit is not None for limit in (clipnorm, clipvalue, global_clipnorm)) > 1:
            raise ValueError("Set at most one of clipnorm, clipvalue and global_clipnorm.")
        self.name = name or snake_case(type(self).__name__)
        self.weight_decay = weight_decay
        self.clipnorm = clipnorm
        self.clipvalue = clipvalue
        self.global_clipnorm = global_clipnorm
        self.loss_scale_factor = loss_scale_factor
        self.built = False

        self._iterations = tf.Variable(0, False, name="iteration", dtype=tf.int64)
        self._variables = [self._iterations]
        self._learning_rate: tf.Variable | Callable[[], Any]
        if callable(learning_rate):
            self._learning_rate = learning_rate
        else:
            self._learning_rate = tf.Variable(float(learning_rate), False, name="learning_rate")
            self._variables.append(self._learning_rate)
        self._trainable_variables: list[tf.Variable] = []
        self._positions: dict[int, int] = {}
        self._undecayed_variables: list[tf.Variable] = []
        self._undecayed_names: list[str] = []

    @property
    def iterations(self) -> tf.Variable:
        """The number of updates so far."""
        return self._iterations

    @property
    def learning_rate(self) -> Any:
        return self._learning_rate() if callable(self._learning_rate) else self._learning_rate

    @learning_rate.setter
    def learning_rate(self, value: float) -> None:
        if callable(self._learning_rate):
            raise TypeError("The learning rate comes from a function, so it cannot be set.")
        self._learning_rate.assign(value)

    @property
    def variables(self) -> list[tf.Variable]:
        """All of the state, in Keras 3's order."""
        return list(self._variables)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Assigns a value to each of `variables`, once the optimizer is built."""
        expected = [tuple(variable.shape) for variable in self._variables]
        given = [tuple(tf.convert_to_tensor(value).shape) for value in weights]
        if given != expected:
            raise ValueError(f"The optimizer's variables have shapes {expected}, not {given}.")
        for variable, value in zip(self._variables, weights, strict=True):
            variable.assign(value)

    def build(self, variables: Sequence[tf.Variable]) -> None:
        """Makes the state for these variables. The first update does it, if nothing else has."""
        self._trainable_variables = list(variables)
        self._positions = {id(variable): i for i, variable in enumerate(variables)}
        self.built = True

    def add_variable_from_reference(
        self, reference_variable: tf.Variable, name: str | None = None
    ) -> tf.Variable:
        """Adds a variable of zeros to the state, with the shape and dtype of another."""
        value = tf.zeros(reference_variable.shape, reference_variable.dtype)
        prefix = re.sub("[/:]", "_", reference_variable.name)
        self._variables.append(tf.Variable(value, False, name=f"{prefix}_{name or 'var'}"))
        return self._variables[-1]

    def _get_variable_index(self, variable: tf.Variable) -> int:
        if id(variable) not in self._positions:
            raise ValueError(
                f"The optimizer was built without variable '{variable.name}'. "
                "Call build() with all of the variables before the first update."
            )
        return self._positions[id(variable)]

    def exclude_from_weight_decay(
        self, var_list: Sequence[tf.Variable] | None = None, var_names: Sequence[str] | None = None
    ) -> None:
        """Exempts these variables, and those whose names contain one of these regexes."""
        if self.built:
            raise ValueError("Call exclude_from_weight_decay before the optimizer is built.")
        self._undecayed_variables = list(var_list or ())
        self._undecayed_names = list(var_names or ())

    def apply_gradients(self, grads_and_vars: Iterable[tuple[Any, tf.Variable]]) -> tf.Variable:
        """Makes one update from (gradient, variable) pairs, and returns `iterations`."""
        pairs = list(grads_and_vars)
        self.apply([gradient for gradient, _ in pairs], [variable for _, variable in pairs])
        return self._iterations

    def apply(
        self, grads: Sequence[Any], trainable_variables: Sequence[tf.Variable] | None = None
    ) -> None:
        """Makes one update; by default, of the variables that the optimizer was built for."""
        if not tf.executing_eagerly():
            raise NotImplementedError("tfcore's optimizers work in eager mode only.")
        variables = (
            self._trainable_variables if trainable_variables is None else trainable_variables
        )
        # All is checked before anything changes, so that a refused update leaves no trace.
        gradients, updated = _pair_up(grads, variables)
        if not self.built:
            self.build(variables)
        for variable in updated:
            self._get_variable_index(variable)

        if self.loss_scale_factor is not None:
            gradients = [gradient / self.loss_scale_factor for gradient in gradients]
        learning_rate = tf.convert_to_tensor(self.learning_rate, dtype_hint=tf.float32)
        for gradient, variable in zip(self._clip(gradients), updated, strict=True):
            rate = tf.cast(learning_rate, variable.dtype)
            if self._decays(variable):
                variable.assign_sub(variable * self.weight_decay * rate)
            self.update_step(gradient, variable, rate)
            if variable.constraint is not None:
                variable.assign(variable.constraint(variable))
        self._iterations.assign_add(1)

    def update_step(
        self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor
    ) -> None:
        """Updates one variable. The other two arguments have its dtype."""
        raise NotImplementedError(f"{type(self).__name__} must define update_step.")

    def _decays(self, variable: tf.Variable) -> bool:
        return (
            self.weight_decay is not None
            and not any(variable is other for other in self._undecayed_variables)
            and not any(re.search(pattern, variable.name) for pattern in self._undecayed_names)
        )

    def _clip(self, gradients: list[tf.Tensor]) -> list[tf.Tensor]:
        if self.clipnorm and self.clipnorm > 0:
            return [_clip_by_norm([gradient], self.clipnorm)[0] for gradient in gradients]
        if self.global_clipnorm and self.global_clipnorm > 0:
            return _clip_by_norm(gradients, self.global_clipnorm)
        if self.clipvalue and self.clipvalue > 0:
            return [tf.clip_by_value(g, -self.clipvalue, self.clipvalue) for g in gradients]
        return gradients

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        if callable(self._learning_rate):
            raise ValueError("An optimizer whose learning rate is a function has no config.")
        shared = {key: getattr(self, key) for key in _SHARED_CONFIG_KEYS}
        return {"name": self.name, "learning_rate": float(self._learning_rate), **shared}

    @classmethod
    def from_config(cls: type[_Self], config: dict[str, Any]) -> _Self:
        """Reads the config of Keras 3, or of either generation of Keras 2."""
        config = {key: value for key, value in config.items() if key not in _IGNORED_CONFIG_KEYS}
        if "lr" in config:
            config["learning_rate"] = config.pop("lr")
        if config.pop("decay", None) or isinstance(config.get("learning_rate"), dict):
            raise NotImplementedError("tfcore does not implement learning-rate schedules or decay.")
        return cls(**config)


def _pair_up(
    grads: Sequence[Any], variables: Sequence[tf.Variable]
) -> tuple[list[tf.Tensor], list[tf.Variable]]:
    """The gradients that are not None, in their variables' dtypes, and those variables."""
    if len(grads) != len(variables):
        raise ValueError(f"There are {len(grads)} gradients for {len(variables)} variables.")
    gradients, updated, skipped = [], [], []
    for gradient, variable in zip(grads, variables, strict=True):
        if not isinstance(variable, tf.Variable):
            raise TypeError(f"Only a tf.Variable can be updated, not {type(variable).__name__}.")
        if gradient is None:
            skipped.append(variable.name)
            continue
        tensor = tf.cast(tf.convert_to_tensor(gradient, dtype_hint=variable.dtype), variable.dtype)
        if not tensor.shape.is_compatible_with(variable.shape):
            raise ValueError(
                f"Variable '{variable.name}' has shape {variable.shape}, "
                f"but its gradient has shape {tensor.shape}."
            )
        gradients.append(tensor)
        updated.append(variable)
    if not updated:
        raise ValueError("No gradients were given for any variable.")
    if skipped:
        warnings.warn(f"There are no gradients for {', '.join(skipped)}.", stacklevel=4)
    return gradients, updated


def _clip_by_norm(tensors: list[tf.Tensor], limit: float) -> list[tf.Tensor]:
    """Scales the tensors alike, so that the norm of all their elements is at most the limit."""
    squares = [tf.reduce_sum(tf.square(tf.cast(tensor, tf.float64))) for tensor in tensors]
    scale = limit / tf.maximum(tf.sqrt(sum(squares[1:], squares[0])), limit)
    return [tensor * tf.cast(scale, tensor.dtype) for tensor in tensors]
