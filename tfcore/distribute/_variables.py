"""Variables of which each replica has a copy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tfcore as tf
from tfcore import _context, _distribution
from tfcore._tensor import Tensor
from tfcore._variable import Variable
from tfcore._variable_options import VariableAggregation, VariableSynchronization
from tfcore.distribute._collectives import Collectives
from tfcore.distribute._options import ReduceOp


class _Aggregated(Variable):
    @property
    def _collectives(self) -> Collectives:
        return self._strategy._collectives  # type: ignore[no-any-return]

    def _combined(self, value: Tensor) -> Tensor:
        if self._aggregation is VariableAggregation.ONLY_FIRST_REPLICA:
            return self._collectives.broadcast(value)
        if self._aggregation is VariableAggregation.NONE:
            raise ValueError(
                f"Variable '{self.name}' has a value for each replica and no aggregation, so it "
                "can be read only inside strategy.run."
            )
        result: Tensor = self._collectives.all_reduce(ReduceOp[self._aggregation.name], [value])[0]
        return result

    def _after(self, operation: Any) -> Any:
        return self


class MirroredVariable(_Aggregated):
    """In `strategy.run`, the replicas' updates are combined first, so the copies stay equal."""

    def _update(self, op: str, value: Any, name: str | None, read_value: bool) -> Any:
        if _distribution.current_replica() is not None:
            if self._aggregation is VariableAggregation.MEAN and self._dtype.is_integer:
                raise ValueError(
                    f"The replicas' updates of '{self.name}' have no mean in {self._dtype.name}. "
                    "Use floats, another aggregation, or update it outside strategy.run."
                )
            value = self._combined(tf.convert_to_tensor(value, self._dtype))
        return super()._update(op, value, name, read_value)

    def _scatter_at(self, op: str, indices: Any, updates: Any, name: str | None) -> Any:
        if _distribution.current_replica() is not None:
            if self._aggregation is not VariableAggregation.ONLY_FIRST_REPLICA:
                raise NotImplementedError(
                    f"In strategy.run, '{self.name}' can be scattered into only if its "
                    "aggregation is NONE or ONLY_FIRST_REPLICA."
                )
            indices = self._combined(indices)
            updates = self._combined(tf.convert_to_tensor(updates, self._dtype))
        return super()._scatter_at(op, indices, updates, name)


class SyncOnReadVariable(_Aggregated):
    """Each replica updates its own copy. Outside `strategy.run`, a read combines them."""

    def _is_whole(self) -> bool:
        context = _distribution.thread.context
        return context is None or (context.replica is None and not context.is_local)

    def read_value(self) -> Tensor:
        value = super().read_value()
        return self._combined(value) if self._is_whole() else value

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        if self._is_whole():
            return tf.gather(self.read_value(), indices, name=name)
        return super().sparse_read(indices, name)

    def gather_nd(self, indices: Any, name: str | None = None) -> Tensor:
        if self._is_whole():
            return tf.gather_nd(self.read_value(), indices, name=name)
        return super().gather_nd(indices, name)

    def _update(self, op: str, value: Any, name: str | None, read_value: bool) -> Any:
        if self._aggregation is VariableAggregation.SUM and self._is_whole():
            value = self._share_of(tf.convert_to_tensor(value, self._dtype))
        return super()._update(op, value, name, read_value)

    def _share_of(self, total: Tensor) -> Any:
        rank, size = self._collectives.rank, self._collectives.size
        return (total + (size - 1 - rank)) // size if total.dtype.is_integer else total / size

    def _scatter_at(self, op: str, indices: Any, updates: Any, name: str | None) -> Any:
        if self._aggregation is VariableAggregation.SUM and self._is_whole():
            raise NotImplementedError(f"'{self.name}' can be scattered into only in strategy.run.")
        return super()._scatter_at(op, indices, updates, name)

    def __repr__(self) -> str:
        """Shows this replica's copy, as the others are not asked."""
        with _distribution.within(_distribution.Context(self._strategy, is_local=True)):
            return super().__repr__()


def _start_from_chief(variable: Variable, collectives: Collectives) -> None:
    assert collectives.group is not None
    dtype, value = variable.dtype, variable.read_value()
    is_numeric = dtype.is_floating or dtype.is_integer or dtype.is_complex or dtype.is_bool
    if is_numeric and variable.shape.is_fully_defined():
        variable.assign(collectives.broadcast(value))
    elif dtype.is_numpy_compatible:
        what, timeout = f"making a {dtype.name} variable", collectives.options.timeout_seconds
        variable.assign(collectives.group.from_chief(what, value.numpy(), timeout or 0))


def create(next_creator: Callable[..., Any], **arguments: Any) -> Any:
    """The variable creator of every strategy's scope."""
    strategy = _distribution.current_strategy()
    variable = next_creator(**arguments)
    if strategy is None or strategy.num_replicas_in_sync == 1 or type(variable) is not Variable:
        return variable
    if _context.outermost_graph() is not None:
        raise NotImplementedError("Replicas work eagerly and in tf.function, not in a tf.Graph.")
    with tf.init_scope():
        _start_from_chief(variable, strategy._collectives)
    if variable.synchronization is VariableSynchronization.ON_READ:
        variable.__class__ = SyncOnReadVariable
    elif variable.aggregation is not VariableAggregation.NONE:
        variable.__class__ = MirroredVariable
    return variable
