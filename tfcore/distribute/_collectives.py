"""Sums, gathers and broadcasts of any tensors, made of the collective ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._tensor import Tensor
from tfcore.distribute._group import Group
from tfcore.distribute._hardware import GROUP_KEY
from tfcore.distribute._options import CommunicationOptions, ReduceOp

HOST = "/device:CPU:0"
_BUCKET_BYTES = 4 << 20
_GATHERED = ("float16", "float32", "float64", "int32", "int64")
_SUMMED = ("bfloat16", *_GATHERED)


def _buckets(tensors: Sequence[Tensor], limit: int) -> list[list[int]]:
    """The positions of the tensors that travel together. They have one dtype."""
    buckets: list[list[int]] = []
    filling: dict[tf.DType, tuple[list[int], int]] = {}
    for position, tensor in enumerate(tensors):
        count = tensor.shape.num_elements()
        size = limit if count is None else count * tensor.dtype.size
        # Copying a large tensor into a bucket and out again costs more than a message of its own.
        if size > limit // 2:
            buckets.append([position])
            continue
        bucket, used = filling.get(tensor.dtype, ([], limit + 1))
        if used + size > limit:
            bucket, used = [], 0
            buckets.append(bucket)
        bucket.append(position)
        filling[tensor.dtype] = bucket, used + size
    return buckets


def _through(dtypes: Sequence[str], move: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """`move(x)`, for a `move` that takes only some dtypes."""
    if x.dtype.name in dtypes:
        return move(x)
    if x.dtype.is_complex:
        return tf.complex(move(tf.math.real(x)), move(tf.math.imag(x)))
    if not (x.dtype.is_floating or x.dtype.is_integer or x.dtype.is_bool):
        raise TypeError(f"Replicas cannot exchange tensors of dtype {x.dtype.name}.")
    return tf.cast(move(tf.cast(x, tf.float32 if x.dtype.is_floating else tf.int64)), x.dtype)


def _mean_of(total: Any, count: int) -> Any:
    if isinstance(total, tf.IndexedSlices):
        return tf.IndexedSlices(_mean_of(total.values, count), total.indices, total.dense_shape)
    return tf.truncatediv(total, count) if total.dtype.is_integer else total / count


@dataclass(frozen=True)
class Collectives:
    """Those of one strategy. All replicas must call the same methods in the same order."""

    group: Group | None = None
    options: CommunicationOptions = field(default_factory=CommunicationOptions)
    #: Where the ops run. None if the process has no accelerator.
    device: str | None = None

    @property
    def rank(self) -> int:
        return 0 if self.group is None else self.group.rank

    @property
    def size(self) -> int:
        return 1 if self.group is None else self.group.size

    @property
    def _is_direct(self) -> bool:
        return self.device not in (None, HOST)

    @property
    def is_trivial(self) -> bool:
        return self.group is None and not self._is_direct

    def with_options(self, options: CommunicationOptions | None) -> Collectives:
        return self if options is None else replace(self, options=self.options.merge(options))

    def on_host(self) -> Collectives:
        return replace(self, device=HOST) if self._is_direct else self

    def all_reduce(self, reduce_op: ReduceOp, values: Sequence[Any], key: Any = 0) -> list[Any]:
        """Of tensors and IndexedSlices. It is an error if the replicas' int32 `key`s differ."""
        results: list[Any] = [
            value if isinstance(value, tf.IndexedSlices) else tf.convert_to_tensor(value)
            for value in values
        ]
        if self.is_trivial:
            return results
        dense = [i for i, value in enumerate(results) if isinstance(value, Tensor)]
        for i, value in enumerate(results):
            if isinstance(value, tf.IndexedSlices):
                rows, indices = (self.all_gather(x, 0, key) for x in (value.values, value.indices))
                results[i] = tf.IndexedSlices(rows, indices, value.dense_shape)
        limit = self.options.bytes_per_pack or _BUCKET_BYTES
        for bucket in _buckets([results[i] for i in dense], limit):
            sums = self._sum_together([results[dense[i]] for i in bucket], key)
            for i, total in zip(bucket, sums, strict=True):
                results[dense[i]] = total
        return [_mean_of(x, self.size) for x in results] if reduce_op is ReduceOp.MEAN else results

    def count(self, number: Any) -> Tensor:
        """The sum of an integer that the host has, and needs."""
        total: Tensor = self.on_host().all_reduce(ReduceOp.SUM, [number])[0]
        return total

    def all_gather(self, value: Any, axis: int, key: Any = 0) -> Tensor:
        """The replicas' tensors, joined along the one axis on which their sizes may differ."""
        if isinstance(value, tf.IndexedSlices):
            raise NotImplementedError("IndexedSlices cannot be gathered.")
        x = tf.convert_to_tensor(value)
        rank = x.shape.rank
        if axis < 0 or (rank is not None and axis >= rank):
            raise ValueError(f"A tensor of shape {x.shape} cannot be gathered along axis {axis}.")
        if self.is_trivial:
            return x
        shape = None if rank is None else [*x.shape[:axis], None, *x.shape[axis + 1 :]]
        # Exchanges two axes, and so undoes itself.
        order = tf.tensor_scatter_nd_update(tf.range(tf.rank(x)), [[0], [axis]], [axis, 0])
        x = tf.transpose(x, order) if axis else x
        dims = tf.shape(x)
        counts = self.on_host()._gather(dims[:1], key)
        most = tf.reduce_max(counts)
        filler = tf.zeros(tf.concat([most - dims[:1], dims[1:]], 0), x.dtype)
        padded = tf.concat([x, filler], 0)
        joined = _through(_GATHERED, lambda part: self._gather(part, key), padded)
        is_given = tf.reshape(tf.sequence_mask(counts, most), [-1])
        x = tf.gather(joined, tf.where(is_given)[:, 0])
        return tf.ensure_shape(tf.transpose(x, order) if axis else x, shape)

    def broadcast(self, value: Any) -> Tensor:
        """Rank 0's tensor, of a shape that all replicas agree on. No gradient flows through it."""
        x = tf.stop_gradient(tf.convert_to_tensor(value))
        return x if self.group is None else _through(_GATHERED, self._broadcast, x)

    def _sum_together(self, tensors: list[Tensor], key: Any) -> list[Tensor]:
        def total(x: Tensor) -> Tensor:
            if x.dtype.is_bool:
                raise TypeError("Replicas cannot sum tensors of dtype bool. Cast them first.")
            return _through(_SUMMED, lambda part: self._sum(part, key), x)

        if len(tensors) == 1:
            return [total(tensors[0])]
        joined = total(tf.concat([tf.reshape(x, [-1]) for x in tensors], 0))
        parts = tf.split(joined, [x.shape.num_elements() for x in tensors])
        return [tf.reshape(part, x.shape) for part, x in zip(parts, tensors, strict=True)]

    def _sum(self, x: Tensor, key: Any = 0) -> Tensor:
        def forward(x: Tensor) -> Tensor:
            return self._run("CollectiveReduceV2", x, key, merge_op="Add", final_op="Id")

        return self._differentiable(forward, self._sum, x)

    def _gather(self, x: Tensor, key: Any) -> Tensor:
        def backward(dy: Any) -> Tensor:
            return self._run("CollectiveReduceScatterV2", dy, 0, merge_op="Add", final_op="Id")

        return self._differentiable(lambda x: self._run("CollectiveGatherV2", x, key), backward, x)

    def _differentiable(self, forward: Any, backward: Any, x: Tensor) -> Tensor:
        """The ops' own gradients would go to an accelerator, connected or not."""
        if self.device is None or not x.dtype.is_floating:
            return forward(x)  # type: ignore[no-any-return]
        rule = tf.custom_gradient(lambda x: (forward(x), lambda dy: backward(tf.identity(dy))))
        return rule(x)  # type: ignore[no-any-return]

    def _broadcast(self, x: Tensor) -> Tensor:
        return self._run("CollectiveBcastSendV2" if self.rank == 0 else "CollectiveBcastRecvV2", x)

    def _run(self, op: str, x: Any, key: Any = 0, **attrs: Any) -> Tensor:
        x = tf.convert_to_tensor(x)
        if self._is_direct:
            # A device would wait for ever for a rank that has left, and would have to stop for
            # the key to be read. So the hosts meet first, and compare only sizes.
            self.on_host()._sum(tf.constant(0), tf.cast(tf.size(x, tf.int64), tf.int32))
            key = 0
        inputs: list[Any] = [x, self.size, GROUP_KEY, key]
        if op == "CollectiveBcastRecvV2":
            inputs, attrs = [*inputs[1:], tf.shape(x, tf.int64)], {"T": x.dtype}
        elif op != "CollectiveBcastSendV2":
            inputs.append([])
        attrs["timeout_seconds"] = self.options.timeout_seconds
        if self.device is None:
            return apply_single(op, *inputs, **attrs)
        with tf.device(self.device):
            return apply_single(op, *inputs, **attrs)
