"""The lower-level methods that libraries reach as `strategy.extended`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import tfcore as tf
from tfcore import _distribution
from tfcore._control_flow.blocks import user_code
from tfcore.distribute._options import CommunicationOptions, ReduceOp, as_reduce_op

if TYPE_CHECKING:
    from tfcore.distribute._strategy import Strategy


class StrategyExtended:
    """Every replica gets each result, so destinations are not used."""

    experimental_require_static_shapes = False

    def __init__(self, container_strategy: Strategy) -> None:
        self._strategy = container_strategy

    @property
    def worker_devices(self) -> tuple[str, ...]:
        """The device of this process's replica."""
        spec = tf.DeviceSpec.from_string("/job:localhost/replica:0/task:0")
        own = tf.DeviceSpec.from_string(self._strategy._device)
        return (spec.make_merged_spec(own).to_string(),)

    parameter_devices = worker_devices

    def variable_created_in_scope(self, v: tf.Variable) -> bool:
        from tfcore.distribute._strategy import default_strategy

        return (v._strategy or default_strategy()) is self._strategy

    def colocate_vars_with(self, colocate_with_variable: Any) -> AbstractContextManager[None]:
        return tf.device(colocate_with_variable.device)

    def value_container(self, value: Any) -> Any:
        return value

    def reduce_to(
        self,
        reduce_op: ReduceOp | str,
        value: Any,
        destinations: Any,
        options: CommunicationOptions | None = None,
    ) -> Any:
        return self.batch_reduce_to(reduce_op, [(value, destinations)], options)[0]

    def batch_reduce_to(
        self,
        reduce_op: ReduceOp | str,
        value_destination_pairs: Iterable[tuple[Any, Any]],
        options: CommunicationOptions | None = None,
    ) -> list[Any]:
        self._strategy._require_outside_run("batch_reduce_to")
        values = [value for value, _ in value_destination_pairs]
        collectives = self._strategy._collectives.with_options(options)
        return collectives.all_reduce(as_reduce_op(reduce_op), values)

    def update(
        self,
        var: tf.Variable,
        fn: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        group: bool = True,
    ) -> Any:
        """`fn(var, *args, **kwargs)` on this replica's copy."""
        with _distribution.within(_distribution.Context(self._strategy, is_local=True)):
            result = user_code(fn, "fn")(var, *args, **(kwargs or {}))
        return result if group else [result]
