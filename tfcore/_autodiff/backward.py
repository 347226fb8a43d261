"""Reverse mode: the walk from targets back to sources."""

from __future__ import annotations

import enum
from collections.abc import Callable, Collection, Sequence
from operator import attrgetter
from typing import Any

from tfcore import _dtypes
from tfcore._autodiff.history import Source, Step
from tfcore._autodiff.rules import step_back
from tfcore._autodiff.values import add_gradients, filled
from tfcore._convert import to_tensor
from tfcore._indexed_slices import IndexedSlices
from tfcore._variable import Variable

# More terms than this are added up at once, so that they do not pile up in memory.
_MOST_TERMS = 4


class UnconnectedGradients(enum.Enum):
    """What the gradient is for a source on which no target depends."""

    NONE = "none"
    ZERO = "zero"


def backpropagate(
    seeds: Sequence[tuple[Source, Any]],
    sources: Sequence[Source | None],
    may_cross: Callable[[Step], bool],
    done_with: Callable[[Step], None] | None = None,
) -> list[Any]:
    """The gradient for each source, or None. `seeds` pairs each target with its gradient."""
    asked = {source for source in sources if source is not None}
    terms: dict[Source, list[Any]] = {}
    for target, seed in seeds:
        terms.setdefault(target, []).append(seed)
    plan = _plan([target for target, _ in seeds], asked, may_cross)
    while plan:
        step, wanted = plan.pop()
        gradients, is_reached = [], False
        for position in range(step.num_outputs):
            gradients.append(_total(terms, (step, position), asked))
            is_reached |= gradients[-1] is not None
        if is_reached:
            results = step_back(step, gradients, wanted)
            for source, wants, result in zip(step.sources, wanted, results, strict=False):
                if wants and result is not None and source is not None:
                    listed = terms.setdefault(source, [])
                    listed.append(result)
                    if len(listed) > _MOST_TERMS and not isinstance(result, IndexedSlices):
                        listed[:] = [add_gradients(listed)]
        if done_with is not None:
            done_with(step)
    return [None if source is None else _total(terms, source, asked) for source in sources]


def _total(terms: dict[Source, list[Any]], source: Source, asked: Collection[Source]) -> Any:
    listed = terms.pop(source, None)
    if listed is None:
        return None
    total = listed[0] if len(listed) == 1 else add_gradients(listed)
    if source in asked:
        terms[source] = [total]
    return total


def _plan(
    targets: Sequence[Source], asked: Collection[Source], may_cross: Callable[[Step], bool]
) -> list[tuple[Step, list[bool]]]:
    """The steps from sources to targets, oldest first, and which inputs lead to a source."""
    reached: set[Step] = set()
    pending = [step for step, _ in targets]
    while pending:
        step = pending.pop()
        if step not in reached and may_cross(step):
            reached.add(step)
            for source in step.sources:
                if source is not None:
                    pending.append(source[0])
    plan: dict[Step, list[bool]] = {}
    for step in sorted(reached, key=attrgetter("time")):
        wanted = [s is not None and (s[0] in plan or s in asked) for s in step.sources]
        if any(wanted):
            plan[step] = wanted
    return list(plan.items())


def handle_or_tensor(value: Any) -> Any:
    """What stands for a variable or a tensor in the history."""
    return value.handle if isinstance(value, Variable) else value


def seed_for(target: Any, given: Any) -> Any:
    """A target's own gradient: the one given, or ones."""
    if given is None:
        return filled(target, 1)
    if isinstance(given, IndexedSlices):
        return given
    seed = to_tensor(given, hint=target.dtype.base_dtype)
    if seed.dtype.base_dtype is not target.dtype.base_dtype:
        raise TypeError(
            f"The gradient given for a {target.dtype.name} tensor has dtype {seed.dtype.name}."
        )
    if seed.shape.rank == 0 and target.shape.rank != 0 and seed.dtype is not _dtypes.variant:
        return filled(target, 1) * seed
    if not seed.shape.is_compatible_with(target.shape):
        raise ValueError(
            f"The gradient given for a tensor of shape {target.shape} has shape {seed.shape}."
        )
    return seed


def or_zeros(gradient: Any, source: Any, policy: UnconnectedGradients) -> Any:
    if gradient is not None or source is None or policy is UnconnectedGradients.NONE:
        return gradient
    return filled(handle_or_tensor(source), 0, source.dtype.base_dtype)


def parse_policy(value: Any) -> UnconnectedGradients:
    try:
        return UnconnectedGradients(value)
    except ValueError:
        raise ValueError(
            f"Unknown value for unconnected_gradients: {value!r}. Use 'none' or 'zero'."
        ) from None
