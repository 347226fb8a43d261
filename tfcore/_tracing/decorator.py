"""`tf.function` itself, and its options."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, overload

from tfcore._tracing.function import Function, checked_signature

_EXPERIMENTAL = {
    "experimental_attributes",
    "experimental_autograph_options",
    "experimental_compile",
    "experimental_follow_type_hints",
    "experimental_implements",
    "experimental_relax_shapes",
}


@overload
def function(
    func: Callable[..., Any],
    input_signature: Sequence[Any] | None = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    **experimental: Any,
) -> Function: ...
@overload
def function(
    func: None = None,
    input_signature: Sequence[Any] | None = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    **experimental: Any,
) -> Callable[[Callable[..., Any]], Function]: ...
def function(
    func: Callable[..., Any] | None = None,
    input_signature: Sequence[Any] | None = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    **experimental: Any,
) -> Any:
    """Makes a Python function run as a graph. Use it as a decorator, with arguments or without.

    `input_signature` fixes the type of each argument, so that one trace serves every call.
    `autograph` converts Python's `if`, `while` and `for` over tensors. With `reduce_retracing`, a
    new trace leaves open the dimensions in which calls have differed.
    """
    for name in experimental.keys() - _EXPERIMENTAL:
        raise TypeError(f"function() got an unexpected keyword argument '{name}'")
    reduce_retracing = reduce_retracing or bool(experimental.get("experimental_relax_shapes"))
    jit_compile = experimental.get("experimental_compile", jit_compile)
    signature = checked_signature(input_signature)

    def decorate(python_function: Callable[..., Any]) -> Function:
        return Function(python_function, signature, autograph, jit_compile, reduce_retracing)

    return decorate if func is None else decorate(func)
