"""Rewrites a function's syntax tree, so that its control flow calls `_runtime`.

Each block becomes an inner function that declares what it binds as `nonlocal`. All nodes keep their
lines, so tracebacks and debuggers show the user's own source.
"""

from __future__ import annotations

import ast
import copy
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from tfcore._tracing.locations import BLOCK_PREFIX
from tfcore.autograph._jumps import JumpRemover, Plan, assignment
from tfcore.autograph._liveness import (
    Names,
    bound_names,
    names_in_closures,
    parameter_names,
    read_names,
    walk_scope,
)

#: The name by which converted code knows the module `_runtime`.
RUNTIME = f"{BLOCK_PREFIX}runtime"
_ITEM = f"{BLOCK_PREFIX}item"
_SEE_THE_FRAME = ("locals", "eval", "exec")
_Node = TypeVar("_Node", bound=ast.AST)
Function = ast.FunctionDef | ast.Lambda


def _arguments(names: Sequence[str] = ()) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def _thunk(value: ast.expr) -> ast.expr:
    return ast.Lambda(_arguments(), value)


def _load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _call(name: str, *args: Any) -> ast.expr:
    values = [arg if isinstance(arg, ast.expr) else ast.Constant(arg) for arg in args]
    return ast.Call(ast.Attribute(_load(RUNTIME), name, ast.Load()), values, [])


def define(name: str, parameters: Sequence[str], body: list[ast.stmt]) -> ast.FunctionDef:
    definition: Any = ast.parse(f"def {name}({', '.join(parameters)}): pass").body[0]
    for node in ast.walk(definition):
        for position in node._attributes:
            delattr(node, position)
    definition.body = body
    return definition  # type: ignore[no-any-return]


def can_rewrite(function: Function) -> bool:
    """Not a generator, nor one that looks into its own frame or jumps out of a `finally`."""
    for node in walk_scope(function.body if isinstance(function.body, list) else [function.body]):
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return False
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            name = node.func.id
            if name in _SEE_THE_FRAME or (name in ("vars", "dir") and not node.args):
                return False
        for inner in walk_scope(getattr(node, "finalbody", ())):
            if isinstance(inner, ast.Return | ast.Break | ast.Continue):
                return False
    return True


def _is_path(node: ast.expr) -> bool:
    """Whether evaluating it has no effects: `self.cells[0].state`."""
    if isinstance(node, ast.Subscript):
        return _is_path(node.value) and _is_path(node.slice)
    if isinstance(node, ast.Attribute):
        return _is_path(node.value)
    return isinstance(node, ast.Name | ast.Constant)


def _binds(expressions: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.NamedExpr) for node in walk_scope(expressions))


