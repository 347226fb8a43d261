"""Importing a MetaGraph into a graph: its nodes, and the collections that list some of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tfcore import _dtypes, _protos
from tfcore._apply import apply_op
from tfcore._convert import convert_to_tensor, to_tensor
from tfcore._graph import Graph
from tfcore._importer import import_serialized
from tfcore._operation import Operation, SymbolicTensor
from tfcore._tensor import Tensor
from tfcore._variable import Variable

# Those whose items are serialized VariableDefs.
_VARIABLE_COLLECTIONS = (
    "variables",
    "trainable_variables",
    "local_variables",
    "model_variables",
    "metric_variables",
    "moving_average_variables",
    "global_step",
)
_REFERENCE_UPDATES = {
    "AssignVariableOp": "Assign",
    "AssignAddVariableOp": "AssignAdd",
    "AssignSubVariableOp": "AssignSub",
}


def scoped(prefix: str, name: str) -> str:
    name = name.removeprefix("^")
    return f"{prefix}/{name}" if prefix else name


class ImportedVariable(Variable):
    """A variable made of nodes that a graph has already. It may be a V1 reference variable."""

    def __init__(self, graph: Graph, saved: Any, prefix: str, trainable: bool) -> None:
        def find(name: str) -> Any:
            return graph.as_graph_element(scoped(prefix, name))

        op: Operation = find(saved.variable_name.partition(":")[0])
        handle = op.outputs[0]
        self._is_reference = handle.dtype is not _dtypes.resource
        dtype = op.get_attr("dtype")
        self._adopt(handle, dtype, op.get_attr("shape"), handle.name, trainable)
        if self._is_reference:
            self._shape = handle.shape
        if saved.initializer_name:
            self._initializer = find(saved.initializer_name.partition(":")[0])
        if self._is_reference:
            self._graph_element = handle
        else:
            self._graph_element = (
                find(saved.snapshot_name) if saved.snapshot_name else self.read_value()
            )

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        rows: Tensor = apply_op("GatherV2", self, indices, 0, name=name)
        return rows

    def read_value(self) -> Tensor:
        if not self._is_reference:
            return super().read_value()
        value: Tensor = apply_op("Identity", self._handle)
        return value

    def _update(self, op: str, value: Any, name: str | None, read_value: bool) -> Any:
        if not self._is_reference:
            return super()._update(op, value, name, read_value)
        tensor = convert_to_tensor(value, self._dtype)
        updated: SymbolicTensor = apply_op(_REFERENCE_UPDATES[op], self._handle, tensor, name=name)
        return updated if read_value else updated.op


def import_meta_graph(
    graph: Graph,
    meta: Any,
    scope: str | None,
    input_map: Mapping[str, Any] | None,
    clear_devices: bool,
    places: Sequence[bytes],
) -> str:
    """Imports a decoded MetaGraphDef, and returns the prefix that its names got."""
    with graph.name_scope(scope or "") as prefix:
        mapped = {key: graph._adopt(to_tensor(value)) for key, value in (input_map or {}).items()}
    import_serialized(
        graph,
        meta.graph_def or b"",
        prefix[:-1],
        mapped,
        clear_devices=clear_devices,
        places=places,
    )
    add_collections(graph, meta, prefix[:-1])
    return prefix[:-1]


def add_collections(graph: Graph, meta: Any, prefix: str = "") -> None:
    """Items whose nodes are gone, as they are from a graph that was frozen, are left out."""
    variables = _import_variables(graph, meta, prefix)
    for key, collection in sorted(meta.collection_def.items()):
        items: list[Any] = []
        if collection.bytes_list is not None and key in _VARIABLE_COLLECTIONS:
            items = [
                variables[value] for value in collection.bytes_list.value if value in variables
            ]
        elif collection.node_list is not None:
            names = [scoped(prefix, name) for name in collection.node_list.value]
            items = [graph.as_graph_element(name) for name in names if _has_node(graph, name)]
        elif plain := collection.bytes_list or collection.int64_list or collection.float_list:
            items = plain.value
        for item in items:
            graph.add_to_collection(key, item)


def _has_node(graph: Graph, name: str) -> bool:
    return graph._core.find_node(name.partition(":")[0]) >= 0


def _import_variables(graph: Graph, meta: Any, prefix: str) -> dict[bytes, Variable]:
    def serialized(key: str) -> Any:
        collection = meta.collection_def.get(key)
        return collection.bytes_list.value if collection and collection.bytes_list else ()

    # Old files tell what is trainable by the collection alone.
    trainable = set(serialized("trainable_variables"))
    variables: dict[bytes, Variable] = {}
    for value in {value: None for key in _VARIABLE_COLLECTIONS for value in serialized(key)}:
        saved = _protos.decode("VariableDef", value)
        node_id = graph._core.find_node(scoped(prefix, saved.variable_name.partition(":")[0]))
        if node_id >= 0 and graph._operation(node_id).type in (
            "VarHandleOp",
            "VariableV2",
            "Variable",
        ):
            variables[value] = ImportedVariable(
                graph, saved, prefix, saved.trainable or value in trainable
            )
    return variables
