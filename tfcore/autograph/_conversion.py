"""From a Python callable to one whose control flow also works on a graph's tensors."""

from __future__ import annotations
import __future__

import ast
import copy
import functools
import inspect
import linecache
import os
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from tfcore.autograph._liveness import parameter_names
from tfcore.autograph._rewrite import RUNTIME, Function, Rewriter, can_rewrite, define

# Packages that have no control flow over tensors, and whose code is best left alone.
_LEFT_ALONE = frozenset(
    [
        "_pytest",
        "absl",
        "attr",
        "attrs",
        "google",
        "IPython",
        "matplotlib",
        "ml_dtypes",
        "numpy",
        "pandas",
        "PIL",
        "pytest",
        "scipy",
        "sklearn",
        "tensorflow",
        "tfcore",
        "tqdm",
    ]
)
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

_codes: dict[tuple[str, types.CodeType], types.CodeType | None] = {}


def converted(target: Any) -> Any:
    """What to call in the place of `target`. It is `target` if that needs or allows no change."""
    if isinstance(target, types.FunctionType):
        return _convert_function(target)
    if isinstance(target, types.MethodType):
        function = converted(target.__func__)
        return (
            target if function is target.__func__ else types.MethodType(function, target.__self__)
        )
    if type(target) is functools.partial:
        return functools.partial(converted(target.func), *target.args, **target.keywords)
    if isinstance(target, type | types.BuiltinFunctionType):
        return target
    method = inspect.getattr_static(type(target), "__call__", None)
    if isinstance(method, types.FunctionType) and (function := converted(method)) is not method:
        return types.MethodType(function, target)
    return target


def _is_library_code(function: types.FunctionType) -> bool:
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    if package in _LEFT_ALONE:
        return True
    in_standard_place = function.__code__.co_filename.startswith((_STANDARD_LIBRARY, "<frozen"))
    return in_standard_place and package in sys.stdlib_module_names


def _convert_function(function: types.FunctionType) -> Callable[..., Any]:
    code = function.__code__
    if code.co_flags & _SUSPENDS or _is_library_code(function):
        return function
    key = code.co_filename, code
    if key not in _codes:
        _codes[key] = _convert_code(function)
    if (new_code := _codes[key]) is None:
        return function

    from tfcore.autograph import _runtime

    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    cells[RUNTIME] = types.CellType(_runtime)
    closure = tuple(cells[name] for name in new_code.co_freevars)
    result = types.FunctionType(
        new_code, function.__globals__, function.__name__, function.__defaults__, closure
    )
    result.__kwdefaults__ = function.__kwdefaults__
    result.__qualname__ = function.__qualname__
    return result


def _inner_codes(code: types.CodeType) -> Iterator[types.CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield constant
            yield from _inner_codes(constant)


def _convert_code(function: types.FunctionType) -> types.CodeType | None:
    code = function.__code__
    if RUNTIME in code.co_freevars or (found := rewritten_tree(function)) is None:
        return None
    try:
        return _compile(*found, code)
    except (SyntaxError, ValueError, RecursionError):
        return None


def rewritten_tree(function: types.FunctionType) -> tuple[Function, str | None] | None:
    """The new syntax tree and the name of the class around it, or None without usable source."""
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    count = code.co_argcount + code.co_kwonlyargcount
    count += bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    candidates = [
        (copy.deepcopy(node), class_name)
        for node, class_name in _functions_by_line(source).get(code.co_firstlineno, ())
        if getattr(node, "name", "<lambda>") == code.co_name and len(parameter_names(node)) == count
    ]
    if len(candidates) > 1:  # lambdas on one line
        candidates = [pair for pair in candidates if _is_alike(_compile(*pair, code), code)]
    if not candidates or not can_rewrite(candidates[0][0]):
        return None
    node, class_name = candidates[0]
    Rewriter(node, class_name, "__class__" in code.co_freevars).run()
    return node, class_name


def _is_alike(first: types.CodeType, second: types.CodeType) -> bool:
    def essence(code: types.CodeType) -> Any:
        constants = [c for c in code.co_consts if not isinstance(c, types.CodeType)]
        plain = [repr(c) for c in constants if not (isinstance(c, str) and "<lambda>" in c)]
        return code.co_code, code.co_names, code.co_varnames, code.co_freevars, plain

    codes = [[code, *_inner_codes(code)] for code in (first, second)]
    return list(map(essence, codes[0])) == list(map(essence, codes[1]))


@functools.lru_cache(maxsize=32)
def _functions_by_line(source: str) -> dict[int, list[tuple[Function, str | None]]]:
    try:
        pending: list[tuple[ast.AST, str | None]] = [(ast.parse(source), None)]
    except (SyntaxError, ValueError):
        return {}
    functions: dict[int, list[tuple[Function, str | None]]] = {}
    for node, class_name in pending:
        if isinstance(node, Function):
            line = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
            functions.setdefault(line, []).append((node, class_name))
        inner_name = node.name if isinstance(node, ast.ClassDef) else class_name
        pending += [(child, inner_name) for child in ast.iter_child_nodes(node)]
    return functions


def _compile(node: Function, class_name: str | None, original: types.CodeType) -> types.CodeType:
    """Compiles the function where its free variables, and its class's name, mean what they did."""
    node = copy.copy(node)
    node.args = copy.copy(node.args)
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    statement: Any = ast.Expr(node) if isinstance(node, ast.Lambda) else node
    if isinstance(node, ast.FunctionDef):
        node.name, node.decorator_list = "_tf_function", []
    name = getattr(node, "name", "<lambda>")
    statement = define("_tf_scope", [*original.co_freevars, RUNTIME], [statement])
    if class_name is not None:
        wrapper: Any = ast.parse(f"class {class_name}: pass").body[0]
        wrapper.body, statement = [statement], wrapper
    module = ast.fix_missing_locations(ast.Module([ast.copy_location(statement, node)], []))
    flags = __future__.annotations.compiler_flag & original.co_flags
    compiled = compile(module, original.co_filename, "exec", flags, dont_inherit=True)
    code = next(inner for inner in _inner_codes(compiled) if inner.co_name == name)
    return code.replace(co_name=original.co_name)
