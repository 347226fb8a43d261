"""Strategies. A process is always one replica, so a replica's value is a plain tensor."""

from __future__ import annotations

import functools
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import tfcore as tf
from tfcore import _distribution, _nest, errors
from tfcore._control_flow.blocks import user_code
from tfcore._distribution import Context
from tfcore._operand import Operand
from tfcore._variable_options import variable_creator_scope
from tfcore.data import _base
from tfcore.distribute import _hardware, _input, _variables
from tfcore.distribute._collectives import HOST, Collectives
from tfcore.distribute._extended import StrategyExtended
from tfcore.distribute._group import world
from tfcore.distribute._options import (
    CommunicationImplementation,
    CommunicationOptions,
    InputContext,
    InputOptions,
    ReduceOp,
    RunOptions,
    Task,
    ValueContext,
    as_reduce_op,
)
from tfcore.distribute._replica import ReplicaContext


def _as_nest(value: Any) -> Any:
    """A list of numbers is one tensor."""
    is_literal = isinstance(value, list) and not any(
        isinstance(leaf, Operand) for leaf in _nest.flatten(value)
    )
    return tf.convert_to_tensor(value) if is_literal else value


class Strategy:
    """The base of strategies. By itself it is one replica, as the default strategy is."""

    #: The replica's device, and whether ops have to be told to run there.
    _device = HOST
    _pins_device = False

    def __init__(self, collectives: Collectives | None = None) -> None:
        self._collectives = collectives or Collectives()
        self._replica = ReplicaContext(self, self._collectives.rank)
        self._extended = StrategyExtended(self)

    @property
    def num_replicas_in_sync(self) -> int:
        return self._collectives.size

    @property
    def extended(self) -> StrategyExtended:
        return self._extended

    @property
    def cluster_resolver(self) -> Task | None:
        return None

    @contextmanager
    def scope(self) -> Iterator[Strategy]:
        """A variable that is made in this block starts with rank 0's value on every replica."""
        with self._entered(_distribution.thread.context or Context(self)):
            yield self

    def run(
        self,
        fn: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        options: RunOptions | None = None,
    ) -> Any:
        """Calls `fn` as this process's replica. An optimizer then sums all replicas' gradients."""
        if not isinstance(args, list | tuple):
            raise ValueError(f"args must be a list or a tuple, not {type(args).__name__}.")
        self._require_outside_run("run")
        with self._entered(Context(self, self._replica)):
            return user_code(fn, "fn")(*args, **(kwargs or {}))

    def reduce(self, reduce_op: ReduceOp | str, value: Any, axis: Any) -> Any:
        """The sum or mean over the replicas, and also over `axis` unless that is None.

        A mean over an axis weighs each replica by its number of rows.
        """
        self._require_outside_run("reduce")
        reduce_op, value = as_reduce_op(reduce_op), _as_nest(value)
        leaves = _nest.flatten(value)
        if axis is None:
            return _nest.pack_sequence_as(value, self._collectives.all_reduce(reduce_op, leaves))
        local = [tf.reduce_sum(x, axis) for x in leaves]
        if reduce_op is ReduceOp.MEAN:
            local += [tf.reduce_prod(_lengths(x, axis)) for x in leaves]
        totals = self._collectives.all_reduce(ReduceOp.SUM, local)
        sums, counts = totals[: len(leaves)], totals[len(leaves) :]
        if counts:
            sums = [x / tf.cast(count, x.dtype) for x, count in zip(sums, counts, strict=True)]
        return _nest.pack_sequence_as(value, sums)

    def gather(self, value: Any, axis: int) -> Any:
        """The replicas' tensors, joined along `axis` in the order of their ranks."""
        self._require_outside_run("gather")
        return self._replica.all_gather(_as_nest(value), axis)

    def experimental_distribute_dataset(
        self, dataset: tf.data.Dataset, options: InputOptions | None = None
    ) -> tf.data.Dataset:
        """This replica's rows of each global batch. Every replica passes the same dataset."""
        return _input.split_batches(dataset, self._collectives)

    def distribute_datasets_from_function(
        self,
        dataset_fn: Callable[[InputContext], tf.data.Dataset],
        options: InputOptions | None = None,
    ) -> tf.data.Dataset:
        """What `dataset_fn` makes for this replica, which shards and batches it by itself.

        A replica whose batches run out gets empty ones, until those of all have.
        """
        rank, size = self._collectives.rank, self._collectives.size
        dataset = dataset_fn(InputContext(size, rank, size))
        return _input.in_step(
            _base.require_dataset(dataset, "dataset_fn's result"), self._collectives
        )

    experimental_distribute_datasets_from_function = distribute_datasets_from_function

    def experimental_distribute_values_from_function(
        self, value_fn: Callable[[ValueContext], Any]
    ) -> Any:
        """What `value_fn` makes for this replica."""
        return value_fn(ValueContext(self._collectives.rank, self._collectives.size))

    def experimental_local_results(self, value: Any) -> tuple[Any, ...]:
        """The values of this process's replicas, of which there is one."""
        return (value,)

    def _require_outside_run(self, method: str) -> None:
        if _distribution.current_replica() is not None:
            raise RuntimeError(
                f"{method} cannot be called inside strategy.run. There, use all_reduce, all_gather "
                "or merge_call of tf.distribute.get_replica_context()."
            )

    @contextmanager
    def _entered(self, context: Context) -> Iterator[None]:
        outer = _distribution.current_strategy()
        if outer not in (None, self):
            raise RuntimeError(f"{self!r} cannot be used inside the scope of {outer!r}.")
        with ExitStack() as stack:
            if self is not default_strategy():
                stack.enter_context(_distribution.within(context._replace(strategy=self)))
            if outer is None and self.num_replicas_in_sync > 1:
                stack.enter_context(variable_creator_scope(_variables.create))
            if self._pins_device:
                stack.enter_context(tf.device(self._device))
            yield

    def __deepcopy__(self, memo: Any) -> Strategy:
        return self


