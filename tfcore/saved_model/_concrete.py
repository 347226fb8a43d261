"""Functions with one fixed set of input tensors: signatures, and pruned graphs."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from tfcore._locks import cached_property
from tfcore._spec import TensorSpec
from tfcore._structure import fill_structure, map_structure, tensor_specs_of
from tfcore._tensor import Tensor
from tfcore._tracing.definition import Definition
from tfcore._tracing.matching import Leniency, MismatchError, TensorMismatchError, to_argument


class ConcreteFunction(ABC):
    """A computation of a loaded model. Call it with a tensor, a NumPy array or a Python value for
    each input, by name. It is compiled on the first call."""

    def __init__(self, name: str, keywords: Sequence[str], max_positional: int) -> None:
        self._name = name
        self._keywords = tuple(keywords)
        self._max_positional = max_positional

    @property
    @abstractmethod
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The positional and the keyword arguments, with a `TensorSpec` for each tensor."""

    @property
    @abstractmethod
    def structured_outputs(self) -> Any:
        """What a call returns, with a `TensorSpec` for each tensor."""

    @abstractmethod
    def _input_specs(self) -> Sequence[TensorSpec | None]:
        """One for each keyword."""

    @property
    @abstractmethod
    def _definition(self) -> Definition:
        """The computation as a function of a library."""

    @property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(lambda *args, **kwargs: None)

    @property
    def name(self) -> bytes:
        return self._name.encode()

    @property
    def inputs(self) -> list[Any]:
        """The inputs in order, each with a `name`, a `shape` and a `dtype`."""
        return [
            spec and TensorSpec.from_spec(spec, f"{key}:0") for key, spec in self._specs.items()
        ]

    @property
    def outputs(self) -> list[Any]:
        return tensor_specs_of(self.structured_outputs)

    @property
    def output_shapes(self) -> Any:
        return map_structure(lambda spec: getattr(spec, "shape", None), self.structured_outputs)

    @property
    def output_dtypes(self) -> Any:
        return map_structure(lambda spec: getattr(spec, "dtype", None), self.structured_outputs)

    @cached_property
    def _specs(self) -> dict[str, TensorSpec | None]:
        return dict(zip(self._keywords, self._input_specs(), strict=False))

    def _flat_specs(self) -> dict[str, Any]:
        """A name for each input tensor, whether or not a call can use it."""
        specs = self._input_specs()
        if len(specs) == len(self._keywords):
            return self._specs
        names = [(spec and spec.name) or f"args_{i}" for i, spec in enumerate(specs)]
        names = [f"{name}_{i}" if name in names[:i] else name for i, name in enumerate(names)]
        return dict(zip(names, specs, strict=True))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._call_flat(self._bind(args, kwargs))
        except MismatchError as error:
            raise TensorMismatchError(None, None, f"In a call of {self._name}, {error}.") from None

    def _compute(self, tensors: list[Tensor]) -> list[Any]:
        return self._definition.call(tensors)

    def _call_flat(self, tensors: list[Tensor]) -> Any:
        results = self._compute(tensors)
        if self._output_keys:
            return dict(zip(self._output_keys, results, strict=False))
        return fill_structure(self.structured_outputs, iter(results))

    @cached_property
    def _output_keys(self) -> list[str]:
        """A shortcut for the usual result, a dict of tensors. Empty for any other."""
        outputs = self.structured_outputs
        is_flat = isinstance(outputs, dict) and all(
            isinstance(spec, TensorSpec) for spec in outputs.values()
        )
        return sorted(outputs) if is_flat else []

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        specs = self._specs
        values = dict(zip(specs, args[: self._max_positional], strict=False)) | kwargs
        if values.keys() != specs.keys() or len(values) != len(args) + len(kwargs):
            raise TypeError(self._describe_wrong_names(len(args), kwargs))
        return [to_argument(values[key], spec, key, Leniency.CASTS) for key, spec in specs.items()]

    def _describe_wrong_names(self, num_args: int, kwargs: dict[str, Any]) -> str:
        positional, rest = self._keywords[:num_args], self._keywords[num_args:]
        faults = {
            "got an unexpected input": [key for key in kwargs if key not in self._keywords],
            "got two values for": [key for key in kwargs if key in positional],
            "is missing": [key for key in rest if key not in kwargs],
        }
        clauses = [
            f"{fault} {', '.join(map(repr, keys))}" for fault, keys in faults.items() if keys
        ]
        if num_args > self._max_positional:
            clauses = [f"takes {self._max_positional} of its inputs by position, not {num_args}"]
        return f"{self._name} {' and '.join(clauses)}. Its inputs are: {self._describe_inputs()}."

    def _describe_inputs(self) -> str:
        described = (f"{k}: {s.dtype.name} {s.shape}" if s else k for k, s in self._specs.items())
        return ", ".join(described) or "none"

    def __repr__(self) -> str:
        return f"<ConcreteFunction {self._name}({self._describe_inputs()})>"
