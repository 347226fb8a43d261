"""What code inside `strategy.run` can ask of the other replicas."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import tfcore as tf
from tfcore import _distribution, _nest
from tfcore._control_flow.blocks import user_code
from tfcore._distribution import Context
from tfcore.distribute._options import CommunicationOptions, ReduceOp, as_reduce_op

if TYPE_CHECKING:
    from tfcore.distribute._strategy import Strategy


class ReplicaContext:
    """One replica of a strategy. All replicas must make the same calls in the same order."""

    def __init__(self, strategy: Strategy, replica_id_in_sync_group: int) -> None:
        self._strategy = strategy
        self._id = replica_id_in_sync_group

    @property
    def strategy(self) -> Strategy:
        return self._strategy

    @property
    def num_replicas_in_sync(self) -> int:
        return self._strategy.num_replicas_in_sync

    @property
    def replica_id_in_sync_group(self) -> tf.Tensor:
        return tf.constant(self._id, tf.int32)

    @property
    def devices(self) -> tuple[str, ...]:
        return self._strategy.extended.worker_devices

    def all_reduce(
        self, reduce_op: ReduceOp | str, value: Any, options: CommunicationOptions | None = None
    ) -> Any:
        """The sum or mean over the replicas of each tensor in a nest. It has a gradient."""
        collectives = self._strategy._collectives.with_options(options)
        results = collectives.all_reduce(as_reduce_op(reduce_op), _nest.flatten(value))
        return _nest.pack_sequence_as(value, results)

    def all_gather(self, value: Any, axis: int, options: CommunicationOptions | None = None) -> Any:
        """Each tensor in a nest, joined with the other replicas' along `axis`. Has a gradient."""
        collectives = self._strategy._collectives.with_options(options)
        return _nest.map_structure(lambda x: collectives.all_gather(x, axis), value)

    def merge_call(
        self,
        merge_fn: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        """`merge_fn(strategy, *args, **kwargs)`, in the cross-replica context."""
        with _distribution.within(Context(self._strategy)):
            return user_code(merge_fn, "merge_fn")(self._strategy, *args, **(kwargs or {}))

    def _sum_gradients(
        self, gradients: list[Any], variables: list[tf.Variable], positions: list[int], step: Any
    ) -> list[Any]:
        """For an optimizer, which has the variables at `positions` and has made `step` updates."""
        collectives = self._strategy._collectives
        if collectives.is_trivial:
            return gradients
        for variable in variables if collectives.size > 1 else ():
            if variable._strategy is None:
                raise ValueError(
                    f"Variable '{variable.name}' was made outside strategy.scope(), so each "
                    "replica may have another value. Make the model inside the scope."
                )
        # What is known of the shapes decides on the buckets, and must not differ by replica.
        shaped = [
            g
            if isinstance(g, tf.IndexedSlices) or g.shape == v.shape
            else tf.ensure_shape(g, v.shape)
            for g, v in zip(gradients, variables, strict=True)
        ]
        key = tf.cast(step + zlib.crc32(repr(positions).encode()) // 4, tf.int32)
        return collectives.all_reduce(ReduceOp.SUM, shaped, key)
