"""Turning a call's arguments into the tensors that a traced or a saved function takes."""

from __future__ import annotations

import enum
import inspect
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from tfcore import _dtypes, _nest, _protos, errors
from tfcore._convert import to_tensor
from tfcore._operand import Operand
from tfcore._shape import are_compatible
from tfcore._spec import TensorSpec
from tfcore._structure import CompositeSpec, decode_structure
from tfcore._tensor import EagerTensor, Tensor
from tfcore._tracing.arguments import Identity
from tfcore._variable import Variable

_NUMPY = (np.ndarray, np.generic)


class Leniency(enum.IntEnum):
    """What may stand for a tensor. Each level includes those before it."""

    TENSORS = 0  # and variables and NumPy values, of the very dtype
    LITERALS = 1  # Python numbers, strings and lists
    CASTS = 2  # NumPy values of other dtypes
    SPECS = 3  # a TensorSpec


class MismatchError(Exception):
    """An argument does not fit. The text is a clause that starts with the argument's name."""


class TensorMismatchError(errors.InvalidArgumentError, TypeError):
    """TensorFlow raises one of these or the other, by the kind of function that was called."""


def _check_cast(array: Any, spec: TensorSpec, where: str) -> None:
    """Floats may be rounded to fit, but no other value may change."""
    kind, dtype = array.dtype.kind, spec.dtype
    if dtype is _dtypes.string or _dtypes.of_numpy(array.dtype) is dtype:
        return
    fits = kind not in "OSU" and (kind != "c" or dtype.is_complex)
    if fits and (dtype.is_integer or dtype.is_bool):
        with np.errstate(invalid="ignore"):
            fits = np.array_equal(array.astype(dtype.as_numpy_dtype), array)
    if not fits:
        raise MismatchError(
            f"{where} must be {dtype.name}, which cannot hold these {array.dtype} values"
        )


def _convert(value: Any, spec: TensorSpec | None, where: str, leniency: Leniency) -> Any:
    dtype = None if spec is None else spec.dtype
    if dtype is _dtypes.resource and isinstance(value, Variable):
        return value.handle
    if leniency is Leniency.SPECS and isinstance(value, TensorSpec):
        return value
    if isinstance(value, _NUMPY):
        if spec is None or leniency < Leniency.CASTS:
            dtype = None
        else:
            _check_cast(value, spec, where)
    elif leniency is Leniency.TENSORS and not isinstance(value, Operand):
        raise MismatchError(f"{where} must be a tensor, not {reprlib.repr(value)}")
    try:
        return to_tensor(value, dtype)
    except (TypeError, ValueError) as error:
        raise MismatchError(f"{where} is not a valid tensor: {str(error).rstrip('.')}") from None


def to_argument(value: Any, spec: TensorSpec | None, where: str, leniency: Leniency) -> Tensor:
    """A tensor that fits the spec, or else MismatchError."""
    tensor = value if type(value) is EagerTensor else _convert(value, spec, where, leniency)
    if spec is None:
        return tensor
    if tensor.dtype.base_dtype is not spec.dtype:
        raise MismatchError(f"{where} must be {spec.dtype.name}, not {tensor.dtype.name}")
    dims = tensor._dims if type(tensor) is EagerTensor else tensor.shape._dims
    if not are_compatible(spec.shape._dims, dims) and spec.dtype is not _dtypes.resource:
        raise MismatchError(f"{where} must have shape {spec.shape}, not {tensor.shape}")
    return tensor


def _is_same_constant(saved: Any, value: Any) -> bool:
    if saved is value or isinstance(saved, Identity):
        return saved is value or saved.get() is value
    if isinstance(saved, (*_NUMPY, Operand)):
        return np.array_equal(np.asarray(saved), value)
    if isinstance(value, (*_NUMPY, Operand)):
        return False
    return bool(saved == value or (saved != saved and value != value))


def match(saved: Any, value: Any, where: str, leniency: Leniency) -> list[Tensor]:
    """The tensors in a value that has the saved structure, or else MismatchError."""
    if isinstance(saved, TensorSpec):
        return [to_argument(value, saved, where, leniency)]
    if isinstance(saved, CompositeSpec):
        try:
            parts = list(zip(saved.split(value), saved.components, strict=True))
        except (AttributeError, TypeError, ValueError):
            wanted = f"{saved.kind.__name__} of {len(saved.components)} tensors"
            raise MismatchError(f"{where} must be a {wanted}") from None
        return [to_argument(part, spec, f"a part of {where}", leniency) for part, spec in parts]
    keys: Any
    if not isinstance(saved, Mapping | list | tuple) and _nest._kind(saved, True) is not None:
        spec = getattr(saved, "_type_spec", None)
        if spec is None and type(value) is not type(saved):
            raise MismatchError(f"{where} must be a {type(saved).__name__}")
        if spec is not None and not spec.is_compatible_with(
            getattr(value, "_type_spec", TensorSpec(()))
        ):
            raise MismatchError(f"{where} must fit {spec!r}")
        return match(_nest.children(saved), _nest.children(value), where, leniency)
    if isinstance(saved, Mapping):
        keys = sorted(saved)
        if not isinstance(value, Mapping) or value.keys() != saved.keys():
            raise MismatchError(f"{where} must be a dict with the keys {keys}")
    elif isinstance(saved, list | tuple):
        keys = range(len(saved))
        if not isinstance(value, list | tuple) or len(value) != len(saved):
            raise MismatchError(f"{where} must be a list or tuple of {len(saved)} items")
    elif _is_same_constant(saved, value):
        return []
    else:
        raise MismatchError(f"{where} must be {saved!r}, not {reprlib.repr(value)}")
    return [t for key in keys for t in match(saved[key], value[key], f"{where}[{key!r}]", leniency)]


def _anything(*args: Any, **kwargs: Any) -> None:
    """Has the signature of a function whose own was not saved."""


def decode_parameters(function_spec: bytes | None) -> tuple[inspect.Signature, Any]:
    """A saved function's Python signature, and its `input_signature` or None."""
    spec = _protos.decode("FunctionSpec", function_spec or b"")
    input_signature = decode_structure(spec.input_signature)
    argspec = decode_structure(spec.fullargspec)
    try:
        return _signature_of(argspec, spec.is_method), input_signature
    except (AttributeError, ValueError):  # none was saved, or its names are not Python's
        return inspect.signature(_anything), input_signature


def _signature_of(argspec: Any, is_method: bool) -> inspect.Signature:
    parameter = inspect.Parameter
    names = list(argspec.args)
    defaults = dict(zip(reversed(names), reversed(argspec.defaults or ()), strict=False))
    defaults |= argspec.kwonlydefaults or {}
    groups = {
        parameter.POSITIONAL_OR_KEYWORD: names[1:] if is_method else names,
        parameter.VAR_POSITIONAL: [argspec.varargs] if argspec.varargs else [],
        parameter.KEYWORD_ONLY: argspec.kwonlyargs or [],
        parameter.VAR_KEYWORD: [argspec.varkw] if argspec.varkw else [],
    }
    return inspect.Signature(
        [
            parameter(name, kind, default=defaults.get(name, parameter.empty))
            for kind, group in groups.items()
            for name in group
        ]
    )
