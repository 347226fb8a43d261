"""Adam, and its variant AMSGrad."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfcore._apply import apply_op
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore._variable import Variable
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
        self._momentums: list[Variable] = []
        self._velocities: list[Variable] = []
        self._velocity_hats: list[Variable] = []

    def build(self, variables: Sequence[Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        for variable in variables:
            self._momentums.append(self.add_variable_from_reference(variable, "momentum"))
            self._velocities.append(self.add_variable_from_reference(variable, "velocity"))
        for variable in variables if self.amsgrad else ():
            self._velocity_hats.append(self.add_variable_from_reference(variable, "velocity_hat"))

    def update_step(self, gradient: Tensor, variable: Variable, learning_rate: Tensor) -> None:
        index = self._get_variable_index(variable)
        state = [variable, self._momentums[index], self._velocities[index]]
        if self.amsgrad:
            state.append(self._velocity_hats[index])
        betas = [to_tensor(beta, variable.dtype) for beta in (self.beta_1, self.beta_2)]
        step = int(self.iterations) + 1
        apply_op(
            "ResourceApplyAdamWithAmsgrad" if self.amsgrad else "ResourceApplyAdam",
            *(item.handle for item in state),
            *(float(beta.numpy()) ** step for beta in betas),
            learning_rate,
            *betas,
            self.epsilon,
            gradient,
        )

    def get_config(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("beta_1", "beta_2", "epsilon", "amsgrad")}
        return super().get_config() | own
