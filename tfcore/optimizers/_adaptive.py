"""Optimizers that divide the gradient by a measure of its past size."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore.optimizers._base import Optimizer
from tfcore.optimizers._gradients import (
    apply_fused,
    can_fuse,
    can_fuse_privately,
    is_sparse,
    with_square,
)


class RMSprop(Optimizer):
    """Divides by the root of a running mean of the gradient's square; if
    `centered`, its variance.
    """

    _config_keys = ("rho", "momentum", "epsilon", "centered")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-7,
        centered: bool = False,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        super().__init__(learning_rate, *args, **options)
        self.rho = rho
        self.momentum = momentum
        self.epsilon = epsilon
        self.centered = centered

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        self._velocities = self.add_optimizer_variables(variables, "velocity")
        self._momentums = self.add_optimizer_variables(
            variables if self.momentum > 0 else [], "momentum"
        )
        self._average_gradients = self.add_optimizer_variables(
            variables if self.centered else [], "average_gradient"
        )

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        mean_square = self._velocities[index]
        means, momentums = (
            self._average_gradients[index : index + 1],
            self._momentums[index : index + 1],
        )
        if momentums and can_fuse(gradient):
            op = "ResourceApplyCenteredRMSProp" if means else "ResourceApplyRMSProp"
            apply_fused(
                op,
                [variable, *means, mean_square, *momentums],
                learning_rate,
                self.rho,
                self.momentum,
                self.epsilon,
                gradient,
            )
            return
        if not means and not momentums and can_fuse_privately(gradient):
            apply_fused(
                "_ResourceApplyRootScaled",
                [variable, mean_square],
                learning_rate,
                self.rho,
                1 - self.rho,
                self.epsilon,
                gradient,
            )
            return
        dense, square = with_square(gradient)
        spread = mean_square.assign(self.rho * mean_square + (1 - self.rho) * square)
        for mean in means:
            spread = spread - tf.square(mean.assign(self.rho * mean + (1 - self.rho) * dense))
        step = learning_rate * dense * tf.math.rsqrt(spread + self.epsilon)
        for momentum in momentums:
            step = momentum.assign(self.momentum * momentum + step)
        self.assign_sub(variable, step)


class Adagrad(Optimizer):
    """Divides by the root of the sum of all the gradient's squares so far."""

    _config_keys = ("initial_accumulator_value", "epsilon")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: float = 1e-7,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        super().__init__(learning_rate, *args, **options)
        self.initial_accumulator_value = initial_accumulator_value
        self.epsilon = epsilon

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        start = tf.initializers.Constant(self.initial_accumulator_value)
        self._accumulators = self.add_optimizer_variables(variables, "accumulator", start)

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        total = self._accumulators[self._get_variable_index(variable)]
        if can_fuse_privately(gradient):
            apply_fused(
                "_ResourceApplyRootScaled",
                [variable, total],
                learning_rate,
                1,
                1,
                self.epsilon,
                gradient,
            )
        elif is_sparse(gradient):
            values, rows = gradient.values, gradient.indices
            total.scatter_add(tf.IndexedSlices(values * values, rows))
            steps = learning_rate * values * tf.math.rsqrt(total.sparse_read(rows) + self.epsilon)
            variable.scatter_sub(tf.IndexedSlices(steps, rows))
        else:
            self.assign_add(total, gradient * gradient)
            self.assign_sub(
                variable, learning_rate * gradient * tf.math.rsqrt(total + self.epsilon)
            )


class Adadelta(Optimizer):
    """Scales the gradient by the ratio of the past steps' size to its own (Zeiler, 2012)."""

    _config_keys = ("rho", "epsilon")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: float = 0.95,
        epsilon: float = 1e-7,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        super().__init__(learning_rate, *args, **options)
        self.rho = rho
        self.epsilon = epsilon

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        self._accumulated_grads, self._accumulated_delta_vars = self.add_optimizer_variables(
            variables, ["accumulated_grad", "accumulated_delta_var"]
        )

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        of_gradients, of_steps = self._accumulated_grads[index], self._accumulated_delta_vars[index]
        if can_fuse(gradient):
            apply_fused(
                "ResourceApplyAdadelta",
                [variable, of_gradients, of_steps],
                learning_rate,
                self.rho,
                self.epsilon,
                gradient,
            )
            return
        dense, square = with_square(gradient)
        self.assign(of_gradients, self.rho * of_gradients + (1 - self.rho) * square)
        ratio = (of_steps + self.epsilon) / (of_gradients + self.epsilon)
        self.assign(of_steps, self.rho * of_steps + (1 - self.rho) * ratio * square)
        self.assign_sub(variable, learning_rate * tf.sqrt(ratio) * dense)


class Ftrl(Optimizer):
    """Follows the regularised leader (McMahan et al., 2013), which makes many weights exactly 0."""

    _config_keys = (
        "learning_rate_power",
        "initial_accumulator_value",
        "l1_regularization_strength",
        "l2_regularization_strength",
        "l2_shrinkage_regularization_strength",
        "beta",
    )

    def __init__(
        self,
        learning_rate: Any = 0.001,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        l2_shrinkage_regularization_strength: float = 0.0,
        beta: float = 0.0,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        super().__init__(learning_rate, *args, **options)
        self.learning_rate_power = learning_rate_power
        self.initial_accumulator_value = initial_accumulator_value
        self.l1_regularization_strength = l1_regularization_strength
        self.l2_regularization_strength = l2_regularization_strength
        self.l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength
        self.beta = beta
        if learning_rate_power > 0:
            raise ValueError(
                f"learning_rate_power must not be positive, but is {learning_rate_power}."
            )
        for key in self._config_keys[1:-1]:
            if getattr(self, key) < 0:
                raise ValueError(f"{key} must not be negative, but is {getattr(self, key)}.")

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        starts = [tf.initializers.Constant(self.initial_accumulator_value), "zeros"]
        self._accumulators, self._linears = self.add_optimizer_variables(
            variables, ["accumulator", "linear"], starts
        )

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        total, linear = self._accumulators[index], self._linears[index]
        l1, shrinkage = self.l1_regularization_strength, self.l2_shrinkage_regularization_strength
        l2, power = (
            self.l2_regularization_strength + self.beta / (2 * learning_rate),
            self.learning_rate_power,
        )
        if can_fuse(gradient):
            apply_fused(
                "ResourceApplyFtrlV2",
                [variable, total, linear],
                gradient,
                learning_rate,
                l1,
                l2,
                shrinkage,
                power,
            )
            return
        dense, square = with_square(gradient)
        before = total**-power
        after = total.assign_add(square) ** -power
        self.assign_add(
            linear, dense + (2 * shrinkage - (after - before) / learning_rate) * variable
        )
        excess = tf.clip_by_value(linear, -l1, l1) - linear
        self.assign(variable, tf.math.divide_no_nan(excess, after / learning_rate + 2 * l2))
