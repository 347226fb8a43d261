"""Adam and its relatives, which keep running means of the gradient and of its size."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import tfcore as tf
from tfcore.optimizers._base import Optimizer
from tfcore.optimizers._gradients import apply_fused, can_fuse, constants, dense_of, with_square


class _TwoMeans(Optimizer):
    _config_keys: tuple[str, ...] = ("beta_1", "beta_2", "epsilon")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        super().__init__(learning_rate, *args, **options)
        self.beta_1 = beta_1
        self.beta_2 = beta_2
        self.epsilon = epsilon


def _move_means(
    gradient: Any, mean: tf.Variable, mean_square: tf.Variable, beta_1: Any, beta_2: Any
) -> tf.Tensor:
    """Returns the gradient as a dense tensor."""
    dense, square = with_square(gradient)
    mean.assign_add((dense - mean) * (1 - beta_1), read_value=False)
    mean_square.assign_add((square - mean_square) * (1 - beta_2), read_value=False)
    return dense


class Adam(_TwoMeans):
    """Steps by a running mean of the gradient, over the root of a running mean of its square.

    With `amsgrad`, the divisor is the greatest that it has been so far.
    """

    _config_keys = (*_TwoMeans._config_keys, "amsgrad")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        super().__init__(learning_rate, beta_1, beta_2, epsilon, *args, **options)
        self.amsgrad = amsgrad

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        self._momentums, self._velocities = self.add_optimizer_variables(
            variables, ["momentum", "velocity"]
        )
        if self.amsgrad:
            self._velocity_hats = self.add_optimizer_variables(variables, "velocity_hat")

    def _unbiased(self, rate: tf.Tensor) -> tf.Tensor:
        step = self._step_number(rate.dtype)
        return rate * tf.sqrt(1 - self.beta_2**step) / (1 - self.beta_1**step)

    def _scalars(self, rate: tf.Tensor) -> list[tf.Tensor]:
        """Those of the fused op, with the bias already taken out of the rate.

        The op takes beta_2 from 1 after rounding it and Keras before, which in float32 scales the
        mean square by a factor that is 1 only to five digits. Scaling the rest alike cancels that.
        """
        factor = 1.0
        if isinstance(self.beta_2, float) and self.beta_2 < 1:
            rounded = float(rate.dtype.as_numpy_dtype(self.beta_2))
            factor = math.sqrt((1 - rounded) / (1 - self.beta_2))
        scaled = self._unbiased(rate) * factor
        return constants(rate.dtype, 0, 0, scaled, self.beta_1, self.beta_2, self.epsilon * factor)

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        slots = [self._momentums[index], self._velocities[index]]
        slots += [self._velocity_hats[index]] if self.amsgrad else []
        if can_fuse(gradient):
            op = "ResourceApplyAdamWithAmsgrad" if self.amsgrad else "ResourceApplyAdam"
            apply_fused(
                op,
                [variable, *slots],
                *self._once(self._scalars, learning_rate, variable.dtype),
                gradient,
            )
            return
        _move_means(gradient, slots[0], slots[1], self.beta_1, self.beta_2)
        if self.amsgrad:
            self.assign(slots[2], tf.maximum(slots[2], slots[1]))
        rate = self._once(self._unbiased, learning_rate, variable.dtype)
        self.assign_sub(variable, slots[0] * rate / (tf.sqrt(slots[-1]) + self.epsilon))


class AdamW(Adam):
    """Adam with weight decay, which shrinks the variables apart from the gradient."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        weight_decay: float = 0.004,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        *args: Any,
        **options: Any,
    ) -> None:
        """The further options are those of `Optimizer`."""
        if weight_decay is None:
            raise ValueError("AdamW needs a weight_decay that is a number.")
        super().__init__(
            learning_rate, beta_1, beta_2, epsilon, amsgrad, weight_decay, *args, **options
        )


class Adamax(_TwoMeans):
    """Adam that divides by a fading maximum of the gradient's size."""

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        self._m, self._u = self.add_optimizer_variables(variables, ["momentum", "norm"])

    def _scalars(self, rate: tf.Tensor) -> list[tf.Tensor]:
        power = self.beta_1 ** self._step_number(rate.dtype)
        return constants(rate.dtype, power, rate, self.beta_1, self.beta_2, self.epsilon)

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        scalars = self._once(self._scalars, learning_rate, variable.dtype)
        mean, peak = self._m[index], self._u[index]
        if can_fuse(gradient):
            apply_fused("ResourceApplyAdaMax", [variable, mean, peak], *scalars, gradient)
            return
        power, rate, *_ = scalars
        self.assign_add(mean, (tf.convert_to_tensor(gradient) - mean) * (1 - self.beta_1))
        self.assign(peak, tf.maximum(self.beta_2 * peak, dense_of(tf.abs, gradient)))
        self.assign_sub(variable, rate * mean / ((1 - power) * (peak + self.epsilon)))


class Nadam(_TwoMeans):
    """Adam with Nesterov's momentum, which warms up (Dozat, 2016)."""

    def _add_slots(self, variables: list[tf.Variable]) -> None:
        self._momentums, self._velocities = self.add_optimizer_variables(
            variables, ["momentum", "velocity"]
        )
        dtype = variables[0].dtype if variables else None
        self._u_product = self.add_variable((), "ones", dtype, name="variable")

    def _momentum_at(self, step: tf.Tensor) -> tf.Tensor:
        return self.beta_1 * (1 - 0.5 * 0.96**step)

    def _begin_step(self) -> None:
        step = self._step_number(self._u_product.dtype)
        self.assign(self._u_product, self._u_product * self._momentum_at(step))

    def _weights(self, rate: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Of the mean and the gradient over `sqrt(mean_square) + epsilon`, and that epsilon."""
        step, product = self._step_number(rate.dtype), tf.cast(self._u_product, rate.dtype)
        now, upcoming = self._momentum_at(step), self._momentum_at(step + 1)
        bias = tf.sqrt(1 - self.beta_2**step)
        return (
            rate * bias * upcoming / (1 - product * upcoming),
            rate * bias * (1 - now) / (1 - product),
            bias * self.epsilon,
        )

    def _scalars(self, rate: tf.Tensor) -> tuple[list[tf.Tensor], tf.Tensor]:
        of_mean, of_gradient, epsilon = self._weights(rate)
        return constants(rate.dtype, 0, 0, of_mean, self.beta_1, self.beta_2, epsilon), of_gradient

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        mean, mean_square = self._momentums[index], self._velocities[index]
        if can_fuse(gradient):
            scalars, of_gradient = self._once(self._scalars, learning_rate, variable.dtype)
            apply_fused("ResourceApplyAdam", [variable, mean, mean_square], *scalars, gradient)
            apply_fused(
                "ResourceApplyAdagradV2",
                [variable, mean_square],
                of_gradient,
                scalars[-1],
                gradient,
                update_slots=False,
            )
            return
        betas = constants(variable.dtype, self.beta_1, self.beta_2)
        dense = _move_means(gradient, mean, mean_square, *betas)
        of_mean, of_gradient, epsilon = self._once(self._weights, learning_rate, variable.dtype)
        self.assign_sub(
            variable, (mean * of_mean + dense * of_gradient) / (tf.sqrt(mean_square) + epsilon)
        )

    @classmethod
    def from_config(
        cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None
    ) -> Nadam:
        # In Keras 2's legacy class, `decay` set the warm-up, which Keras 3 fixes.
        return super().from_config({**config, "decay": None}, custom_objects)
