"""Loads a TensorFlow 1 SavedModel into a session of its own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfcore import _context, _core, _dtypes, _recording
from tfcore._dtypes import DType
from tfcore._graph import Graph, GraphKeys
from tfcore._locks import cached_property
from tfcore._meta_graph import add_collections
from tfcore._model_file import StoredModel, components_of, flatten_infos
from tfcore._operation import Operation, SymbolicTensor
from tfcore._spec import TensorSpec
from tfcore._structure import (
    CompositeSpec,
    SparseTensor,
    decode_type_spec,
    leaves_of,
    map_structure,
)
from tfcore._tracing.definition import Definition, unique_function_name
from tfcore._variable import Variable
from tfcore.saved_model._concrete import ConcreteFunction
from tfcore.saved_model._objects import Asset, LoadedObject, SignatureMap


def _spec_of(tensor: SymbolicTensor, name: str) -> TensorSpec:
    return TensorSpec(tensor.shape, tensor.dtype.base_dtype, name)


def _has_value(fetch: Any) -> bool:
    """An operation, and an assignment that gives its variable's handle, only run."""
    if not isinstance(fetch, SymbolicTensor):
        return False
    # Unlike `fetch.dtype`, this does not fail for an op that tfcore lacks.
    number = fetch.graph._core.output_types(fetch.op._id)[fetch.value_index]
    return number != _dtypes.resource.as_datatype_enum


class GraphFunction(ConcreteFunction):
    """Runs the session from some tensors to a nest of others."""

    def __init__(
        self,
        name: str,
        model: GraphModel,
        feeds: Mapping[str, SymbolicTensor],
        fetches: Any,
        max_positional: int,
    ) -> None:
        super().__init__(name, list(feeds), max_positional)
        self._model = model
        self._session = model._session
        self._feeds = list(feeds.values())
        self._fetches = fetches
        # Two keys may name one tensor. The last of them feeds it.
        self._position_of_feed = {feed._id: position for position, feed in enumerate(self._feeds)}

    @property
    def structured_input_signature(self) -> Any:
        return (), dict(self._specs)

    @cached_property
    def structured_outputs(self) -> Any:
        return map_structure(
            lambda f: _spec_of(f, f.name) if _has_value(f) else None, self._fetches
        )

    @property
    def inputs(self) -> list[Any]:
        return list(self._feeds)

    @property
    def outputs(self) -> list[Any]:
        return list(filter(_has_value, leaves_of(self._fetches)))

    def _input_specs(self) -> list[TensorSpec]:
        return list(map(_spec_of, self._feeds, self._keywords))

    @cached_property
    def _subgraph(self) -> tuple[list[_core.OutputId], list[_core.OutputId], list[int]]:
        effects = [fetch for fetch in leaves_of(self._fetches) if not _has_value(fetch)]
        return (
            list(self._position_of_feed),
            [output._id for output in self.outputs],
            [(item if isinstance(item, Operation) else item.op)._id for item in effects],
        )

    @cached_property
    def _callable(self) -> _core.Callable:
        return self._session.make_callable(*self._subgraph)

    @cached_property
    def _definition(self) -> Definition:
        """For use in other graphs and under tapes. It takes the session's resources as captures,
        and the values of reference variables as further arguments."""
        graph = self._model.graph
        feeds, fetches, targets = self._subgraph
        state = [graph._operation(node) for node in graph._core.prune(feeds, fetches, targets)]
        references = [op for op in state if op.type in ("Variable", "VariableV2")]
        handles = [op for op in state if _makes_resource(op)]
        self._references = [self._model._variable_at(op) for op in references]
        name = unique_function_name(self._name)
        inputs = [*feeds, *((op._id, 0) for op in references + handles)]
        graph._core.define_function(name, inputs, fetches, targets, None)
        captures = [
            self._model._variable_at(op).handle
            if op.type == "VarHandleOp"
            else self._session.make_callable([], [(op._id, 0)], []).run([])[0]
            for op in handles
        ]
        library, resources = graph._core.library(), self._session.resources()
        return Definition(library, name, captures, self.outputs, resources)

    def _compute(self, tensors: list[Any]) -> list[Any]:
        fed = [tensors[position] for position in self._position_of_feed.values()]
        if _context.executing_eagerly() and not _recording.state.recorders:
            return self._callable.run(fed)
        definition = self._definition
        return definition.call([*fed, *(variable.read_value() for variable in self._references)])


def _makes_resource(op: Operation) -> bool:
    numbers = op.graph._core.output_types(op._id)
    is_source = not op.inputs and op.type != "Placeholder"
    return is_source and numbers == [_dtypes.resource.as_datatype_enum]


class GraphModel(LoadedObject):
    """A graph, and the session that holds its variables and tables."""

    def __init__(self, model: StoredModel) -> None:
        self.graph: Graph = model.graph
        self._session = _core.Session(self.graph._core)
        add_collections(self.graph, model.meta)
        model.core.initialize(self._session, "")
        self.signatures = SignatureMap(
            {key: self._signature(model, key, value) for key, value in model.signature_defs.items()}
        )
        self.asset_paths = [Asset(path) for path in model.core.asset_paths()]
        self._by_node: dict[str, Variable] = {}
        self.variables = [
            self._live(v.op.name, v.dtype, v.shape, v.trainable)
            for v in self.graph.get_collection(GraphKeys.GLOBAL_VARIABLES)
            if isinstance(v, Variable)
        ]
        self.trainable_variables = [variable for variable in self.variables if variable.trainable]

    def _live(self, node: str, dtype: DType, shape: Any, trainable: bool) -> Variable:
        """An eager variable on the session's storage."""
        if node not in self._by_node:
            handle = _core.variable_of_session(self._session, node)
            self._by_node[node] = Variable._from_handle(handle, dtype, shape, node, trainable)
        return self._by_node[node]

    def _variable_at(self, op: Operation) -> Variable:
        return self._live(op.name, op.get_attr("dtype"), op.get_attr("shape"), False)

    def _signature(self, model: StoredModel, key: str, signature: Any) -> GraphFunction:
        feeds = {
            name: self.graph.as_graph_element(model.element(info), allow_operation=False)
            for name, info in flatten_infos(signature.inputs).items()
        }
        fetches = {name: _fetch_of(model, name, info) for name, info in signature.outputs.items()}
        return GraphFunction(key, self, feeds, fetches, 1 if len(feeds) == 1 else 0)

    def prune(self, feeds: Any, fetches: Any, name: str | None = None) -> ConcreteFunction:
        """A function between any tensors of the graph, given as such or by name.

        It takes one argument for each feed, in order. Its result is nested as `fetches` is, with
        None for an operation.
        """
        tensors = [self.graph.as_graph_element(f, allow_operation=False) for f in leaves_of(feeds)]
        named = {tensor.name.removesuffix(":0"): tensor for tensor in tensors}
        elements = map_structure(self.graph.as_graph_element, fetches)
        return GraphFunction(name or "pruned", self, named, elements, len(named))


def _fetch_of(model: StoredModel, key: str, info: Any) -> Any:
    parts = [model.element(part) for part in components_of(key, info).values()]
    if info.coo_sparse is not None:
        return CompositeSpec(SparseTensor, ()).join(parts)
    if info.composite_tensor is not None and info.composite_tensor.type_spec is not None:
        spec = decode_type_spec(info.composite_tensor.type_spec)
        if isinstance(spec, CompositeSpec):
            return spec.join(parts)
    return parts[0]
