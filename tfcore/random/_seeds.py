"""The global seed, and the pair of seeds that a stateful op derives from it."""

from __future__ import annotations

import operator
import random
import weakref
from typing import Any

from tfcore import _apply, _context

_MODULUS = 2**31 - 1
# Stands for the global seed when only the op has one.
_DEFAULT_SEED = 87654321


class _Source:
    """A seed, and what numbers the ops that have none of their own."""

    def __init__(self, seed: int | None) -> None:
        self.seed = seed
        self.eager_numbers = random.Random(seed)
        self.traced_count = 0


_global = _Source(None)
_of_graph: weakref.WeakKeyDictionary[Any, _Source] = weakref.WeakKeyDictionary()


def set_seed(seed: int | None) -> None:
    """Makes random ops repeat their results from here on. In a graph, it sets that graph's seed."""
    global _global
    source = _Source(None if seed is None else operator.index(seed))
    graph = _context.building_graph()
    if graph is not None:
        _of_graph[graph] = source
        return
    _global = source
    # A seeded kernel holds its place in the sequence.
    _apply.forget_kernels()


def _source_of(graph: Any) -> _Source:
    if graph not in _of_graph:
        outer = getattr(graph, "outer_graph", None)
        if outer is not None:
            # Branches and loop bodies go on with their function's count, so that none repeats it.
            return _source_of(outer)
        _of_graph[graph] = _Source(
            _global.seed if getattr(graph, "building_function", False) else None
        )
    return _of_graph[graph]


def op_seeds(seed: int | None) -> tuple[int, int]:
    """The attributes `seed` and `seed2`. Two zeros ask the kernel for seeds of its own."""
    graph = _context.building_graph()
    source = _global if graph is None else _source_of(graph)
    if seed is None:
        if source.seed is None:
            return 0, 0
        if graph is None:
            seed = source.eager_numbers.randint(0, _MODULUS)
        else:
            seed, source.traced_count = source.traced_count, source.traced_count + 1
    pair = (
        (_DEFAULT_SEED if source.seed is None else source.seed) % _MODULUS,
        operator.index(seed) % _MODULUS,
    )
    return (0, _MODULUS) if pair == (0, 0) else pair


def seed_attrs(seed: int | None) -> dict[str, Any]:
    return dict(zip(("seed", "seed2"), op_seeds(seed), strict=True))
