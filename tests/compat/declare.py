"""Declaring cases, and the deliberate differences from TensorFlow that go with them."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace


@dataclass(frozen=True)
class Difference:
    """Excuses one kind of disagreement. `reason` is a sentence for the docs."""

    kind: str
    reason: str
    when: Callable | None = None
    mutated: tuple[str, ...] = ()

    def excuses(self, kind, arguments=None, mutated=None):
        if kind != self.kind or (self.mutated and mutated not in self.mutated):
            return False
        if self.when is None:
            return True
        try:
            return bool(self.when(SimpleNamespace(**(arguments or {}))))
        except (AttributeError, IndexError, TypeError, ValueError):
            return False  # a mutation left arguments that the condition was not written for


def _difference_of(kind):
    def declare(reason, when=None, mutated=()):
        return Difference(kind, reason, when, (mutated,) if isinstance(mutated, str) else mutated)

    return declare


stricter = _difference_of("stricter")
laxer = _difference_of("laxer")
other_values = _difference_of("other values")
knows_less = _difference_of("knows less")
fewer_dtypes = _difference_of("fewer dtypes")


@dataclass(frozen=True)
class Case:
    function: Callable
    ops: tuple[str, ...]
    is_scenario: bool
    tolerance: float = 1
    differences: tuple[Difference, ...] = ()
    view: Callable | None = None
    fixed: tuple[str, ...] = ()
    rounds: int | None = None

    @property
    def family(self):
        return self.function.__module__.rpartition(".")[2]

    @property
    def name(self):
        return self.function.__name__ if self.is_scenario else self.ops[0]


CASES = []


def case(*ops, tolerance=1, differences=(), view=None, fixed=()):
    """Declares `function(g)`, which draws the keyword arguments of `raw_ops.<g.op>`."""

    def declare(function):
        for op in ops:
            CASES.append(Case(function, (op,), False, tolerance, (*differences,), view, (*fixed,)))
        return function

    return declare


def scenario(*ops, tolerance=1, differences=(), rounds=None):
    """Declares `function(tf, g)`, which uses the ops through either module and returns results."""

    def declare(function):
        CASES.append(Case(function, ops, True, tolerance, (*differences,), rounds=rounds))
        return function

    return declare


def families():
    return [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "cases")])]


def load_cases(only=None):
    for family in only or families():
        importlib.import_module(f"tests.compat.cases.{family}")
    return CASES
