"""Python functions for a plugin's ops, named as TensorFlow names them."""

from __future__ import annotations

import inspect
import keyword
import os
import re
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from tfcore._raw_op import RawOp, raw_op


def function_name(op: str) -> str:
    """Here "ZeroOut" becomes "zero_out", "Conv2DFast" "conv2d_fast", and "My>Op" "my_op"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^>])(?=[A-Z][a-z])|>", "_", op).lower()
    return f"{name}_" if keyword.iskeyword(name) else name


def _function_for(op: str, apply: RawOp) -> Callable[..., Any]:
    parameters = apply.__signature__.parameters.values()
    signature = inspect.Signature([p.replace(kind=p.POSITIONAL_OR_KEYWORD) for p in parameters])
    names = list(signature.parameters)
    optional = {p.name for p in parameters if p.default is not p.empty}

    def function(*positional: Any, **arguments: Any) -> Any:
        given = dict(zip(names, positional, strict=False), **arguments)
        if len(given) != len(positional) + len(arguments):
            signature.bind(*positional, **arguments)  # It raises, and says what is wrong.
        return apply(**{k: v for k, v in given.items() if v is not None or k not in optional})

    function.__name__ = function.__qualname__ = function_name(op)
    function.__doc__ = f"Applies the op {op}."
    vars(function)["__signature__"] = signature
    return function


def module_for(path: str, ops: Iterable[str]) -> ModuleType:
    module = ModuleType(os.path.basename(path).partition(".")[0], f"The ops of {path}.")
    for op in ops:
        if not op.startswith("_"):
            apply = raw_op(op)
            setattr(module, op.replace(">", ""), apply)
            setattr(module, function_name(op), _function_for(op, apply))
    return module
