"""One trace of a `tf.function`."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any

from tfcore import _distribution, _nest, _recording
from tfcore._locks import cached_property
from tfcore._operation import SymbolicTensor
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore._tracing.arguments import Identity, describe, is_tensor_like
from tfcore._tracing.definition import TracedDefinition
from tfcore._tracing.graph import FuncGraph
from tfcore._tracing.matching import (
    Leniency,
    MismatchError,
    TensorMismatchError,
    match,
    to_argument,
)
from tfcore._tracing.trace import flatten, pack
from tfcore._variable import Variable


def spec_of(tensor: Any) -> TensorSpec | None:
    return None if tensor is None else TensorSpec(tensor.shape, tensor.dtype)


def _packer(structure: Any) -> Callable[[list[Any]], Any]:
    """A function that nests a call's results. The usual structures have shortcuts."""
    leaves, cls = flatten(structure), type(structure)
    if isinstance(structure, Tensor):
        return operator.itemgetter(0)
    if structure is None:
        return lambda results: None
    if cls in (list, tuple) and all(isinstance(item, Tensor) for item in structure):
        return tuple if cls is tuple else list
    if cls is dict and all(isinstance(item, Tensor) for item in structure.values()):
        positions = [(key, sorted(structure).index(key)) for key in structure]
        return lambda results: {key: results[position] for key, position in positions}

    def pack_any(results: list[Any]) -> Any:
        remaining = iter(results)
        return pack(structure, [None if leaf is None else next(remaining) for leaf in leaves])

    return pack_any


