"""Gradient descent, with or without momentum."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfcore._apply import apply_op
from tfcore._tensor import Tensor
from tfcore._variable import Variable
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
        self.momentums: list[Variable] = []

    def build(self, variables: Sequence[Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        if self.momentum:
            self.momentums = [self.add_variable_from_reference(v, "momentum") for v in variables]

    def update_step(self, gradient: Tensor, variable: Variable, learning_rate: Tensor) -> None:
        if not self.momentums:
            apply_op("ResourceApplyGradientDescent", variable.handle, learning_rate, gradient)
            return
        velocity = self.momentums[self._get_variable_index(variable)]
        inputs = (variable.handle, velocity.handle, learning_rate, gradient, self.momentum)
        apply_op("ResourceApplyKerasMomentum", *inputs, use_nesterov=self.nesterov)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"momentum": self.momentum, "nesterov": self.nesterov}
