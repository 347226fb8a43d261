"""Turns converted blocks into a graph's conditionals and loops, by following their state."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import tfcore as tf
from tfcore import _dtypes, _nest
from tfcore._apply import apply_op, apply_single
from tfcore._control_flow.blocks import as_predicate
from tfcore._control_flow.branches import BranchMismatchError, add_branch_node
from tfcore._control_flow.loops import Carried, add_loop_node, carry
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._operation import Operation, SymbolicTensor
from tfcore._tensor import Tensor
from tfcore._tracing.definition import handle_data
from tfcore._tracing.graph import FuncGraph
from tfcore._tracing.locations import BLOCK_PREFIX
from tfcore._tracing.trace import flatten, pack
from tfcore.autograph._jumps import RESULT, RETURNED
from tfcore.autograph._state import UNBOUND, Slot, get_all, set_all

Block = Callable[[], Any]


def _title(slot: Slot) -> str:
    return "The return value" if slot.label == RESULT else f"'{slot.label}'"


def _filler(like: Tensor) -> Tensor:
    """A stand-in for a value that is never read."""
    if like.dtype is _dtypes.variant:
        dtype = (handle_data(like) or (_dtypes.float32._number,))[0]
        return apply_single("TensorListReserve", -1, 0, element_dtype=dtype)
    return tf.zeros([dim or 0 for dim in like.shape] if like.shape else [], like.dtype.base_dtype)


def _is_same(first: Any, second: Any) -> bool:
    is_literal = type(first) is type(second) and type(first) in (bool, int, float, str, bytes)
    return first is second or (is_literal and first == second)


class _Merge:
    """Gathers the results that the two branches of a conditional must give."""

    def __init__(self, graphs: Sequence[FuncGraph]) -> None:
        self.graphs = graphs
        self.results: tuple[list[Tensor], list[Tensor]] = [], []

    def _add(self, first: Tensor, second: Tensor) -> _Output:
        self.results[0].append(first)
        self.results[1].append(second)
        return _Output(len(self.results[0]) - 1)

    def _leaves(self, side: int, value: Any) -> list[Any]:
        with self.graphs[side].as_default():
            return [None if isinstance(x, Operation) else x for x in flatten(value)]

    def one_sided(self, side: int, value: Any) -> list[Any]:
        """The leaves of a value that matters only after one of the branches."""
        leaves = self._leaves(side, value)
        other = self.graphs[1 - side]
        for position, leaf in enumerate(leaves):
            is_inner = isinstance(leaf, SymbolicTensor) and leaf.graph is self.graphs[side]
            if is_inner and leaf.dtype is not _dtypes.resource:
                with other.as_default():
                    filler = other._adopt(apply_single("Identity", _filler(leaf)))
                filler._is_filler = True
                leaves[position] = self._add(*((filler, leaf) if side else (leaf, filler)))
        return leaves

    def two_sided(self, title: str, first: Any, second: Any) -> list[Any]:
        try:
            _nest.assert_same_structure(first, second, False, expand_composites=True)
        except (TypeError, ValueError) as error:
            raise BranchMismatchError(
                f"{title} must have the same nested structure in both branches of a conditional on "
                f"a tensor. {error}"
            ) from None
        pairs = zip(self._leaves(0, first), self._leaves(1, second), strict=True)
        return [a if _is_same(a, b) else self._add(*self._tensors(title, a, b)) for a, b in pairs]

    def _tensors(self, title: str, *values: Any) -> list[Tensor]:
        dtype = next((v.dtype.base_dtype for v in values if isinstance(v, Tensor)), None)
        if dtype is None and {type(value) for value in values} == {int, float}:
            dtype = _dtypes.float32
        tensors = []
        for graph, value in zip(self.graphs, values, strict=True):
            try:
                with graph.as_default():
                    tensors += to_matching_tensors([value], hint=dtype)
            except (TypeError, ValueError):
                raise BranchMismatchError(
                    f"{title} is {values[0]!r} in one branch of a conditional on a tensor, and "
                    f"{values[1]!r} in the other. Only what converts to a tensor may differ."
                ) from None
        first, second = (tensor.dtype.base_dtype.name for tensor in tensors)
        if first != second:
            raise BranchMismatchError(
                f"{title} has dtype {first} in the main branch, but dtype {second} in the other."
            )
        return tensors


@dataclass(frozen=True)
class _Output:
    index: int


def _must_be_bound(slot: Slot, value: Any) -> bool:
    """An attribute may be given a new variable or other object in one branch, but not data."""
    data = (Tensor, bool, int, float, str, bytes)
    holds_data = not slot.is_local and any(isinstance(x, data) for x in _nest.flatten(value))
    return slot.is_needed or holds_data


def graph_if(test: Any, blocks: tuple[Block, Block], slots: list[Slot], jumps: bool) -> None:
    predicate = as_predicate(test, "The condition of an if statement")
    before, graphs, ends = get_all(slots), [], []
    for role, block in zip(("true", "false"), blocks, strict=True):
        graphs.append(FuncGraph(f"cond_{role}"))
        with graphs[-1].as_default():
            block()
        values = get_all(slots)
        if any(s.label == RETURNED and v is True for s, v in zip(slots, values, strict=True)):
            values = [
                UNBOUND if slot.is_local and not slot.label.startswith(BLOCK_PREFIX) else value
                for slot, value in zip(slots, values, strict=True)
            ]
        ends.append(values)
        set_all(slots, before)

    merge, merged = _Merge(graphs), []
    for slot, first, second in zip(slots, *ends, strict=True):
        if not slot.is_kept:
            continue
        if first is second:
            slot.set(first)
        elif first is not UNBOUND and second is not UNBOUND:
            merged.append((slot, first, merge.two_sided(_title(slot), first, second)))
        elif not jumps and _must_be_bound(slot, second if first is UNBOUND else first):
            raise ValueError(
                f"{_title(slot)} must also be initialized in the "
                f"{'main' if first is UNBOUND else 'else'} branch, or before the if statement, "
                "because its condition is a tensor."
            )
        else:
            side, value = (1, second) if first is UNBOUND else (0, first)
            merged.append((slot, value, merge.one_sided(side, value)))
    outputs = add_branch_node(predicate, graphs, merge.results, "cond")
    for slot, like, leaves in merged:
        if any(isinstance(leaf, _Output) for leaf in leaves):
            like = pack(like, [outputs[x.index] if isinstance(x, _Output) else x for x in leaves])
        slot.set(like)


@dataclass
class LoopOptions:
    """The arguments of `set_loop_options`."""

    parallel_iterations: int = 10
    swap_memory: bool = False
    maximum_iterations: Any = None
    shape_invariants: Sequence[Sequence[Any]] = ()

    def invariant(self, slot: Slot, value: Any) -> Any:
        """An entry has the variable's text last, if the list is written out in the call."""
        for entry in self.shape_invariants:
            if entry[2] == slot.label if len(entry) == 3 else entry[0] is value:
                return entry[1]
        return ...


