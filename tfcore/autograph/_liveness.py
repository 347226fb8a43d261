"""Which names a statement binds, and which are read after it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Names = frozenset[str]
Loop = ast.While | ast.For
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_LEAVES = (*SCOPES, ast.Name, ast.Constant)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and their descendants, but nothing inside a function or class."""
    pending = list(nodes)
    for node in pending:
        yield node
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(node, _LEAVES):
            pending += ast.iter_child_nodes(node)


def bound_names(nodes: Iterable[ast.AST]) -> Names:
    names: set[str | None] = set()
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.MatchMapping):
            names.add(node.rest)
        elif isinstance(node, (*SCOPES, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)):
            names.add(getattr(node, "name", None))
    return frozenset(filter(None, names))


def parameter_names(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[str]:
    """In the order that a code object lists them."""
    args = function.args
    everything = [*args.posonlyargs, *args.args, *args.kwonlyargs, args.vararg, args.kwarg]
    return [arg.arg for arg in everything if arg is not None]


def read_names(nodes: Iterable[ast.AST | None]) -> Names:
    """What the nodes may read of the scope that they are in, from inner scopes too."""
    names: set[str] = set()
    for node in filter(None, nodes):
        inner = read_names(ast.iter_child_nodes(node))
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.add(node.target.id)
        elif isinstance(node, _COMPREHENSIONS):
            inner -= bound_names(part.target for part in node.generators)
            inner |= read_names([node.generators[0].iter])
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            body = node.body if isinstance(node.body, list) else [node.body]
            shared = {n for s in walk_scope(body) if isinstance(s, ast.Nonlocal) for n in s.names}
            inner -= bound_names(body).union(parameter_names(node)) - shared
            inner |= read_names([node.args])
        names |= inner
    return frozenset(names)


def names_in_closures(body: Sequence[ast.stmt]) -> Names:
    """What the functions that a body defines read. They may be called at any time."""
    return read_names(node for node in walk_scope(body) if isinstance(node, SCOPES))


@dataclass(frozen=True)
class Facts:
    #: Read on some path from the end of the statement, or from a `break` or `continue` in it.
    after: Names
    #: The same for the rest of the block that the statement is in.
    after_block: Names
    #: For a loop: read in an iteration before that has bound them.
    entering: Names = frozenset()


class Liveness:
    """The facts of each statement of one function."""

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.facts: dict[ast.stmt, Facts] = {}
        self._on_break = self._on_continue = self._on_error = frozenset[str]()
        self._block(body, frozenset())

    def _block(self, statements: Sequence[ast.stmt], after_block: Names) -> Names:
        live = after_block
        rest = after_block | self._at_jumps(statements) | self._on_error
        for statement in reversed(statements):
            live |= self._on_error
            after, entering = live, frozenset[str]()
            if isinstance(statement, Loop):
                live, entering, after = self._loop(statement, after)
            else:
                live = self._statement(statement, after)
                after |= self._at_jumps([statement])
            self.facts[statement] = Facts(after, rest, entering)
        return live

    def _at_jumps(self, statements: Sequence[ast.stmt]) -> Names:
        if not self._on_break and not self._on_continue:
            return frozenset()
        kinds = set(map(type, walk_scope(statements)))
        live = self._on_break if ast.Break in kinds else frozenset()
        return live | self._on_continue if ast.Continue in kinds else live

    def _loop(self, loop: Loop, after: Names) -> tuple[Names, Names, Names]:
        at_end = self._block(loop.orelse, after)
        is_while = isinstance(loop, ast.While)
        head: Any = loop.test if isinstance(loop, ast.While) else loop.target
        targets = bound_names([] if is_while else [head])
        outer = self._on_break, self._on_continue

        def iteration(on_break: Names, at_head: Names) -> Names:
            self._on_break, self._on_continue = on_break, at_head
            return (self._block(loop.body, at_head) - targets) | read_names([head])

        entering = iteration(frozenset(), frozenset())
        at_head = at_end | iteration(after, at_end | after | entering)
        self._on_break, self._on_continue = outer
        before = at_head if is_while else at_head | read_names([getattr(loop, "iter", None)])
        return before, entering, at_end | after

    def _statement(self, node: Any, after: Names) -> Names:
        if isinstance(node, ast.If):
            either = self._block(node.body, after) | self._block(node.orelse, after)
            return either | read_names([node.test])
        if isinstance(node, ast.With):
            return (self._block(node.body, after) - bound_names(node.items)) | read_names(
                node.items
            )
        if isinstance(node, ast.Match):
            live = after | read_names([node.subject])
            for case in node.cases:
                live |= self._block(case.body, after) | read_names([case.pattern, case.guard])
            return live
        if hasattr(node, "handlers"):
            return self._try(node, after)
        if isinstance(node, ast.Break | ast.Continue):
            return self._on_break if isinstance(node, ast.Break) else self._on_continue
        if isinstance(node, ast.Return | ast.Raise):
            return read_names([node]) | self._on_error
        return (after - bound_names([node])) | read_names([node])

    def _try(self, node: Any, after: Names) -> Names:
        outer = self._on_error
        self._on_error |= read_names(node.finalbody)
        finishing = self._block(node.finalbody, after)
        succeeding = self._block(node.orelse, finishing)
        for handler in node.handlers:
            handling = self._block(handler.body, finishing) - {handler.name}
            self._on_error |= handling | read_names([handler.type])
        live = self._block(node.body, succeeding) | self._on_error
        self._on_error = outer
        return live
