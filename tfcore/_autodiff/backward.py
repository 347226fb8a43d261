"""Reverse mode: the walk from targets back to sources."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any

from tfcore import _core, _dtypes
from tfcore._autodiff.history import Source
from tfcore._autodiff.rules import step_back
from tfcore._autodiff.values import add_gradients, filled
from tfcore._convert import to_tensor
from tfcore._indexed_slices import IndexedSlices
from tfcore._variable import Variable


class UnconnectedGradients(enum.Enum):
    """What the gradient is for a source on which no target depends."""

    NONE = "none"
    ZERO = "zero"


def backpropagate(
    seeds: Sequence[tuple[Source, Any]],
    sources: Sequence[Source | None],
    tape: object = None,
    last: bool = False,
) -> list[Any]:
    """The gradient for each source, or None. `seeds` pairs each target with its gradient.

    With a tape, it crosses only the steps which that has marked. In the tape's `last` use, each is
    let go once it has been passed.
    """
    return _core.backpropagate(seeds, sources, tape, last, step_back, add_gradients, IndexedSlices)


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
