"""Replaces `break`, `continue` and early `return` with flags, since a graph cannot jump.

A jump sets flags, and what it would have skipped goes under a *guard*: `if not flag:`.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tfcore._tracing.locations import BLOCK_PREFIX
from tfcore.autograph._liveness import Facts, Liveness, Loop, walk_scope

RETURNED, RESULT = f"{BLOCK_PREFIX}returned", f"{BLOCK_PREFIX}result"


@dataclass
class Plan:
    """What the next step needs to know of an `if` or a loop."""

    facts: Facts
    #: The flags that matter after the statement.
    flags: tuple[str, ...]
    #: Whether a jump may leave names unbound that would otherwise be bound.
    jumps: bool = False
    #: For a loop, the flag that ends it.
    stop: str | None = None


@dataclass
class _LoopFlags:
    skip: str  # the rest of this iteration
    stop: str
    used: set[str] = field(default_factory=set)


def assignment(name: str, value: Any, place: ast.AST) -> ast.stmt:
    expression = value if isinstance(value, ast.expr) else ast.Constant(value)
    return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], expression), place)


def _breaks(statements: Sequence[ast.AST]) -> Iterator[ast.Break]:
    """Those that leave the loop whose body this is."""
    for node in statements:
        if isinstance(node, ast.Break):
            yield node
        else:
            yield from _breaks(
                node.orelse if isinstance(node, Loop) else [*ast.iter_child_nodes(node)]
            )


def _may_fall_through(statements: Sequence[ast.stmt]) -> bool:
    last = statements[-1]
    if isinstance(last, ast.While) and isinstance(last.test, ast.Constant) and last.test.value:
        return any(_breaks(last.body))
    return not isinstance(last, ast.Return)


class JumpRemover:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.plans: dict[ast.stmt, Plan] = {}
        self._loops: list[_LoopFlags] = []
        self._numbers = itertools.count()
        returns = [node for node in walk_scope(body) if isinstance(node, ast.Return)]
        self._returns_early = any(node is not body[-1] for node in returns)
        if self._returns_early and _may_fall_through(body):
            body = [*body, ast.copy_location(ast.Return(None), body[-1])]
        self._facts = Liveness(body).facts
        self.body = self._block(body)[0]
        if self._returns_early:
            result = ast.copy_location(ast.Return(ast.Name(RESULT, ast.Load())), body[-1])
            self.body = [assignment(RETURNED, False, body[0]), *self.body, result]

    def _flags(self) -> tuple[str, ...]:
        return RETURNED, RESULT, *(f for loop in self._loops for f in (loop.skip, loop.stop))

    def _guard(self, flag: str, body: list[ast.stmt], facts: Facts, place: ast.AST) -> ast.stmt:
        test = ast.UnaryOp(ast.Not(), ast.Name(flag, ast.Load()))
        # Setting the flag again tells the tracer its value in that branch.
        guard = ast.copy_location(ast.If(test, body, [assignment(flag, True, place)]), place)
        self.plans[guard] = Plan(facts, self._flags(), jumps=True)
        return guard

    def _unless_jumped(self, body: list[ast.stmt], after: ast.stmt) -> ast.stmt:
        live = self._facts[after].after_block
        flag = self._loops[-1].skip if self._loops else RETURNED
        return self._guard(flag, body, Facts(live, live), after)

    def _block(self, statements: Sequence[ast.stmt]) -> tuple[list[ast.stmt], bool]:
        """The new statements, and whether they may jump out of the block."""
        lowered: list[ast.stmt] = []
        for position, statement in enumerate(statements):
            replacement, jumps = self._statement(statement)
            lowered += replacement
            if jumps:
                if rest := self._block(statements[position + 1 :])[0]:
                    lowered.append(self._unless_jumped(rest, statement))
                return lowered, True
        return lowered, False

    def _set(self, loops: Sequence[_LoopFlags], stops: bool, place: ast.AST) -> list[ast.stmt]:
        statements = []
        for loop in loops:
            for flag in (loop.skip, loop.stop) if stops else (loop.skip,):
                loop.used.add(flag)
                statements.append(assignment(flag, True, place))
        return statements

    def _statement(self, node: Any) -> tuple[list[ast.stmt], bool]:
        if isinstance(node, ast.Break | ast.Continue):
            return self._set(self._loops[-1:], isinstance(node, ast.Break), node), True
        if isinstance(node, ast.Return) and self._returns_early:
            result = assignment(RESULT, node.value, node), assignment(RETURNED, True, node)
            return [*result, *self._set(self._loops, True, node)], True
        if isinstance(node, Loop):
            return self._loop(node)
        jumps = False
        if hasattr(node, "handlers"):
            node.body, jumps = self._block(node.body)
            node.orelse, else_jumps = self._block(node.orelse)
            if jumps and node.orelse:
                live = self._facts[node].after
                flag = self._loops[-1].skip if self._loops else RETURNED
                node.orelse = [self._guard(flag, node.orelse, Facts(live, live), node)]
            node.finalbody = self._block(node.finalbody)[0]
            jumps |= else_jumps
            owners = [(handler, "body") for handler in node.handlers]
        elif isinstance(node, ast.Match):
            owners = [(case, "body") for case in node.cases]
        elif isinstance(node, ast.If):
            owners = [(node, "body"), (node, "orelse")]
        else:
            owners = [(node, "body")] if isinstance(node, ast.With) else []
        for owner, name in owners:
            block, block_jumps = self._block(getattr(owner, name))
            setattr(owner, name, block)
            jumps |= block_jumps
        if isinstance(node, ast.If):
            self.plans[node] = Plan(self._facts[node], self._flags(), jumps)
        return [node], jumps

    def _loop(self, node: Loop) -> tuple[list[ast.stmt], bool]:
        number = next(self._numbers)
        flags = _LoopFlags(f"{BLOCK_PREFIX}skip{number}", f"{BLOCK_PREFIX}stop{number}")
        returns = any(isinstance(inner, ast.Return) for inner in walk_scope(node.body))
        self._loops.append(flags)
        node.body = self._block(node.body)[0]
        self._loops.pop()
        if flags.skip in flags.used:
            node.body.insert(0, assignment(flags.skip, False, node))
        stop = flags.stop if flags.stop in flags.used else None
        facts = self._facts[node]
        self.plans[node] = Plan(facts, (*self._flags(), flags.stop), bool(flags.used), stop)
        (otherwise, else_jumps), node.orelse = self._block(node.orelse), []
        if stop and otherwise:
            otherwise = [self._guard(stop, otherwise, facts, node)]
        before = [assignment(stop, False, node)] if stop else []
        return [*before, node, *otherwise], returns or else_jumps