def _as_carried(leaf: Any) -> Tensor | None:
    try:
        return None if leaf is None else to_tensor(leaf)
    except (TypeError, ValueError):
        return None


class _Variable:
    """A slot's value around a loop. Leaves that are not tensors must stay as they are."""

    def __init__(self, slot: Slot, value: Any, invariant: Any) -> None:
        self.slot = slot
        self._like = value
        self._leaves = flatten(value)
        self._tensors = list(map(_as_carried, self._leaves))
        tensors = [tensor for tensor in self._tensors if tensor is not None]
        self.carried = [Carried(_title(slot), tensor, tensor.shape) for tensor in tensors]
        if invariant is not ...:
            self.carried = carry(_title(slot), value, invariant)

    def put(self, tensors: Any) -> None:
        pairs = zip(self._leaves, self._tensors, strict=True)
        leaves = [leaf if tensor is None else next(tensors) for leaf, tensor in pairs]
        self.slot.set(pack(self._like, leaves) if self.carried else self._like)

    def take(self) -> list[Any]:
        value, title = self.slot.get(), _title(self.slot)
        if isinstance(self._like, Tensor) and _nest._kind(value, True) == "composite":
            value = to_tensor(value)
        try:
            _nest.assert_same_structure(self._like, value, False, expand_composites=True)
        except (TypeError, ValueError) as error:
            raise BranchMismatchError(
                f"{title} must keep its nested structure in a loop over a tensor. To collect "
                f"values, use a tf.TensorArray. {error}"
            ) from None
        triples = list(zip(self._leaves, self._tensors, flatten(value), strict=True))
        for old, tensor, new in triples:
            if tensor is None and new is not old:
                raise BranchMismatchError(
                    f"{title} is {old!r} before a loop over a tensor, so it cannot change in the "
                    "loop. Give it a tensor as its initial value."
                )
        return [new for _, tensor, new in triples if tensor is not None]


