"""The functions of a TensorFlow 2 SavedModel. A file may hold thousands that never run, so each
decodes and compiles itself only when it is used."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tfcore import _context, _core, _protos, errors
from tfcore._locks import cached_property
from tfcore._model_file import reporting_damage
from tfcore._spec import TensorSpec
from tfcore._structure import decode_structure, tensor_specs_of
from tfcore._tensor import EagerTensor, Tensor
from tfcore._tracing.definition import Definition
from tfcore._tracing.matching import Leniency, MismatchError, decode_parameters, match
from tfcore._variable import Variable
from tfcore.saved_model._concrete import ConcreteFunction
from tfcore.saved_model._objects import captured_tensor


@dataclass
class FunctionScope:
    """What the functions of one loaded model share."""

    directory: str
    library: _core.FunctionLibrary
    descriptions: dict[str, bytes]  # SavedConcreteFunction messages, by name
    objects: list[Any] = field(default_factory=list)  # by node id
    resources: _core.ResourceManager = field(default_factory=_core.ResourceManager)
    gradients: dict[str, Any] = field(default_factory=dict)  # custom ones, by name
    _parameters: dict[bytes | None, tuple[inspect.Signature, Any]] = field(default_factory=dict)

    def parameters(self, function_spec: bytes | None) -> tuple[inspect.Signature, Any]:
        """As `decode_parameters`. A function and its traces get the very same defaults."""
        if function_spec not in self._parameters:
            self._parameters.setdefault(function_spec, decode_parameters(function_spec))
        return self._parameters[function_spec]


class Trace(ConcreteFunction):
    """A function of the library, with the variables and other values that it captured."""

    def __init__(
        self,
        scope: FunctionScope,
        name: str,
        function_spec: bytes | None,
        keywords: Sequence[str] = (),
        max_positional: int = 0,
    ) -> None:
        super().__init__(name, keywords, max_positional)
        self._scope = scope
        self._function_name = name
        self._function_spec = function_spec

    @cached_property
    def _description(self) -> tuple[Any, Any, list[Any]]:
        """The arguments, the results and the captured objects."""
        with reporting_damage(self._scope.directory):
            saved = _protos.decode(
                "SavedConcreteFunction", self._scope.descriptions[self._function_name]
            )
            args, kwargs = decode_structure(saved.canonicalized_input_signature) or ((), {})
            captured = [self._scope.objects[node_id] for node_id in saved.bound_inputs]
            return (tuple(args), kwargs), decode_structure(saved.output_signature), captured

    @property
    def name(self) -> bytes:
        return self._function_name.encode()

    @property
    def structured_input_signature(self) -> Any:
        return self._description[0]

    @property
    def structured_outputs(self) -> Any:
        return self._description[1]

    @property
    def inputs(self) -> list[Any]:
        return super().inputs if self._takes_keywords else list(self._input_specs())

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Those that the function reads or changes."""
        return tuple(item for item in self._description[2] if isinstance(item, Variable))

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    def _input_specs(self) -> Sequence[TensorSpec | None]:
        specs = tensor_specs_of(self.structured_input_signature)
        if specs or not self._keywords:
            return specs
        # A function that was cut from a TensorFlow 1 graph may be saved with only its keywords.
        with reporting_damage(self._scope.directory):
            return [
                TensorSpec(None, arg[1]) for arg in self._declaration()[0][: len(self._keywords)]
            ]

    def _declaration(self) -> Any:
        """The function's inputs and outputs, as the library has them."""
        declared = self._scope.library.signature(self._function_name)
        if declared is None:
            raise ValueError(f"it lacks the function {self._function_name}")
        return declared

    @cached_property
    def _definition(self) -> Definition:
        scope = self._scope
        with reporting_damage(scope.directory), _context.eager_mode():
            captures = [captured_tensor(item) for item in self._description[2]]
            if len(self._declaration()[1]) < len(self.outputs):
                raise ValueError(f"the function {self._function_name} has too few results")
        name = self._function_name
        definition = Definition(scope.library, name, captures, self.outputs, scope.resources)
        definition.saved_gradients = scope.gradients
        return definition

    @property
    def captured_inputs(self) -> list[Tensor]:
        return list(self._definition.captures)

    @cached_property
    def _signature(self) -> inspect.Signature:
        return self._scope.parameters(self._function_spec)[0]

    @cached_property
    def _traced_call(self) -> inspect.BoundArguments:
        args, kwargs = self.structured_input_signature
        with reporting_damage(self._scope.directory):
            call = self._signature.bind(*args, **kwargs)
        call.apply_defaults()
        return call

    @cached_property
    def _positional_names(self) -> list[str]:
        parameters = self._signature.parameters.values()
        names = [item.name for item in parameters if item.kind is item.POSITIONAL_OR_KEYWORD]
        return names + [f"argument {i}" for i in range(len(names), len(self._traced_call.args))]

    def _match(self, call: inspect.BoundArguments, leniency: Leniency) -> list[Tensor]:
        """The tensors of a call whose defaults are filled in, or else MismatchError."""
        traced = self._traced_call
        saved_args, saved_kwargs, args, kwargs = traced.args, traced.kwargs, call.args, call.kwargs
        if len(args) != len(saved_args) or kwargs.keys() != saved_kwargs.keys():
            raise MismatchError(
                f"there must be {len(saved_args)} positional arguments "
                f"and the keywords {sorted(saved_kwargs)}"
            )
        tensors = []
        for name, saved, value in zip(self._positional_names, saved_args, args, strict=True):
            tensors += self._match_argument(saved, value, name, leniency)
        for name in sorted(kwargs):
            tensors += self._match_argument(saved_kwargs[name], kwargs[name], name, leniency)
        return tensors

    @cached_property
    def _default_ids(self) -> set[int]:
        return {id(parameter.default) for parameter in self._signature.parameters.values()}

    def _match_argument(self, saved: Any, value: Any, name: str, leniency: Leniency) -> list[Any]:
        tensors = match(saved, value, name, leniency)
        if id(value) not in self._default_ids:
            return tensors
        # A default comes from the model's file, so it is no path that the caller fed.
        return [_core.as_model_data(t) if isinstance(t, EagerTensor) else t for t in tensors]

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        """Takes one value for each tensor, or else the arguments of the Python function."""
        if not self._takes_keywords:
            return self._match(self._complete(args, kwargs), Leniency.CASTS)
        try:
            return super()._bind(args, kwargs)
        except (TypeError, MismatchError):
            with suppress(TypeError, MismatchError, errors.DataLossError):
                tensors = self._match(self._complete(args, kwargs), Leniency.CASTS)
                if len(tensors) == len(self._keywords):
                    return tensors
            raise

    @cached_property
    def _takes_keywords(self) -> bool:
        """False for a trace of a `Function`, whose tensors have no names of their own."""
        return len(self._keywords) == len(self._input_specs())

    def _complete(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> inspect.BoundArguments:
        """Arguments that were Python values when the function was traced may be left out."""
        call = self._signature.bind_partial(*args, **kwargs)
        for name, saved in self._traced_call.arguments.items():
            if not tensor_specs_of(saved):
                call.arguments.setdefault(name, saved)
        call.apply_defaults()
        return call


class Function:
    """A saved `tf.function`. A call runs the first of its traces that the arguments fit."""

    def __init__(
        self, scope: FunctionScope, names: Iterable[str], function_spec: bytes | None
    ) -> None:
        self._scope = scope
        self._names = names
        self._function_spec = function_spec
        self.__name__ = "function"

    @cached_property
    def concrete_functions(self) -> list[Trace]:
        return [Trace(self._scope, name, self._function_spec) for name in self._names]

    @cached_property
    def _declared(self) -> tuple[inspect.Signature, Any]:
        with reporting_damage(self._scope.directory):
            return self._scope.parameters(self._function_spec)

    @property
    def _signature(self) -> inspect.Signature:
        return self._declared[0]

    @property
    def input_signature(self) -> Any:
        return self._declared[1]

    def _concrete_functions(self) -> list[Trace]:
        return self.concrete_functions

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        is_typed = self.input_signature is not None
        leniencies = [Leniency.CASTS] if is_typed else [Leniency.TENSORS, Leniency.LITERALS]
        trace, tensors = self._select(args, kwargs, leniencies)
        return trace._call_flat(tensors)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> Trace:
        """The saved trace that these arguments fit. A `TensorSpec` may stand for a tensor."""
        if self.input_signature is not None and not args and not kwargs:
            args = self.input_signature
        return self._select(args, kwargs, [Leniency.SPECS])[0]

    def _select(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], leniencies: list[Leniency]
    ) -> tuple[Trace, list[Tensor]]:
        parameters = self._signature
        try:
            call = parameters.bind(*args, **kwargs)
        except TypeError as error:
            names = ", ".join(parameters.parameters)
            raise TypeError(f"In a call of {self.__name__}({names}): {error}.") from None
        call.apply_defaults()
        faults: list[str] = []
        for leniency in leniencies:
            faults = []
            for trace in self.concrete_functions:
                try:
                    tensors = trace._match(call, leniency)
                except MismatchError as error:
                    faults.append(str(error))
                else:
                    return trace, tensors
        raise self._refusal(faults, self.input_signature is not None)

    def _refusal(self, faults: list[str], is_typed: bool) -> Exception:
        if not faults:
            return ValueError(
                f"{self.__name__} was never traced, so the model holds no code for it."
            )
        if is_typed:
            return TypeError(f"In a call of {self.__name__}, {faults[0]}.")
        listed = "".join(f"\n  trace {number}: {fault}" for number, fault in enumerate(faults, 1))
        return ValueError(f"The arguments fit none of the saved traces of {self.__name__}:{listed}")

    def __repr__(self) -> str:
        return f"<saved function {self.__name__}>"
