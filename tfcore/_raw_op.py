"""A Python function for any op of the registry."""

from __future__ import annotations

import keyword
from typing import Any

from tfcore._apply import apply_schema
from tfcore._schema import OpSchema, get_schema

_REDUCTIONS = ("All", "Any", "EuclideanNorm", "Max", "Mean", "Min", "Prod", "Sum")
# Where TensorFlow's Python functions do not use the schema's names.
_RENAMED: dict[str, dict[str, str]] = {
    **{op: {"reduction_indices": "axis"} for op in _REDUCTIONS},
    "ExpandDims": {"dim": "axis"},
    "Select": {"t": "x", "e": "y"},
    "Split": {"split_dim": "axis"},
    "SplitV": {"split_dim": "axis"},
    "Squeeze": {"squeeze_dims": "axis"},
    "Where": {"input": "condition"},
}


def parameter_name(op: str, schema_name: str) -> str:
    """The keyword that an op's function has for an input or attribute."""
    name = _RENAMED.get(op, {}).get(schema_name, schema_name)
    return name + "_" if keyword.iskeyword(name) else name


class RawOp:
    """Applies one op. Inputs and attributes are passed by keyword."""

    def __init__(self, schema: OpSchema) -> None:
        self.__name__ = schema.name
        self._schema = schema
        self._inputs = [parameter_name(schema.name, arg.name) for arg in schema.inputs]
        attrs = [attr for attr in schema.attrs.values() if attr.name not in schema.inferred]
        attrs.sort(key=lambda attr: not attr.is_required)
        self._attrs = {parameter_name(schema.name, attr.name): attr for attr in attrs}
        required_attrs = [key for key, attr in self._attrs.items() if attr.is_required]
        self._required = {*self._inputs, *required_attrs}
        self._known = {*self._inputs, *self._attrs}

    def __call__(self, /, *positional: Any, name: str | None = None, **arguments: Any) -> Any:
        if positional or not self._required <= arguments.keys() <= self._known:
            raise TypeError(self._describe_misuse(bool(positional), set(arguments)))
        inputs = [arguments.pop(key) for key in self._inputs]
        attrs = {self._attrs[key].name: value for key, value in arguments.items()}
        return apply_schema(self._schema, inputs, attrs, name)

    def _describe_misuse(self, has_positional: bool, given: set[str]) -> str:
        if has_positional:
            fault = "takes keyword arguments only"
        elif given - self._known:
            fault = f"has no argument {', '.join(sorted(given - self._known))}"
        else:
            fault = f"needs a value for {', '.join(sorted(self._required - given))}"
        return f"{self.__name__} {fault}. Its signature is {self.__signature__}."

    @property
    def __signature__(self) -> Any:
        from inspect import Parameter, Signature

        defaults: dict[str, Any] = dict.fromkeys(self._inputs, Parameter.empty)
        for key, attr in self._attrs.items():
            value = Parameter.empty if attr.is_required else self._schema.default_of(attr.name)
            defaults[key] = value.decode() if isinstance(value, bytes) else value
        defaults["name"] = None
        return Signature(
            [Parameter(key, Parameter.KEYWORD_ONLY, default=v) for key, v in defaults.items()]
        )

    def __repr__(self) -> str:
        return f"<tfcore.raw_ops.{self.__name__}{self.__signature__}>"


def raw_op(op: str) -> RawOp:
    """The function for any registered op, the internal ones that `raw_ops` hides included."""
    return RawOp(get_schema(op))
