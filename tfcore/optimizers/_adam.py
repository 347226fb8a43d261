"""Adam, and its variant AMSGrad."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import tfcore as tf
from tfcore.optimizers._base import Optimizer


class Adam(Optimizer):
    """Steps by a running mean of the gradient, over the root of a running mean of its square.

    With `amsgrad`, the divisor is the greatest that it has been so far.
    """

    def __init__(
        self,
        learning_rate: float | Callable[[], Any] = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        super().__init__(learning_rate, *args, **options)
        self.beta_1 = beta_1
        self.beta_2 = beta_2
        self.epsilon = epsilon
        self.amsgrad = amsgrad
        self._momentums: list[tf.Variable] = []
        self._velocities: list[tf.Variable] = []
        self._velocity_hats: list[tf.Variable] = []

    def build(self, variables: Sequence[tf.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        for variable in variables:
            self._momentums.append(self.add_variable_from_reference(variable, "momentum"))
            self._velocities.append(self.add_variable_from_reference(variable, "velocity"))
        for variable in variables if self.amsgrad else ():
            self._velocity_hats.append(self.add_variable_from_reference(variable, "velocity_hat"))

    def update_step(
        self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor
    ) -> None:
        index = self._get_variable_index(variable)
        mean, mean_square = self._momentums[index], self._velocities[index]
        # Not ResourceApplyAdam: that rounds the betas to the variable's dtype before it takes them
        # from 1, which in float32 makes each step differ from Keras's in the sixth digit.
        mean.assign_add((gradient - mean) * (1 - self.beta_1))
        mean_square.assign_add((gradient * gradient - mean_square) * (1 - self.beta_2))
        if self.amsgrad:
            peak = self._velocity_hats[index]
            mean_square = peak.assign(tf.maximum(peak, mean_square))

        step = tf.cast(self.iterations + 1, variable.dtype)
        rate = learning_rate * tf.sqrt(1 - self.beta_2**step) / (1 - self.beta_1**step)
        variable.assign_sub(mean * rate / (tf.sqrt(mean_square) + self.epsilon))

    def get_config(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("beta_1", "beta_2", "epsilon", "amsgrad")}
        return super().get_config() | own