class ConcreteFunction:
    """A graph for one choice of argument types. Python values among the arguments are fixed in it,
    and may be left out of a call."""

    def __init__(self, definition: TracedDefinition, traced: inspect.BoundArguments) -> None:
        self._definition = definition
        self._traced = traced  # with a TensorSpec for each tensor
        self._place = _distribution.thread.context
        self._dims = tuple(parameter.shape._dims for parameter in definition.graph.parameters)
        self._leaves = flatten(definition.structured_outputs)
        self._pack = _packer(definition.structured_outputs)
        self._foreign_graphs = {
            tensor.graph for tensor in definition.captures if isinstance(tensor, SymbolicTensor)
        }

    @property
    def graph(self) -> FuncGraph:
        return self._definition.graph

    @property
    def name(self) -> bytes:
        return self._definition.name.encode()

    @property
    def inputs(self) -> list[SymbolicTensor]:
        """The graph's tensors for the arguments, and then for what it captured."""
        return list(self._definition.inputs)

    @property
    def outputs(self) -> list[SymbolicTensor]:
        return list(self._definition.outputs)

    @property
    def captured_inputs(self) -> list[Tensor]:
        return list(self._definition.captures)

    @property
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The positional and the keyword arguments, with a `TensorSpec` for each tensor."""
        return self._traced.args, self._traced.kwargs

    @property
    def structured_outputs(self) -> Any:
        return self._definition.structured_outputs

    @property
    def output_shapes(self) -> Any:
        return _nest.map_structure(lambda t: getattr(t, "shape", None), self.structured_outputs)

    @property
    def output_dtypes(self) -> Any:
        return _nest.map_structure(lambda t: getattr(t, "dtype", None), self.structured_outputs)

    @property
    def function_def(self) -> Any:
        return self._definition.to_proto()

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Those that the function reads or changes."""
        found = map(_recording.variable_of, self._definition.captures)
        return tuple(variable for variable in found if variable is not None)

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._call_flat(self._bind(args, kwargs))
        except MismatchError as error:
            message = f"In a call of {self.graph.name}, {error}."
            raise TensorMismatchError(None, None, message) from None

    def _call_flat(self, tensors: Sequence[Tensor]) -> Any:
        return self._pack(self._definition.call(tensors))

    def _native_entry(self) -> tuple[Any, ...]:
        """What `_core.call_known` needs to run this."""
        compiled = self._definition.callable
        returns_one = isinstance(self.structured_outputs, Tensor)
        return compiled.capsule(), None if returns_one else self._pack, compiled

    @cached_property
    def _specs(self) -> dict[str, TensorSpec]:
        """By the keyword that each tensor has in a flat call."""
        specs: list[TensorSpec] = []
        describe(self.structured_input_signature, specs)
        parameters = self.graph.parameters
        return {tensor.op.name: spec for tensor, spec in zip(parameters, specs, strict=True)}

    def _flat_specs(self) -> dict[str, TensorSpec]:
        return self._specs

    @property
    def _signature(self) -> inspect.Signature:
        return self._traced.signature

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        """Takes the arguments of the Python function, or else one value for each tensor."""
        try:
            return self._bind_structured(args, kwargs)
        except (TypeError, MismatchError):
            values = dict(zip(self._specs, args, strict=False)) | kwargs
            is_flat = values.keys() == self._specs.keys() and len(values) == len(args) + len(kwargs)
            if not is_flat or not all(map(is_tensor_like, values.values())):
                raise
        return [to_argument(values[k], spec, k, Leniency.CASTS) for k, spec in self._specs.items()]

    def _bind_structured(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        signature, traced = self._traced.signature, self._traced.arguments
        given = signature.bind_partial(*args, **kwargs).arguments
        for name, saved in traced.items():
            if name not in given:
                default = signature.parameters[name].default
                has_tensors = any(isinstance(leaf, TensorSpec) for leaf in flatten(saved))
                if has_tensors and default is inspect.Parameter.empty:
                    raise TypeError(f"{self.graph.name} is missing the argument '{name}'.")
                given[name] = default if has_tensors else saved
        call = inspect.BoundArguments(signature, given)
        saved_args, saved_kwargs = self.structured_input_signature
        if len(call.args) != len(saved_args) or call.kwargs.keys() != saved_kwargs.keys():
            raise MismatchError(
                f"there must be {len(saved_args)} positional arguments "
                f"and the keywords {sorted(saved_kwargs)}"
            )
        values = named_arguments(call)
        return [
            tensor
            for name, saved in named_arguments(self._traced).items()
            for tensor in match(saved, values[name], name, Leniency.CASTS)
        ]

    def _output_type(self) -> str:
        return type_text(pack(self.structured_outputs, [spec_of(leaf) for leaf in self._leaves]))

    def _parameter_types(self) -> list[tuple[str, str, str]]:
        """The name, kind and type of each argument."""
        signature = self._traced.signature.parameters
        has_varargs = any(item.kind is item.VAR_POSITIONAL for item in signature.values())
        types = []
        for position, (name, value) in enumerate(named_arguments(self._traced).items()):
            if position >= len(self._traced.args):
                kind = "KEYWORD_ONLY"
            else:
                kind = "POSITIONAL_ONLY" if has_varargs else signature[name].kind.name
            types.append((name, kind, type_text(value)))
        return types

    def pretty_printed_signature(self, verbose: bool = True) -> str:
        """The types of the arguments and of the result, and with `verbose` of the captures."""
        parameters = self._parameter_types()
        if not verbose:
            listed = ", ".join(f"{name}: {text}" for name, _, text in parameters)
            return f"({listed}) -> {self._output_type()}"
        captures = [f"  {id(tensor)}: {spec_of(tensor)}" for tensor in self._definition.captures]
        return "\n".join(
            [
                "Input Parameters:",
                *(f"  {name} ({kind}): {text}" for name, kind, text in parameters),
                "Output Type:",
                f"  {self._output_type()}",
                "Captures:",
                *(captures or ["  None"]),
            ]
        )

    def __str__(self) -> str:
        return f"ConcreteFunction {self.pretty_printed_signature()}"

    def __repr__(self) -> str:
        return f"<ConcreteFunction {self.pretty_printed_signature(False)} at 0x{id(self):X}>"


def named_arguments(call: inspect.BoundArguments) -> dict[str, Any]:
    """Each argument by name, in the order in which their tensors are passed."""
    names: list[str] = []
    for parameter in call.signature.parameters.values():
        if parameter.kind is parameter.VAR_POSITIONAL:
            names += [f"{parameter.name}_{i}" for i in range(len(call.args) - len(names))]
        elif parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            names.append(parameter.name)
    return dict(zip(names, call.args, strict=False)) | dict(sorted(call.kwargs.items()))


def type_text(value: Any) -> str:
    if isinstance(value, TensorSpec):
        return repr(TensorSpec(value.shape, value.dtype))
    if isinstance(value, dict):
        return f"Dict[{', '.join(f'[{key!r}, {type_text(item)}]' for key, item in value.items())}]"
    if isinstance(value, list | tuple):
        kind = "List" if isinstance(value, list) else "Tuple"
        return f"{kind}[{', '.join(map(type_text, value))}]"
    return repr(value) if isinstance(value, Identity) else f"Literal[{value!r}]"