def _probe(slots: list[Slot], iterate: Callable[[], Any]) -> list[Any]:
    """The slots' values after one iteration, which is traced into a graph that is thrown away."""
    before = get_all(slots)
    with FuncGraph("probe").as_default() as graph:
        for slot, value in zip(slots, before, strict=True):
            if slot.is_kept and value is not UNBOUND:
                variable = _Variable(slot, value, ...)
                specs = [
                    (item.initial.dtype, item.shape, "x", item.initial) for item in variable.carried
                ]
                variable.put(iter([graph.add_parameter(*spec) for spec in specs]))
        iterate()
    after = get_all(slots)
    set_all(slots, before)
    return after


def _variables(
    slots: list[Slot], iterate: Block, options: LoopOptions
) -> tuple[list[_Variable], list[str]]:
    """Those of a loop, and the names of any that have a value only once it has run."""
    values = dict(zip(slots, get_all(slots), strict=True))
    lacking = [
        slot
        for slot, value in values.items()
        if slot.is_kept and (value is UNBOUND or (value is None and not slot.is_read_on_entry))
    ]
    wanted = [s for s in lacking if s.is_needed or not s.is_local or s.label == RESULT]
    later = dict(zip(slots, _probe(slots, iterate), strict=True)) if wanted else {}
    variables, unset = [], []
    for slot, value in values.items():
        if slot.is_kept and slot not in lacking:
            variables.append(_Variable(slot, value, options.invariant(slot, value)))
        elif slot in wanted and later[slot] is not UNBOUND:
            leaves = flatten(later[slot])
            tensors = list(map(_as_carried, leaves))
            fillers = [x if t is None else _filler(t) for x, t in zip(leaves, tensors, strict=True)]
            variable = _Variable(slot, pack(later[slot], fillers), ...)
            shapes = [tensor.shape for tensor in tensors if tensor is not None]
            pairs = zip(variable.carried, shapes, strict=True)
            variable.carried = [item._replace(shape=shape) for item, shape in pairs]
            variables.append(variable)
            unset += [] if slot.label == RESULT or not shapes else [slot.label]
    return variables, unset


def graph_loop(test: Block, body: Block, slots: list[Slot], options: LoopOptions) -> None:
    before = get_all(slots)
    variables, unset = _variables(slots, body, options)

    def put(tensors: Sequence[Tensor]) -> None:
        set_all(slots, before)
        remaining = iter(tensors)
        for variable in variables:
            variable.put(remaining)

    def run_test(tensors: list[Tensor]) -> Any:
        put(tensors)
        return test()

    def run_body(tensors: list[Tensor]) -> list[Any]:
        put(tensors)
        body()
        return [leaf for variable in variables for leaf in variable.take()]

    carried = [item for variable in variables for item in variable.carried]
    count, results = add_loop_node(
        run_test, run_body, carried, options.maximum_iterations, options.parallel_iterations
    )
    put(results)
    if unset:
        message = f"The loop must run at least once, to give a value to {', '.join(unset)}."
        apply_op("Assert", count > 0, [message])
