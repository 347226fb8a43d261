"""Which rule an op has: one of the runtime's, or one that Python code has registered."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from tfcore import _core, _plugins

_Rule = TypeVar("_Rule", bound=Callable[..., Any])


class Rule(NamedTuple):
    #: "python", or a kind of `_core.describe_gradient`.
    kind: str
    reason: str = ""


#: `rule(op, *output_gradients)` by op name, or None for an op that passes no gradient.
python_rules: dict[str, Callable[..., Any] | None] = _core.python_rules
_builtin_rule = cache(lambda op: Rule(*_core.describe_gradient(op)))


def rule_of(op: str) -> Rule:
    if op in python_rules:
        return Rule("none" if python_rules[op] is None else "python")
    rule: Rule = _builtin_rule(op)
    return rule


def _register(op_type: str, rule: Callable[..., Any] | None) -> None:
    if op_type in python_rules or _core.describe_gradient(op_type)[0] in ("rule", "functions"):
        raise KeyError(f"Registering two gradients with name '{op_type}'.")
    python_rules[op_type] = rule
    _plugins.note_registration("gradient", op_type, rule, lambda: python_rules.pop(op_type))


def _check_name(op_type: Any) -> str:
    if not isinstance(op_type, str):
        raise TypeError(f"op_type must be a string, not {type(op_type).__name__}.")
    return op_type


class RegisterGradient:
    """A decorator that makes a function the gradient of an op, such as a plugin's.

    The function takes the op, which has `inputs`, `outputs` and `get_attr`, and then a gradient for
    each output. It returns a gradient or None for each input.
    """

    def __init__(self, op_type: str) -> None:
        self._op_type = _check_name(op_type)

    def __call__(self, f: _Rule) -> _Rule:
        _register(self._op_type, f)
        return f


def no_gradient(op_type: str) -> None:
    """Declares that no gradient flows through an op. Without that, asking for one is an error."""
    _register(_check_name(op_type), None)
