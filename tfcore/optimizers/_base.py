"""What all optimizers share: their state, clipping, weight decay, averaging and configs."""

from __future__ import annotations

import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import tfcore as tf
from tfcore._registry import snake_case, writes_keras_2
from tfcore._trackable import Trackable
from tfcore.optimizers import _gradients, schedules

_Self = TypeVar("_Self", bound="Optimizer")

# Keras 2 wrote these. They chose how an update was run, not what it computed.
_KERAS_2_ONLY = {"jit_compile": False, "is_legacy_optimizer": False}
_KERAS_3_ONLY = ("loss_scale_factor", "gradient_accumulation_steps")
_SHARED_CONFIG_KEYS = (
    "weight_decay",
    "clipnorm",
    "global_clipnorm",
    "clipvalue",
    "use_ema",
    "ema_momentum",
    "ema_overwrite_frequency",
    *_KERAS_3_ONLY,
)


class Optimizer(Trackable):
    """Updates variables from their gradients, with the mathematics of Keras 3.

    `learning_rate` is a number, a schedule, or a function of no arguments. A subclass defines
    `update_step`, and extends `build` and `get_config` if it has state or settings.
    """

    # A built-in subclass's own settings.
    _config_keys: tuple[str, ...] = ()

    def __init__(
        self,
        learning_rate: Any,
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
        if sum(limit is not None for limit in (clipnorm, clipvalue, global_clipnorm)) > 1:
            raise ValueError("Set at most one of clipnorm, clipvalue and global_clipnorm.")
        if use_ema and not 0 <= ema_momentum <= 1:
            raise ValueError(f"ema_momentum must be between 0 and 1, not {ema_momentum}.")
        for key, count, least in (
            ("ema_overwrite_frequency", ema_overwrite_frequency, 1),
            ("gradient_accumulation_steps", gradient_accumulation_steps, 2),
        ):
            if count and (not isinstance(count, int) or count < least):
                raise ValueError(f"{key} must be an integer of at least {least}, not {count!r}.")
        self.name = name or (
            type(self).__name__ if writes_keras_2() else snake_case(type(self).__name__)
        )
        self.weight_decay = weight_decay
        self.clipnorm = clipnorm
        self.clipvalue = clipvalue
        self.global_clipnorm = global_clipnorm
        self.use_ema = use_ema
        self.ema_momentum = ema_momentum
        self.ema_overwrite_frequency = ema_overwrite_frequency
        self.loss_scale_factor = loss_scale_factor
        self.gradient_accumulation_steps = gradient_accumulation_steps
        self.built = False

        # The attributes that hold variables have Keras 3's names, which checkpoints record.
        self._variables: list[tf.Variable] = []
        self._trainable_variables: list[tf.Variable] = []
        self._iterations = self.add_variable((), dtype=tf.int64, name="iteration")
        self._learning_rate: Any = learning_rate
        if not callable(learning_rate):
            start = tf.initializers.Constant(float(learning_rate))
            self._learning_rate = self.add_variable((), start, name="learning_rate")
        self._positions: dict[int, int] = {}
        self._undecayed_variables: tuple[tf.Variable, ...] = ()
        self._undecayed_names: list[str] = []
        # What the variables of one update have in common; None between updates.
        self._step_values: dict[Any, Any] | None = None

    @property
    def iterations(self) -> Any:
        """The number of updates so far."""
        steps = self.gradient_accumulation_steps
        return self._iterations // steps if steps else self._iterations

    @property
    def learning_rate(self) -> Any:
        """The rate of the next update. Assigning to it sets a number or a schedule."""
        rate = self._learning_rate
        if isinstance(rate, schedules.LearningRateSchedule):
            return rate(self.iterations)
        return rate() if callable(rate) else rate

    @learning_rate.setter
    def learning_rate(self, value: Any) -> None:
        if callable(value):
            self._variables = [v for v in self._variables if v is not self._learning_rate]
            self._learning_rate = value
        elif callable(self._learning_rate):
            raise TypeError(
                "The learning rate comes from a schedule or a function, so it cannot be set."
            )
        else:
            self._learning_rate.assign(tf.cast(value, tf.float32))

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

    def _tracked(self) -> dict[str, Any]:
        """The attributes that a checkpoint holds: variables, and lists of them."""

        def holds_variables(value: Any) -> bool:
            items = value if isinstance(value, list) else [value]
            return (
                all(item is None or isinstance(item, tf.Variable) for item in items)
                and value is not None
            )

        tracked = {
            key: value
            for key, value in vars(self).items()
            if key != "_undecayed_names" and holds_variables(value)
        }
        if writes_keras_2():  # which does not count the learning rate in this list
            tracked["_variables"] = [v for v in self._variables if v is not self._learning_rate]
        return tracked

    # State

    def build(self, variables: Sequence[tf.Variable]) -> None:
        """Makes the state for these variables. The first update does it, if nothing else has."""
        if self.built:
            return
        self._trainable_variables = variables = list(variables)
        self._positions = {id(variable): i for i, variable in enumerate(variables)}
        if self.use_ema:
            self._model_variables_moving_average = self.add_optimizer_variables(
                variables, "average"
            )
        if self.gradient_accumulation_steps:
            self._accumulated_gradients = self.add_optimizer_variables(
                variables, "gradient_accumulator"
            )
        self._add_slots(variables)
        self.built = True
        self._restore_pending()

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        """Where a built-in subclass makes its state."""

    def add_variable(
        self,
        shape: Any,
        initializer: Any = "zeros",
        dtype: Any = None,
        aggregation: str = "none",
        layout: Any = None,
        name: str | None = None,
    ) -> tf.Variable:
        """Adds a variable to the state."""
        with tf.init_scope():
            value = tf.initializers.get(initializer)(shape, dtype)
            self._variables.append(tf.Variable(value, trainable=False, name=name))
        return self._variables[-1]

    def add_variable_from_reference(
        self, reference_variable: tf.Variable, name: str | None = None, initializer: Any = "zeros"
    ) -> tf.Variable:
        """Adds a variable with the shape and dtype of another."""
        prefix = re.sub("[/:]", "_", reference_variable.name)
        return self.add_variable(
            reference_variable.shape,
            initializer,
            reference_variable.dtype,
            name=f"{prefix}_{name or 'var'}",
        )

    def add_optimizer_variables(
        self,
        trainable_variables: Sequence[tf.Variable],
        name: str | Sequence[str],
        initializer: Any = "zeros",
    ) -> Any:
        """A list with a new variable for each of these; for several names, a tuple
        of such lists.
        """
        names = [name] if isinstance(name, str) else list(name)
        initializers = (
            initializer if isinstance(initializer, list | tuple) else [initializer] * len(names)
        )
        lists: tuple[list[tf.Variable], ...] = tuple([] for _ in names)
        for variable in trainable_variables:
            for slots, own_name, own_initializer in zip(lists, names, initializers, strict=True):
                slots.append(self.add_variable_from_reference(variable, own_name, own_initializer))
        return lists[0] if isinstance(name, str) else lists

    def _get_variable_index(self, variable: tf.Variable) -> int:
        position = self._positions.get(id(variable))
        if position is not None and self._trainable_variables[position] is variable:
            return position
        # A copy of the optimizer has copies of the variables, with other ids.
        self._positions = {id(known): i for i, known in enumerate(self._trainable_variables)}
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
        self._undecayed_variables = tuple(var_list or ())
        self._undecayed_names = list(var_names or ())

    # Updates

    def minimize(self, loss: Any, var_list: Sequence[tf.Variable], tape: Any = None) -> None:
        """Makes one update for a loss: a function of no arguments, or a tensor that
        `tape` recorded.
        """
        if tape is None and not callable(loss):
            raise ValueError(
                "Pass the tape that recorded the loss, or a function that computes it."
            )
        tape = tape or tf.GradientTape()
        if callable(loss):
            with tape:
                tape.watch(var_list)
                loss = loss()
        self.apply(tape.gradient(loss, list(var_list)), var_list)

    def scale_loss(self, loss: Any) -> Any:
        """Multiplies by `loss_scale_factor`, which each update divides the gradients by."""
        return loss if self.loss_scale_factor is None else loss * self.loss_scale_factor

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, tf.Variable]],
        *,
        skip_gradients_aggregation: bool = False,
        experimental_aggregate_gradients: bool = True,
    ) -> tf.Variable:
        """Makes one update from (gradient, variable) pairs, and returns the count of calls.

        In `strategy.run` the replicas' gradients are summed, unless a keyword says that they
        already are.
        """
        pairs = list(grads_and_vars)
        arguments = [gradient for gradient, _ in pairs], [variable for _, variable in pairs]
        if skip_gradients_aggregation or not experimental_aggregate_gradients:
            with tf._distribution.on_own_copies():
                self.apply(*arguments)
        else:
            self.apply(*arguments)
        return self._iterations

    def apply(
        self, grads: Sequence[Any], trainable_variables: Sequence[tf.Variable] | None = None
    ) -> None:
        """Makes one update; by default, of the variables that the optimizer was built for."""
        if not tf.executing_eagerly() and not tf.inside_function():
            raise NotImplementedError(
                "Optimizers work eagerly and in tf.function, not in a session's graph."
            )
        variables = list(
            self._trainable_variables if trainable_variables is None else trainable_variables
        )
        # All is checked before anything changes, so that a refused update leaves no trace.
        gradients, updated = _gradients.pair_up(grads, variables)
        if not self.built:
            with tf.init_scope():
                self.build(variables)
                self.built = True
                self._restore_pending()
        positions = [self._get_variable_index(variable) for variable in updated]
        if (replica := tf._distribution.current_replica()) is None:
            return self._apply_checked(gradients, updated)
        gradients = replica._sum_gradients(gradients, updated, positions, self._iterations)
        with tf._distribution.on_own_copies():
            self._apply_checked(gradients, updated)

    def _apply_checked(self, gradients: list[Any], updated: list[tf.Variable]) -> None:
        if self.loss_scale_factor is not None:
            gradients = [tf.scalar_mul(1 / self.loss_scale_factor, g) for g in gradients]
        if self.gradient_accumulation_steps:
            self._accumulate(gradients, updated, self.gradient_accumulation_steps)
        else:
            self._update(gradients, updated)
        if self.use_ema:
            self._average()
        for variable in updated:
            if variable.constraint is not None:
                variable.assign(variable.constraint(variable))
        self._iterations.assign_add(1, read_value=False)

    def _update(self, gradients: list[Any], variables: list[tf.Variable]) -> None:
        learning_rate = tf.convert_to_tensor(self.learning_rate, dtype_hint=tf.float32)
        self._step_values = {}
        try:
            self._begin_step()
            for gradient, variable in zip(self._clip(gradients), variables, strict=True):
                rate = learning_rate
                if rate.dtype is not variable.dtype:
                    rate = tf.cast(rate, variable.dtype)
                if self._decays(variable):
                    variable.assign_sub(variable * (rate * self.weight_decay), read_value=False)
                self.update_step(gradient, variable, rate)
        finally:
            self._step_values = None

    def _begin_step(self) -> None:
        """Where a built-in subclass changes the state that belongs to no one variable."""

    def _once(
        self, compute: Callable[[tf.Tensor], Any], learning_rate: Any, dtype: tf.DType
    ) -> Any:
        """`compute(rate)`, which is evaluated once in an update for each dtype and rate."""
        values = {} if self._step_values is None else self._step_values
        key = compute.__name__, dtype, id(learning_rate)
        if key not in values:
            # The rate is kept, so that no other takes its id.
            values[key] = compute(tf.cast(learning_rate, dtype)), learning_rate
        return values[key][0]

    def _step_number(self, dtype: tf.DType) -> tf.Tensor:
        """That of the update under way, from 1."""
        return tf.cast(self.iterations + 1, dtype)

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        """Updates one variable. The gradient, which may be an IndexedSlices, has its dtype."""
        raise NotImplementedError(f"{type(self).__name__} must define update_step.")

    def assign(self, variable: tf.Variable, value: Any) -> None:
        variable.assign(value, read_value=False)

    def assign_add(self, variable: tf.Variable, value: Any) -> None:
        if _gradients.is_sparse(value):
            variable.scatter_add(value)
        else:
            variable.assign_add(value, read_value=False)

    def assign_sub(self, variable: tf.Variable, value: Any) -> None:
        if _gradients.is_sparse(value):
            variable.scatter_sub(value)
        else:
            variable.assign_sub(value, read_value=False)

    def _accumulate(self, gradients: list[Any], variables: list[tf.Variable], steps: int) -> None:
        totals = [self._accumulated_gradients[self._get_variable_index(v)] for v in variables]
        for total, gradient in zip(totals, gradients, strict=True):
            self.assign_add(total, gradient)

        def update() -> None:
            self._update([total / steps for total in totals], variables)
            for total in totals:
                self.assign(total, tf.zeros_like(total))

        tf.cond(tf.equal((self._iterations + 1) % steps, 0), update, lambda: None)

    def _average(self) -> None:
        pairs = list(
            zip(self._trainable_variables, self._model_variables_moving_average, strict=True)
        )
        has_begun, frequency = tf.not_equal(self.iterations, 0), self.ema_overwrite_frequency
        for variable, average in pairs:
            kept = tf.cast(has_begun, variable.dtype) * self.ema_momentum
            self.assign(average, kept * average + (1 - kept) * variable)
            if frequency:
                is_due = tf.equal((self.iterations + 1) % frequency, 0)
                self.assign(variable, tf.where(is_due, average, variable))

    def finalize_variable_values(self, var_list: Sequence[tf.Variable]) -> None:
        """With `use_ema`, sets the variables to their moving averages."""
        for variable in var_list if self.use_ema else ():
            variable.assign(
                self._model_variables_moving_average[self._get_variable_index(variable)]
            )

    def _decays(self, variable: tf.Variable) -> bool:
        return (
            self.weight_decay is not None
            and not any(variable is other for other in self._undecayed_variables)
            and not any(re.search(pattern, variable.name) for pattern in self._undecayed_names)
        )

    def _clip(self, gradients: list[Any]) -> list[Any]:
        if self.clipnorm and self.clipnorm > 0:
            return [_gradients.clip_by_norm([gradient], self.clipnorm)[0] for gradient in gradients]
        if self.global_clipnorm and self.global_clipnorm > 0:
            clipped = _gradients.clip_by_norm(gradients, self.global_clipnorm)
            return list(map(tf.convert_to_tensor, clipped))
        if self.clipvalue and self.clipvalue > 0:
            return [tf.clip_by_value(g, -self.clipvalue, self.clipvalue) for g in gradients]
        return gradients

    # Configs

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments, as Keras 3 has them; with TF_USE_LEGACY_KERAS,
        as Keras 2 does.
        """
        rate = self._learning_rate
        if isinstance(rate, schedules.LearningRateSchedule):
            rate = schedules.serialize(rate)
        elif callable(rate):
            raise ValueError("An optimizer whose learning rate is a function has no config.")
        else:
            rate = float(rate)
        config = {"name": self.name, "learning_rate": rate}
        config |= {key: getattr(self, key) for key in _SHARED_CONFIG_KEYS + self._config_keys}
        if writes_keras_2():
            # A setting that Keras 2 lacks stays if it is in use: being refused beats being lost.
            config = {k: v for k, v in config.items() if v is not None or k not in _KERAS_3_ONLY}
            config |= _KERAS_2_ONLY
        return config

    @classmethod
    def from_config(
        cls: type[_Self], config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None
    ) -> _Self:
        """Reads the config of Keras 3, or of either generation of Keras 2."""
        config = {key: value for key, value in config.items() if key not in _KERAS_2_ONLY}
        if "lr" in config:
            config["learning_rate"] = config.pop("lr")
        if isinstance(config.get("learning_rate"), Mapping):
            config["learning_rate"] = schedules.deserialize(config["learning_rate"], custom_objects)
        decay = config.pop("decay", None)
        if decay:
            if not isinstance(config.get("learning_rate"), numbers.Real):
                raise ValueError("A config with decay needs a learning_rate that is a number.")
            config["learning_rate"] = schedules.InverseTimeDecay(config["learning_rate"], 1, decay)
        return cls(**config)
