"""Gradient descent, with or without momentum."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import tfcore as tf
from tfcore.optimizers._base import Optimizer


class SGD(Optimizer):
    """Steps against the gradient, or with `momentum` along a velocity that gathers such steps."""

    def __init__(
        self,
        learning_rate: float | Callable[[], Any] = 0.01,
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
        self.momentums: list[tf.Variable] = []

    def build(self, variables: Sequence[tf.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        if self.momentum:
            self.momentums = [self.add_variable_from_reference(v, "momentum") for v in variables]

    def update_step(
        self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor
    ) -> None:
        ops: Any = tf.raw_ops
        if not self.momentums:
            ops.ResourceApplyGradientDescent(
                var=variable.handle, alpha=learning_rate, delta=gradient
            )
            return
        ops.ResourceApplyKerasMomentum(
            var=variable.handle,
            accum=self.momentums[self._get_variable_index(variable)].handle,
            lr=learning_rate,
            grad=gradient,
            momentum=self.momentum,
            use_nesterov=self.nesterov,
        )

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"momentum": self.momentum, "nesterov": self.nesterov}
