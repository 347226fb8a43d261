"""What converted code calls. Each operator does as Python would, unless it meets a tensor while a
graph is being built."""

from __future__ import annotations

import builtins
import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any

from tfcore import _context
from tfcore._apply import apply_op, apply_single
from tfcore._control_flow.blocks import as_predicate
from tfcore._control_flow.branches import cond
from tfcore._operand import Operand
from tfcore._operation import SymbolicTensor
from tfcore.autograph import _builtins
from tfcore.autograph._conversion import converted
from tfcore.autograph._graph_flow import Block, LoopOptions as LoopOptions, graph_if, graph_loop
from tfcore.autograph._iteration import source_of
from tfcore.autograph._state import (
    Attribute as Attribute,
    Item as Item,
    Name as Name,
    Slot,
    Temporary as Temporary,
)

State = Callable[[], list[Slot]]
Options = Callable[[], LoopOptions] | None
# A Python loop that a tensor ends is unrolled, each iteration under a conditional.
_MOST_GUARDED_ITERATIONS = 10_000


def _in_graph(value: Any) -> bool:
    return isinstance(value, Operand) and _context.building_graph() is not None


def callee(target: Any) -> Any:
    if _context.building_graph() is None:
        return target
    name = target.__name__ if type(target) in (type, type(len)) else ""
    if name in _builtins.OVERLOADS and getattr(builtins, name) is target:
        return _builtins.OVERLOADS[name]
    return converted(target)


def if_(then: Block, otherwise: Block, test: Any, state: State, jumps: bool) -> None:
    if _in_graph(test):
        graph_if(test, (then, otherwise), state(), jumps)
    elif test:
        then()
    else:
        otherwise()


def if_expression(test: Any, then: Block, otherwise: Block) -> Any:
    if not _in_graph(test):
        return then() if test else otherwise()
    holder: dict[str, Any] = {}
    result = Item("A conditional expression", lambda: holder, lambda: "value")
    graph_if(test, (lambda: result.set(then()), lambda: result.set(otherwise())), [result], False)
    return result.get()


def not_(value: Any) -> Any:
    if _in_graph(value):
        is_bool = value.dtype.is_bool
        return apply_single("LogicalNot", value if is_bool else as_predicate(value, "An operand"))
    return not value


def and_(first: Any, *rest: Block) -> Any:
    if not rest:
        return first
    if _in_graph(first):
        return if_expression(first, lambda: and_(rest[0](), *rest[1:]), lambda: first)
    return first and and_(rest[0](), *rest[1:])


def or_(first: Any, *rest: Block) -> Any:
    if not rest:
        return first
    if _in_graph(first):
        return if_expression(first, lambda: first, lambda: or_(rest[0](), *rest[1:]))
    return first or or_(rest[0](), *rest[1:])


def compare_chain(left: Any, compare: Callable[[Any, Any], Any], right: Block, *rest: Any) -> Any:
    value = right()
    holds = compare(left, value)
    return and_(holds, lambda: compare_chain(value, *rest)) if rest else holds


def asserted(test: Any, text: str) -> Any:
    """A check of a graph's tensor is put off until the graph runs."""
    if not (isinstance(test, SymbolicTensor) and _in_graph(test)):
        return test
    apply_op("Assert", as_predicate(test, "What is asserted"), [text])
    return True


def _stop_flag(slots: list[Slot], stop: str | None) -> Slot | None:
    return next((slot for slot in slots if slot.label == stop), None)


def while_(test: Block, body: Block, state: State, stop: str | None, options: Options) -> None:
    slots = state()
    flag = _stop_flag(slots, stop)

    def goes_on() -> Any:
        if flag is None:
            return test()
        if not _in_graph(flag.get()):
            return not flag.get() and test()
        return cond(flag.get(), lambda: False, lambda: as_predicate(test(), "A loop's condition"))

    while not _in_graph(holds := goes_on()):
        if not holds:
            return
        body()

    # The condition has just been computed, effects and all, so the loop carries its value.
    holder = {"holds": as_predicate(holds, "The condition of a while loop")}
    carried = Item("The loop's condition", lambda: holder, lambda: "holds")

    def iterate() -> None:
        body()
        carried.set(as_predicate(goes_on(), "The condition of a while loop"))

    graph_loop(carried.get, iterate, [*slots, carried], options() if options else LoopOptions())


def for_(
    body: Callable[[Any], None], items: Any, state: State, stop: str | None, options: Options
) -> None:
    source = None if _context.building_graph() is None else source_of(items)
    if source is None and stop is None:
        for item in items:
            body(item)
        return
    slots = state()
    flag = _stop_flag(slots, stop)
    if source is None:
        assert flag is not None
        _python_for(body, items, slots, flag)
        return

    def goes_on() -> Any:
        return source.has_next() if flag is None else source.has_next() & ~flag.get()

    def iterate() -> None:
        source.step(body, slots)

    graph_loop(goes_on, iterate, [*slots, *source.slots], options() if options else LoopOptions())


def _python_for(
    body: Callable[[Any], None], items: Iterable[Any], slots: list[Slot], flag: Slot
) -> None:
    guarded = itertools.count()
    for item in items:
        if not _in_graph(flag.get()):
            body(item)
        elif next(guarded) < _MOST_GUARDED_ITERATIONS:
            blocks = functools.partial(flag.set, True), functools.partial(body, item)
            graph_if(flag.get(), blocks, slots, True)
        else:
            raise ValueError(
                "A loop over a Python iterable that a tensor ends is traced for every item, and "
                "this one has too many. Loop over tf.range, or use a while loop."
            )
        if flag.get() is True:
            return