def _lengths(x: Any, axis: Any) -> Any:
    return tf.gather(tf.shape(x, tf.int64), tf.convert_to_tensor(axis, tf.int32) % tf.rank(x))


class MultiWorkerMirroredStrategy(Strategy):
    """One replica for each process that `mpiexec` started; without a launcher, just one.

    Every process must make it. MPI tells who the others are, so `cluster_resolver` is not used.
    """

    def __init__(
        self,
        cluster_resolver: Any = None,
        communication_options: CommunicationOptions | None = None,
    ) -> None:
        options = communication_options or CommunicationOptions()
        if not isinstance(options, CommunicationOptions):
            raise ValueError(f"Expected CommunicationOptions, not {communication_options!r}.")
        group = world(options.timeout_seconds or 0)
        seat = _hardware.take_seat(group)
        if seat is not None:
            self._device, self._pins_device = seat.device, not seat.is_default
        is_direct = False
        insists = options.implementation is CommunicationImplementation.NCCL
        if insists or (group and options.implementation is CommunicationImplementation.AUTO):
            with tf.init_scope():
                obstacle = _hardware.connect(group, seat)
            if obstacle and insists and seat is not None:
                problem = f"NCCL was asked for, and cannot be used: {obstacle}."
                raise errors.FailedPreconditionError(None, None, problem)
            is_direct = obstacle is None
        device = None if seat is None else seat.device if is_direct else HOST
        super().__init__(Collectives(group, options, device))

    @property
    def cluster_resolver(self) -> Task:
        """Its `task_id` is this process's rank."""
        return Task(self._collectives.rank)


class OneDeviceStrategy(Strategy):
    """One replica, on the named device."""

    def __init__(self, device: Any) -> None:
        super().__init__()
        self._device, self._pins_device = getattr(device, "name", device), True


class MirroredStrategy(Strategy):
    """One replica, for programs that ask for this class. Several need a process each."""

    def __init__(self, devices: Sequence[Any] | None = None, cross_device_ops: Any = None) -> None:
        super().__init__()
        advice = "Use MultiWorkerMirroredStrategy, and start a process for each with mpiexec."
        if devices and len(devices) > 1:
            raise NotImplementedError(f"A process cannot hold {len(devices)} replicas. {advice}")
        accelerators = [d for d in tf.config.list_logical_devices() if d.device_type != "CPU"]
        if not devices and len(accelerators) > 1:
            warnings.warn(f"Only the first accelerator is used. {advice}", stacklevel=2)
        device: Any = next(iter(devices or accelerators), HOST)
        self._device, self._pins_device = getattr(device, "name", device), bool(devices)


@functools.cache
def default_strategy() -> Strategy:
    return Strategy()


def get_strategy() -> Strategy:
    """That of the scope; outside any, a default one with a single replica."""
    return _distribution.current_strategy() or default_strategy()


def has_strategy() -> bool:
    return get_strategy() is not default_strategy()


def in_cross_replica_context() -> bool:
    """Whether this is inside a strategy's scope, but not inside its `run`."""
    return get_replica_context() is None


def get_replica_context() -> ReplicaContext | None:
    """The replica inside `strategy.run`, and outside any scope. In between it is None."""
    if _distribution.current_strategy() is None:
        return default_strategy()._replica
    return _distribution.current_replica()


_lasting = threading.local()


def experimental_set_strategy(strategy: Strategy | None) -> None:
    """Enters a strategy's scope for good, and leaves the one that was entered this way before."""
    stack = vars(_lasting).setdefault("stack", ExitStack())
    stack.close()
    if has_strategy():
        raise RuntimeError("A strategy cannot be set inside a scope.")
    if strategy is not None:
        stack.enter_context(strategy.scope())
