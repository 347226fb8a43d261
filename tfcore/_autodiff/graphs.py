"""Gradients of what a graph already holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfcore import _context
from tfcore._autodiff import jacobians
from tfcore._autodiff.backward import (
    UnconnectedGradients,
    backpropagate,
    handle_or_tensor,
    or_zeros,
    parse_policy,
    seed_for,
)
from tfcore._autodiff.history import Source, Step, outermost
from tfcore._autodiff.registry import rule_of
from tfcore._autodiff.rules import override_of
from tfcore._autodiff.values import is_differentiable
from tfcore._convert import to_tensor
from tfcore._operation import Operation, SymbolicTensor
from tfcore._variable import Variable


class GraphHistory:
    """Makes steps of the nodes that tensors depend on, as far back as `stops`."""

    def __init__(self, stops: Sequence[Any] = ()) -> None:
        self._stops = {id(outermost(tensor)) for tensor in stops}
        self._steps: dict[Operation, Step] = {}
        self._leaves: dict[int, tuple[Any, Source]] = {}

    def source(self, tensor: Any) -> Source | None:
        tensor = outermost(tensor)
        if self._has_step(tensor):
            self._visit(tensor.op)
        return self._known(tensor)

    def gradient(
        self,
        targets: Sequence[Any],
        seeds: Sequence[Any],
        sources: Sequence[Any],
        last: bool = False,
    ) -> list[Any]:
        pairs = [
            (source, seed_for(target, seed))
            for target, seed in zip(targets, seeds, strict=True)
            if (source := self.source(target)) is not None
        ]
        found = [None if x is None else self.source(handle_or_tensor(x)) for x in sources]
        return backpropagate(pairs, found)

    def _has_step(self, tensor: Any) -> bool:
        is_node = isinstance(tensor, SymbolicTensor) and id(tensor) not in self._stops
        return is_node and is_differentiable(tensor)

    def _known(self, tensor: Any) -> Source | None:
        if self._has_step(tensor):
            step = self._steps.get(tensor.op)  # There is none on the back edge of a V1 loop.
            return None if step is None else (step, tensor.value_index)
        if not is_differentiable(tensor):
            return None
        return self._leaves.setdefault(id(tensor), (tensor, (Step(), 0)))[1]

    def _visit(self, root: Operation) -> None:
        entered: dict[Operation, list[Any]] = {}
        pending = [(root, False)]
        while pending:
            operation, is_ready = pending.pop()
            if is_ready:
                step = Step(operation.type, [self._known(x) for x in entered[operation]])
                step.operation = operation
                self._steps[operation] = step
            elif operation not in self._steps and operation not in entered:
                passes = rule_of(operation.type).kind != "none" or override_of(operation)
                entered[operation] = [outermost(x) for x in operation.inputs] if passes else []
                pending.append((operation, True))
                pending += [(x.op, False) for x in entered[operation] if self._has_step(x)]


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _graph_of(values: Sequence[Any], function: str) -> Any:
    graph = _context.building_graph()
    if graph is None:
        raise RuntimeError(
            f"tf.{function} is not supported when eager execution is enabled. "
            "Use tf.GradientTape instead."
        )
    if graph.building_function:
        return graph
    return next((value.graph for value in values if isinstance(value, SymbolicTensor)), graph)


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
) -> list[Any]:
    """In a graph or a `tf.function`: the gradient of the sum of `ys` for each of `xs`.

    `grad_ys` weights the elements of `ys`, and the tensors in `stop_gradients` count as constants.
    `gate_gradients` and `aggregation_method` have no effect.
    """
    policy, targets, sources = parse_policy(unconnected_gradients), _as_list(ys), _as_list(xs)
    seeds = [None] * len(targets) if grad_ys is None else _as_list(grad_ys)
    if len(seeds) != len(targets):
        raise ValueError(f"There are {len(seeds)} grad_ys for {len(targets)} ys.")
    graph = _graph_of(targets, "gradients")
    with graph.as_default(), graph.name_scope(name or "gradients"):
        sources = [x if isinstance(x, Variable) else to_tensor(x) for x in sources]
        stops = [] if stop_gradients is None else _as_list(stop_gradients)
        history = GraphHistory([handle_or_tensor(stop) for stop in stops])
        results = history.gradient([to_tensor(y) for y in targets], seeds, sources)
        results = [or_zeros(g, x, policy) for g, x in zip(results, sources, strict=True)]
        return [graph._adopt(g) if hasattr(g, "_dims") else g for g in results]


def hessians(
    ys: Any,
    xs: Any,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    name: str = "hessians",
) -> list[Any]:
    """In a graph: for each x, the second derivatives of the sum of `ys`, of shape x.shape * 2."""
    zero = UnconnectedGradients.ZERO
    with _graph_of(_as_list(ys), "hessians").as_default():
        firsts = gradients(ys, xs, name=name, unconnected_gradients=zero)
        return [
            jacobians.jacobian(GraphHistory(), to_tensor(first), [x], zero)[0]
            for first, x in zip(firsts, _as_list(xs), strict=True)
        ]
