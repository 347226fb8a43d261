"""Ops' schemas, read from the registry on first use."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from tfcore import _core, _dtypes, errors
from tfcore._attrs import Attr, decode_attr
from tfcore._dtypes import DType
from tfcore._locks import cached_property


class ArgSchema:
    """An input or output: one tensor, a number of one dtype, or a list of several dtypes."""

    def __init__(
        self, name: str, dtype: int, type_attr: str, number_attr: str, list_attr: str, is_ref: bool
    ) -> None:
        self.name = name
        self.dtype: DType | None = _dtypes.BY_NUMBER.get(dtype)
        self.type_attr = type_attr
        self.number_attr = number_attr
        self.type_list_attr = list_attr
        self.is_ref = is_ref
        self.is_list = bool(number_attr or list_attr)


class AttrSchema(NamedTuple):
    name: str
    kind: str  # of the value, or of a list's items
    is_list: bool
    default: Attr
    allowed: Attr  # a list, empty if any value will do

    @property
    def is_required(self) -> bool:
        return self.default[0] == "none"


class OpSchema:
    def __init__(self, name: str, description: _core.OpDescription) -> None:
        inputs, outputs, attrs, self.is_stateful = description
        self.name = name
        self.inputs = [ArgSchema(*arg) for arg in inputs]
        self.outputs = [ArgSchema(*arg) for arg in outputs]
        self.attrs = {attr[0]: AttrSchema(*attr) for attr in attrs}
        self.has_refs = any(arg.is_ref for arg in self.inputs + self.outputs)
        #: The attributes that follow from the inputs.
        self.inferred = {
            attr
            for arg in self.inputs
            for attr in (arg.type_attr, arg.number_attr, arg.type_list_attr)
            if attr
        }
        #: For each type attribute, the positions of the inputs that it types.
        self.typed_by: dict[str, list[int]] = {}
        for position, arg in enumerate(self.inputs):
            if arg.type_attr:
                self.typed_by.setdefault(arg.type_attr, []).append(position)

    def default_of(self, attr: str) -> Any:
        return decode_attr(self.attrs[attr].default)

    def length_of(self, arg: ArgSchema, attrs: dict[str, Attr]) -> int:
        """How many tensors the argument stands for."""
        if not arg.is_list:
            return 1
        name = arg.number_attr or arg.type_list_attr
        value = attrs.get(name, self.attrs[name].default)[1]
        return int(value) if arg.number_attr else len(value)

    def group_inputs(self, tensors: Sequence[Any]) -> list[Sequence[Any]] | None:
        """The tensors of each input argument, or None if their number does not settle that."""
        lists = sum(arg.is_list for arg in self.inputs)
        list_length = len(tensors) - (len(self.inputs) - lists)
        if lists > 1 or list_length < 0 or (not lists and list_length):
            return None
        remaining = iter(tensors)
        return [list(islice(remaining, list_length if a.is_list else 1)) for a in self.inputs]

    def check_dtypes(self, arguments: Sequence[Sequence[Any]], attrs: dict[str, Attr]) -> None:
        """Raises TypeError for an input of the wrong dtype, as building a graph does."""
        for arg, tensors in zip(self.inputs, arguments, strict=True):
            if arg.type_list_attr or not tensors:
                continue
            expected = arg.dtype or decode_attr(attrs[arg.type_attr])
            allowed = decode_attr(self.attrs[arg.type_attr].allowed) if arg.type_attr else []
            choices = allowed if allowed and expected not in allowed else [expected]
            for tensor in tensors:
                if tensor.dtype.base_dtype not in choices:
                    raise TypeError(
                        f"Input '{arg.name}' of {self.name} has dtype {tensor.dtype.name}, but "
                        f"must have {' or '.join(dtype.name for dtype in choices)}."
                    )

    def group_outputs(self, tensors: Sequence[Any], attrs: dict[str, Attr]) -> Any:
        """A tensor or a list for each output argument; several of them in a named tuple."""
        if len(self.outputs) == 1:
            return list(tensors) if self.outputs[0].is_list else tensors[0]
        grouped, begin = [], 0
        for arg in self.outputs:
            end = begin + self.length_of(arg, attrs)
            grouped.append(list(tensors[begin:end]) if arg.is_list else tensors[begin])
            begin = end
        return self._result_class(*grouped)

    @cached_property
    def _result_class(self) -> Any:
        name = self.name if self.name.isidentifier() else "Outputs"
        return namedtuple(name, [arg.name for arg in self.outputs], rename=True)


_SCHEMAS: dict[str, OpSchema] = {}


def find_schema(op: str) -> OpSchema | None:
    schema = _SCHEMAS.get(op)
    if schema is None and (description := _core.op_schema(op)) is not None:
        schema = _SCHEMAS[op] = OpSchema(op, description)
    return schema


def get_schema(op: str) -> OpSchema:
    schema = find_schema(op)
    if schema is None:
        raise errors.NotFoundError(None, None, f"tfcore has no op named '{op}'.")
    return schema
