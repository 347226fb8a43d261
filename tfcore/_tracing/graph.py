"""The graph into which a Python function is traced."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, cast

from tfcore import _context, _dtypes, _trackable, errors
from tfcore._attrs import Attr
from tfcore._dtypes import DType
from tfcore._graph import Graph
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tensor import EagerTensor, Tensor
from tfcore._tracing.definition import TracedDefinition, copy_handle_data, unique_function_name
from tfcore._tracing.locations import Location, user_location

# A larger eager tensor is passed to the function, and not copied into it.
_LARGEST_CONSTANT = 128
_CURRENT: Any = object()


class OutOfScopeError(errors.InaccessibleTensorError, TypeError):
    """TensorFlow raises one or the other, by where the tensor turns up."""


def out_of_scope(tensor: SymbolicTensor) -> OutOfScopeError:
    graph = tensor.graph
    owner = f"'{graph.name}'" if isinstance(graph, FuncGraph) else "another graph"
    place = graph.locations.get(tensor.op.name) if isinstance(graph, FuncGraph) else None
    return OutOfScopeError(
        f"{tensor!r} is out of scope: it was made while tracing {owner}, and has no value outside "
        "it. Pass it out as a return value, or in a tf.Variable or a tf.TensorArray."
        + (f"\nIt was made here:\n{place}" if place else "")
    )


class FuncGraph(Graph):
    """A function's body. A tensor from outside that an op uses becomes a further input."""

    building_function = True

    def __init__(self, name: str, outer: Graph | None = _CURRENT) -> None:
        super().__init__()
        self.name = name
        self.outer_graph = _context.building_graph() if outer is _CURRENT else outer
        self.parameters: list[SymbolicTensor] = []
        self.outputs: list[SymbolicTensor] = []
        self.structured_outputs: Any = None
        self.structured_input_signature: Any = None
        self.locations: dict[str, Location] = {}
        #: Whether it has an op whose sequence `set_seed` starts over.
        self.is_random = False
        #: Whether its ops are fused. None leaves that to its caller, or else to the options.
        self.jit_compile: bool | None = None
        #: Whether it draws from a seed or a generator, so that the order of its calls matters.
        self.is_seeded = False
        #: What the call that caused this trace gave for the parameters, if there was one.
        self.arguments: Sequence[Any] = ()
        self._captures: dict[int, tuple[Tensor, SymbolicTensor]] = {}
        self._constants: dict[int, SymbolicTensor] = {}
        #: Whether the functions given to `cond` and the like get their source converted.
        self.converts_source: bool = getattr(self.outer_graph, "converts_source", False)
        if self.outer_graph is not None:
            self._scopes.device = self.outer_graph._scopes.device

    @property
    def captures(self) -> list[tuple[Tensor, SymbolicTensor]]:
        """Each tensor from outside, with the one that stands for it here."""
        return list(self._captures.values())

    @property
    def external_captures(self) -> list[Tensor]:
        return [external for external, _ in self._captures.values()]

    @property
    def internal_captures(self) -> list[SymbolicTensor]:
        return [internal for _, internal in self._captures.values()]

    @property
    def inputs(self) -> list[SymbolicTensor]:
        return self.parameters + self.internal_captures

    def add_parameter(
        self, dtype: DType, shape: Any, name: str = "arg", like: Tensor | None = None
    ) -> SymbolicTensor:
        """`like` is a resource or a list, whose contents the parameter's are known to match."""
        self.parameters.append(self._placeholder(dtype, shape, name, like))
        return self.parameters[-1]

    def _placeholder(self, dtype: DType, shape: Any, name: str, like: Any) -> SymbolicTensor:
        attrs: dict[str, Attr] = {
            "dtype": ("type", dtype.base_dtype._number),
            "shape": ("shape", TensorShape(shape)._dims),
        }
        with self.name_scope(None), self.control_dependencies(None):
            tensor = self._add_node("Placeholder", (), attrs, name)._output(0)
        if like is not None:
            copy_handle_data(like, tensor)
        return tensor

    def as_default(self) -> AbstractContextManager[FuncGraph]:
        return cast("AbstractContextManager[FuncGraph]", super().as_default())

    def can_see(self, graph: Graph) -> bool:
        """Whether that graph's tensors can be used here."""
        current: Graph | None = self
        while isinstance(current, FuncGraph) and current is not graph:
            current = current.outer_graph
        return current is graph

    def capture(self, tensor: Tensor) -> SymbolicTensor:
        """The input that stands for a tensor from outside."""
        if (known := self._captures.get(id(tensor))) is not None:
            return known[1]
        if (constant := self._constant_for(tensor)) is not None:
            return self._captures.setdefault(id(tensor), (tensor, constant))[1]
        if isinstance(tensor, SymbolicTensor) and not self.can_see(tensor.graph):
            raise out_of_scope(tensor)
        name = "resource" if tensor.dtype is _dtypes.resource else "captured"
        internal = self._placeholder(tensor.dtype, tensor.shape, name, tensor)
        internal._external = tensor
        self._captures[id(tensor)] = tensor, internal
        return internal

    def _adopt(self, tensor: Tensor) -> SymbolicTensor:
        if isinstance(tensor, EagerTensor):
            return self._add_constant(tensor, "Const")
        assert isinstance(tensor, SymbolicTensor)
        source = tensor.graph
        if source is self:
            return tensor
        # Shapes and axes that are known outside stay known. A session could feed a V1 graph's.
        if tensor.dtype.is_integer and source.building_function and self.can_see(source):
            value = source._core.value_of(tensor._id)
            if value is not None and math.prod(value._dims) <= _LARGEST_CONSTANT:
                return self._add_constant(value, "Const")
        return self.capture(tensor)

    def _add_constant(self, value: EagerTensor, name: str) -> SymbolicTensor:
        dtype = value.dtype
        is_large = math.prod(value._dims) > _LARGEST_CONSTANT
        if is_large or not dtype.is_numpy_compatible or id(value) in _trackable.assets:
            return self.capture(value)
        if not (dtype.is_floating or dtype.is_complex):
            return super()._add_constant(value, name)
        if id(value) in self._captures:
            return self.capture(value)
        if (constant := self._constant_for(value)) is None:
            with self.control_dependencies(None):
                constant = self._constants[id(value)] = super()._add_constant(value, name)
            constant._stands_for = weakref.ref(value)
        return constant

    def _constant_for(self, value: Tensor) -> SymbolicTensor | None:
        constant = self._constants.get(id(value))
        return constant if constant is not None and constant._external is value else None

    def capture_live_constants(self) -> None:
        """Makes inputs of the constants whose eager tensors outlived the trace.

        A tape may watch those, so gradients must reach them. The rest were literals.
        """
        for constant in self._constants.values():
            if (external := constant._external) is not None:
                self.capture(external)

    def _add_node(
        self, op: str, inputs: Sequence[Tensor], attrs: dict[str, Attr], name: str | None
    ) -> Operation:
        operation = super()._add_node(op, inputs, attrs, name)
        self.is_random |= "seed2" in attrs
        self.is_seeded |= op == "RngReadAndSkip" or any(
            attrs[key][1] for key in ("seed", "seed2") if key in attrs
        )
        if op != "Const" and (location := user_location()) is not None:
            self.locations[operation.name] = location
        return operation

    def _add_definition(self, definition: Any) -> str:
        if isinstance(definition, TracedDefinition):
            self.is_random |= definition.graph.is_random
            self.is_seeded |= definition.graph.is_seeded
        return super()._add_definition(definition)

    def control_dependencies(
        self, control_inputs: Iterable[Any] | None
    ) -> AbstractContextManager[None]:
        """What happened outside the function has happened before any of it runs."""
        if control_inputs is not None:
            control_inputs = [
                item
                for item in control_inputs
                if isinstance(item, Operation | SymbolicTensor) and item.graph is self
            ]
        return super().control_dependencies(control_inputs)

    def define(
        self,
        outputs: Sequence[Tensor],
        inputs: Sequence[SymbolicTensor] | None = None,
        targets: Sequence[Operation] | None = None,
        name: str | None = None,
    ) -> TracedDefinition:
        """A function that computes the outputs and runs the targets: by default, all effects.

        Without `inputs` it takes the parameters, and is bound to the captures.
        """
        results = [self._adopt(output) for output in outputs]
        bound = self.external_captures if inputs is None else []
        feeds = self.inputs if inputs is None else list(inputs)
        name = unique_function_name(name or self.name)
        effects = self._core.nodes_with_effects() if targets is None else [t._id for t in targets]
        feed_ids, result_ids = [t._id for t in feeds], [t._id for t in results]
        self._core.define_function(name, feed_ids, result_ids, effects, self.jit_compile)
        return TracedDefinition(self, name, feeds, results, bound)

    def evaluate(self, tensor: Tensor) -> Tensor:
        """The value that a tensor has in the call being traced, computed now and without effects
        other than those that it depends on."""
        if not isinstance(tensor, SymbolicTensor) or not isinstance(tensor.graph, FuncGraph):
            return tensor
        graph = tensor.graph
        sources = dict(zip(graph.parameters, graph.arguments, strict=False))
        sources |= {internal: external for external, internal in graph.captures}
        feeds = []
        for operation in map(graph._operation, graph._core.prune([], [tensor._id], [])):
            if operation.type == "Placeholder":
                feeds.append(operation._output(0))
        values = [self.evaluate(sources.get(feed)) for feed in feeds]  # type: ignore[arg-type]
        if not all(isinstance(value, EagerTensor) for value in values):
            raise ValueError(
                "A variable's initial value depends on a tensor that has no value yet. Make the "
                "variable outside the function, or from values that do not depend on its inputs."
            )
        result: Tensor = graph.define([tensor], feeds, [], "initial_value").run(values)[0]
        return result

    def __repr__(self) -> str:
        return f"FuncGraph(name={self.name}, id={id(self)})"