class Rewriter(ast.NodeTransformer):
    """Rewrites one function in place. Each function inside it gets a rewriter of its own."""

    def __init__(self, function: Function, class_name: str | None, has_class_cell: bool) -> None:
        self._function = function
        self._class_name = class_name
        self._has_class_cell = has_class_cell
        self._numbers = itertools.count()
        self._globals: set[str] = set()
        self._nonlocals: set[str] = set()
        self._in_closures: Names = frozenset()
        self._plans: dict[ast.stmt, Plan] = {}

    def run(self) -> None:
        function = self._function
        if isinstance(function, ast.Lambda):
            function.body = self.visit(function.body)
            return
        for node in walk_scope(function.body):
            if isinstance(node, ast.Global | ast.Nonlocal):
                names = self._globals if isinstance(node, ast.Global) else self._nonlocals
                names.update(node.names)
        self._in_closures = names_in_closures(function.body)
        docstring = function.body[:1] if ast.get_docstring(function) is not None else []
        remover = JumpRemover(function.body)
        self._plans = remover.plans
        shared = self._globals | self._nonlocals
        # A name that only the inner functions bind must still belong to this one.
        own = [assignment(n, None, function) for n in sorted(bound_names(remover.body) - shared)]
        function.body = [
            *docstring,
            *self._declarations(shared),
            ast.If(ast.Constant(False), own or [ast.Pass()], []),
            *self._block(remover.body),
        ]

    def _declarations(self, names: Iterable[str]) -> list[ast.stmt]:
        in_module = sorted(self._globals.intersection(names))
        in_function = sorted(set(names) - self._globals)
        declarations: list[ast.stmt] = [ast.Global(in_module)] if in_module else []
        return [*declarations, ast.Nonlocal(in_function)] if in_function else declarations

    def _block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        results = [self.visit(statement) for statement in statements]
        return [s for result in results for s in (result if isinstance(result, list) else [result])]

    def _inner_function(
        self, role: str, body: Sequence[ast.stmt], place: ast.stmt, parameters: Sequence[str] = ()
    ) -> ast.FunctionDef:
        declarations = self._declarations(bound_names(body))
        statements = [*declarations, *self._block(body)] or [ast.Pass()]
        name = f"{BLOCK_PREFIX}{role}{next(self._numbers)}"
        return _at_first_line(define(name, parameters, statements), place)

    def _state(self, nodes: Sequence[ast.AST], plan: Plan) -> ast.expr:
        """A slot for each name, attribute and item that the nodes may set."""
        bound, slots = bound_names(nodes), []
        for name in sorted(bound):
            is_shared = name in self._globals or name in self._nonlocals
            is_read = name in plan.facts.after or name in plan.facts.entering
            if name in plan.flags or is_shared or is_read or name in self._in_closures:
                is_needed = name in plan.facts.after
                entering = name in plan.facts.entering
                slots.append(_call("Name", _thunk(_load(name)), is_needed, entering, not is_shared))
            else:
                slots.append(_call("Temporary", _thunk(_load(name))))
        targets = {
            ast.unparse(node): node
            for node in walk_scope(nodes)
            if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
        }
        for label, target in targets.items():
            if _is_path(target) and not read_names([target]) & bound:
                owner = _thunk(copy.deepcopy(target.value))
                if isinstance(target, ast.Attribute):
                    slots.append(_call("Attribute", label, owner, self._mangled(target.attr)))
                else:
                    slots.append(_call("Item", label, owner, _thunk(copy.deepcopy(target.slice))))
        return _thunk(ast.List(slots, ast.Load()))

    def _mangled(self, name: str) -> str:
        is_private = name.startswith("__") and not name.endswith("__")
        return f"_{self._class_name.lstrip('_')}{name}" if is_private and self._class_name else name

    def _replace(
        self, node: ast.stmt, operator: str, blocks: list[ast.FunctionDef], *args: Any
    ) -> list[ast.stmt]:
        call = _call(operator, *(_load(block.name) for block in blocks), *args)
        return [*blocks, _at_first_line(ast.Expr(call), node)]

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        plan = self._plans[node]
        state = self._state([*node.body, *node.orelse], plan)
        blocks = [
            self._inner_function("then", node.body, node),
            self._inner_function("else", node.orelse, node),
        ]
        return self._replace(node, "if_", blocks, self.visit(node.test), state, plan.jumps)

    def _loop_arguments(self, node: ast.While | ast.For, head: ast.expr) -> list[Any]:
        plan = self._plans[node]
        options: Any = None
        for statement in node.body[:2]:
            call = statement.value if isinstance(statement, ast.Expr) else None
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("set_loop_options"):
                keywords = copy.deepcopy(call.keywords)
                for keyword in keywords:
                    keyword.value = self._with_names(keyword)
                options = _call("LoopOptions", *call.args)
                options.keywords = keywords
                node.body.remove(statement)
        return [self._state([head, *node.body], plan), plan.stop, options and _thunk(options)]

    def _with_names(self, keyword: ast.keyword) -> ast.expr:
        """Shape invariants go by the text of the variables, whose values may be the same."""
        if keyword.arg == "shape_invariants" and isinstance(keyword.value, ast.List | ast.Tuple):
            for pair in keyword.value.elts:
                if isinstance(pair, ast.List | ast.Tuple) and len(pair.elts) == 2:
                    pair.elts.append(ast.Constant(ast.unparse(pair.elts[0])))
        return keyword.value

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        arguments = self._loop_arguments(node, node.test)
        test = self._inner_function("test", [ast.copy_location(ast.Return(node.test), node)], node)
        body = self._inner_function("body", node.body, node)
        return self._replace(node, "while_", [test, body], *arguments)

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        arguments = self._loop_arguments(node, node.target)
        unpacking = _at_first_line(ast.Assign([node.target], _load(_ITEM)), node)
        body = self._inner_function("body", [unpacking, *node.body], node, [_ITEM])
        return self._replace(node, "for_", [body], self.visit(node.iter), *arguments)

    def visit_Global(self, node: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Pass(), node)

    visit_Nonlocal = visit_Global

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        """A name that is `nonlocal` cannot have an annotation."""
        plain = ast.Pass() if node.value is None else ast.Assign([node.target], node.value)
        return self.generic_visit(ast.copy_location(plain, node))

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        node.test = ast.copy_location(
            _call("asserted", self.visit(node.test), ast.unparse(node.msg or node.test)), node.test
        )
        return node

    def visit_FunctionDef(self, node: Function) -> ast.AST:
        if can_rewrite(node):
            Rewriter(node, self._class_name, self._has_class_cell).run()
        return node

    visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.AST) -> ast.AST:
        return node

    visit_AsyncFunctionDef = visit_ClassDef

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "super":
            # Without arguments it would look for `self` among those of an inner function.
            if not node.args and self._has_class_cell:
                node.args = list(map(_load, ["__class__", *parameter_names(self._function)[:1]]))
        else:
            node.func = ast.copy_location(_call("callee", node.func), node.func)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        if _binds(node.values[1:]):
            return node
        operator = "and_" if isinstance(node.op, ast.And) else "or_"
        return ast.copy_location(
            _call(operator, node.values[0], *map(_thunk, node.values[1:])), node
        )

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        is_not = isinstance(node.op, ast.Not)
        return ast.copy_location(_call("not_", node.operand), node) if is_not else node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        if _binds([node.body, node.orelse]):
            return node
        call = _call("if_expression", node.test, _thunk(node.body), _thunk(node.orelse))
        return ast.copy_location(call, node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if len(node.ops) == 1 or _binds(node.comparators):
            return node
        links = [
            ast.Lambda(_arguments("ab"), ast.Compare(_load("a"), [op], [_load("b")]))
            for op in node.ops
        ]
        rest = itertools.chain(*zip(links, map(_thunk, node.comparators), strict=True))
        return ast.copy_location(_call("compare_chain", node.left, *rest), node)


def _at_first_line(new: _Node, place: ast.stmt) -> _Node:
    """A statement's own position spans its whole body, which a traceback would then show."""
    head: Any = getattr(place, "test", None) or getattr(place, "iter", None)
    return ast.copy_location(new, head if hasattr(head, "lineno") else place)
