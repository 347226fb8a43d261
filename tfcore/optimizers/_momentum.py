"""Optimizers that keep no measure of the gradient's size."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore.optimizers._base import Optimizer
from tfcore.optimizers._gradients import apply_fused, can_fuse_privately, is_sparse


class SGD(Optimizer):
    """Steps against the gradient, or with `momentum` along a velocity that gathers such steps."""

    _config_keys = ("momentum", "nesterov")

    def __init__(
        self,
        learning_rate: Any = 0.01,
        momentum: float = 0.0,
        nesterov: bool = False,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        if not 0 <= momentum <= 1:
            raise ValueError(f"momentum must be between 0 and 1, not {momentum}.")
        super().__init__(learning_rate, *args, **options)
        self.momentum = float(momentum)
        self.nesterov = bool(nesterov)

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        self.momentums = self.add_optimizer_variables(
            variables if self.momentum else [], "momentum"
        )

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        if self.momentums:
            state = variable, self.momentums[self._get_variable_index(variable)]
            apply_fused(
                "ResourceApplyKerasMomentum",
                state,
                learning_rate,
                gradient,
                self.momentum,
                use_nesterov=self.nesterov,
            )
        elif is_sparse(gradient):
            variable.scatter_sub(tf.scalar_mul(learning_rate, gradient))
        else:
            apply_fused("ResourceApplyGradientDescent", [variable], learning_rate, gradient)


class Lion(Optimizer):
    """Steps by the sign of a blend of the gradient and its running mean (Chen et al., 2023)."""

    _config_keys = ("beta_1", "beta_2")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.99,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        if not 0 < beta_1 <= 1:
            raise ValueError(f"beta_1 must be above 0 and at most 1, not {beta_1}.")
        super().__init__(learning_rate, *args, **options)
        self.beta_1 = beta_1
        self.beta_2 = beta_2

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        self._momentums = self.add_optimizer_variables(variables, "momentum")

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        mean, gradient = (
            self._momentums[self._get_variable_index(variable)],
            tf.convert_to_tensor(gradient),
        )
        if can_fuse_privately(gradient):
            apply_fused(
                "_ResourceApplyLion",
                [variable, mean],
                learning_rate,
                self.beta_1,
                self.beta_2,
                gradient,
            )
            return
        self.assign_sub(
            variable, tf.sign(mean * self.beta_1 + gradient * (1 - self.beta_1)) * learning_rate
        )
        self.assign(mean, mean * self.beta_2 + gradient * (1 - self.beta_2))
