"""Writing the messages that describe a function's arguments and results."""

from __future__ import annotations

import collections
import inspect
from collections.abc import Mapping
from typing import Any

from tfcore._dtypes import DType
from tfcore._shape import TensorShape
from tfcore._spec import TensorSpec
from tfcore._structure import CompositeSpec
from tfcore._tensor import Tensor

_ArgSpec = collections.namedtuple(  # type: ignore[name-match]
    "FullArgSpec", "args varargs varkw defaults kwonlyargs kwonlydefaults annotations"
)
_SCALARS = {bool: "bool_value", int: "int64_value", float: "float64_value", str: "string_value"}


class NotEncodableError(ValueError):
    """A value has no form in a SavedModel."""


def encode_structure(value: Any, message: Any) -> None:
    """Fills in a StructuredValue. A tensor stands for its spec."""
    if value is None:
        message.none_value.SetInParent()
    elif (
        field := next((f for t, f in _SCALARS.items() if isinstance(value, t)), None)
    ) is not None:
        try:
            setattr(message, field, value)
        except ValueError as error:
            raise NotEncodableError(str(error)) from None
    elif isinstance(value, TensorSpec | Tensor):
        spec = message.tensor_spec_value
        spec.name = (value.name if isinstance(value, TensorSpec) else None) or ""
        spec.shape.CopyFrom(value.shape.as_proto())
        spec.dtype = value.dtype.as_datatype_enum
    elif isinstance(value, CompositeSpec) and value.saved is not None:
        kind, state, class_name = value.saved
        spec = message.type_spec_value
        spec.type_spec_class, spec.type_spec_class_name = kind, class_name
        spec.num_flat_components = len(value.components)
        encode_structure(state, spec.type_state)
    elif isinstance(value, TensorShape):
        message.tensor_shape_value.CopyFrom(value.as_proto())
    elif isinstance(value, DType):
        message.tensor_dtype_value = value.as_datatype_enum
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        message.named_tuple_value.name = type(value).__name__
        for key, item in zip(value._fields, value, strict=True):
            encode_structure(item, message.named_tuple_value.values.add(key=key).value)
    elif isinstance(value, list | tuple):
        sequence = message.list_value if isinstance(value, list) else message.tuple_value
        sequence.SetInParent()
        for item in value:
            encode_structure(item, sequence.values.add())
    elif isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        message.dict_value.SetInParent()
        for key, item in value.items():
            encode_structure(item, message.dict_value.fields[key])
    else:
        raise NotEncodableError(f"a {type(value).__name__} cannot be saved")


def can_encode(value: Any) -> bool:
    from tfcore._protos import message_class

    try:
        encode_structure(value, message_class("StructuredValue")())
    except NotEncodableError:
        return False
    return True


def encode_parameters(signature: inspect.Signature, input_signature: Any, message: Any) -> None:
    """Fills in a FunctionSpec. A default that cannot be saved becomes None."""

    def named(*kinds: Any) -> list[inspect.Parameter]:
        return [item for item in signature.parameters.values() if item.kind in kinds]

    def defaults(parameters: list[inspect.Parameter]) -> dict[str, Any]:
        given = {item.name: item.default for item in parameters if item.default is not item.empty}
        return {
            name: value if can_encode(value) and not isinstance(value, Tensor) else None
            for name, value in given.items()
        }

    kind = inspect.Parameter
    positional = named(kind.POSITIONAL_ONLY, kind.POSITIONAL_OR_KEYWORD)
    keyword_only = named(kind.KEYWORD_ONLY)
    spec = _ArgSpec(
        [item.name for item in positional],
        next((item.name for item in named(kind.VAR_POSITIONAL)), None),
        next((item.name for item in named(kind.VAR_KEYWORD)), None),
        tuple(defaults(positional).values()) or None,
        [item.name for item in keyword_only],
        defaults(keyword_only) or None,
        {},
    )
    encode_structure(spec, message.fullargspec)
    encode_structure(input_signature, message.input_signature)


def encode_keywords(names: list[str], message: Any) -> None:
    """Fills in the FunctionSpec of a signature, whose names need not be Python's."""
    encode_structure(_ArgSpec([], None, None, None, names, None, {}), message.fullargspec)
    encode_structure(None, message.input_signature)
