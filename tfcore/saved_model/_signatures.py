"""Choosing the signatures of a model that is being saved, and giving them their flat form."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore._tracing.concrete import ConcreteFunction
from tfcore._tracing.function import Function, Method
from tfcore.saved_model import _concrete, _functions
from tfcore.saved_model._constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY
from tfcore.saved_model._objects import SignatureMap

FUNCTIONS = (Function, Method, _functions.Function)
CONCRETE_FUNCTIONS = (ConcreteFunction, _concrete.ConcreteFunction)


class Signature:
    """A function from tensors by name to tensors by name."""

    def __init__(self, key: str, concrete: Any) -> None:
        specs = concrete._flat_specs()

        def signature_wrapper(**inputs: Tensor) -> dict[str, Tensor]:
            return _named_outputs(key, concrete._call_flat([inputs[name] for name in specs]))

        self.keywords = sorted(specs)
        named = {name: TensorSpec.from_spec(spec, name) for name, spec in specs.items()}
        self.concrete = Function(signature_wrapper, autograph=False).get_concrete_function(**named)


def _named_outputs(key: str, outputs: Any) -> dict[str, Tensor]:
    if hasattr(outputs, "_asdict"):
        outputs = outputs._asdict()
    if not isinstance(outputs, Mapping):
        items = outputs if isinstance(outputs, list | tuple) else [outputs]
        outputs = {f"output_{i}": item for i, item in enumerate(items)}
    for name, value in outputs.items():
        if not isinstance(name, str) or not isinstance(value, Tensor):
            raise ValueError(
                f"The signature '{key}' must return a tensor, a list of tensors or a dict from "
                f"strings to tensors, but its output {name!r} is {value!r}."
            )
    return dict(outputs)


def _concrete_form(function: Any) -> Any:
    """None unless there is just one trace that it could mean."""
    if isinstance(function, CONCRETE_FUNCTIONS):
        return function
    if isinstance(function, FUNCTIONS) and function.input_signature is not None:
        return function.get_concrete_function()
    return None


def _default(children: dict[str, Any]) -> dict[str, Signature]:
    """What a loaded model had; or else the root's function, if it has just one that will do."""
    if children.get("signatures"):
        return choose_signatures(children["signatures"], {})
    functions = [f for f in children.values() if isinstance(f, FUNCTIONS + CONCRETE_FUNCTIONS)]
    concrete = _concrete_form(functions[0]) if len(functions) == 1 else None
    key = DEFAULT_SERVING_SIGNATURE_DEF_KEY
    try:
        return {} if concrete is None else {key: Signature(key, concrete)}
    except ValueError:
        return {}


def choose_signatures(given: Any, children: dict[str, Any]) -> dict[str, Signature]:
    """`children` are the root's."""
    if not isinstance(children.get("signatures", SignatureMap({})), SignatureMap):
        raise ValueError(
            "The attribute `signatures` of a saved object is reserved for the model's signatures. "
            "Rename it, and pass them to tf.saved_model.save as signatures=."
        )
    if given is None:
        return _default(children)
    signatures = {}
    for key, function in (
        given if isinstance(given, Mapping) else {DEFAULT_SERVING_SIGNATURE_DEF_KEY: given}
    ).items():
        if (concrete := _concrete_form(function)) is None:
            raise ValueError(
                f"The signature '{key}' must be a tf.function with an input_signature, or a "
                f"concrete function, not {function!r}."
            )
        signatures[key] = Signature(key, concrete)
    return signatures
