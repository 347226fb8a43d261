"""The graph of a SavedModel, which is what C programs and servers run in a session."""

from __future__ import annotations

import re
from typing import Any

from tfcore import _dtypes
from tfcore._apply import apply_op, apply_single
from tfcore._convert import convert_to_tensor
from tfcore._graph import Graph
from tfcore._objects.graph import (
    OBJECT_GRAPH_KEY,
    TABLE,
    TABLE_PARTS,
    VARIABLE_VALUE,
    write_tensors,
)
from tfcore._tensor import Tensor
from tfcore._tracing.definition import Definition
from tfcore._variable import Variable
from tfcore.saved_model._constants import PREDICT_METHOD_NAME
from tfcore.saved_model._export_objects import ExportedObjects, is_resource

_INIT_KEY = "__saved_model_init_op"


def _node_name(text: str) -> str:
    return re.sub(r"^[^A-Za-z0-9]+|/+$", "", re.sub(r"[^A-Za-z0-9_./-]", "_", text)) or "unnamed"


def _describe(tensor: Any, info: Any) -> None:
    info.name, info.dtype = tensor.name, tensor.dtype.as_datatype_enum
    info.tensor_shape.CopyFrom(tensor.shape.as_proto())


class ServingGraph:
    """Builds the graph, and fills in the parts of a MetaGraphDef that name its nodes."""

    def __init__(self, objects: ExportedObjects, meta: Any, object_graph: Tensor) -> None:
        self._objects = objects
        self._meta = meta
        self._initializers: list[Any] = []
        self._asset_initial: dict[int, Tensor] = {}
        self.graph = Graph()
        #: What stands for each captured object here, by node.
        self.tensors: dict[int, Any] = {}
        with self.graph.as_default():
            for node_id, node in enumerate(objects.nodes):
                if isinstance(node.item, Variable | Tensor) or node_id in objects.assets:
                    self._tensor(node_id)
            self._add_signatures()
            self._add_initializer()
            self._add_saver(object_graph)

    def _tensor(self, node_id: int) -> Any:
        if node_id not in self.tensors:
            self.tensors[node_id] = self._make_tensor(node_id)
        return self.tensors[node_id]

    def _make_tensor(self, node_id: int) -> Any:
        node = self._objects.nodes[node_id]
        if isinstance(node.item, Variable):
            return self._handle(node.item._name, node.item.dtype, node.item.shape)
        if isinstance(node.item, Tensor):
            return convert_to_tensor(node.item)
        if node_id not in self._objects.assets:
            return self._call(self._trace(node.children["_create_resource"]))[0]
        # A loader feeds the path only while it initialises, so a variable keeps it.
        path = self._placeholder("asset_path_initializer", _dtypes.string, ())
        asset = self._meta.asset_file_def.add(filename=self._objects.assets[node_id][1])
        asset.tensor_info.name = path.name
        handle = self._handle("asset_path", _dtypes.string, ())
        self._initializers.append(apply_op("AssignVariableOp", handle, path))
        self._asset_initial[node_id] = path
        return apply_single("ReadVariableOp", handle, dtype=_dtypes.string)

    def _placeholder(self, name: str, dtype: Any, shape: Any) -> Any:
        return apply_op("Placeholder", dtype=dtype, shape=shape, name=_node_name(name))

    def _handle(self, name: str, dtype: Any, shape: Any) -> Tensor:
        name = self.graph.unique_name(_node_name(name))
        return apply_single(
            "VarHandleOp", dtype=dtype, shape=shape, shared_name=name, name=name + "/"
        )

    def _trace(self, node_id: int) -> Any:
        return self._objects.traces[node_id][0]

    def _call(self, trace: Any, *args: Tensor, early: bool = False) -> list[Any]:
        """`early` is for a call during initialisation, when an asset's variable may be unset."""
        known = self._asset_initial if early else {}
        captures = [known[i] if i in known else self._tensor(i) for i in self._objects.bound[trace]]
        definition: Definition = trace._definition
        return definition.add_call([*args, *captures])

    def _add_signatures(self) -> None:
        for key, signature in self._objects.signatures.items():
            message, trace = self._meta.signature_def[key], signature.concrete
            message.method_name = PREDICT_METHOD_NAME
            specs = trace.structured_input_signature[1]
            inputs = []
            for name in signature.keywords:
                inputs.append(
                    self._placeholder(f"{key}_{name}", specs[name].dtype, specs[name].shape)
                )
                _describe(inputs[-1], message.inputs[name])
            outputs = self._call(trace, *inputs)
            for name, output in zip(sorted(trace.structured_outputs), outputs, strict=True):
                _describe(output, message.outputs[name])

    def _add_initializer(self) -> None:
        for node in self._objects.nodes:
            if is_resource(node.item) and "_initialize" in node.children:
                with self.graph.control_dependencies(self._initializers[-1:]):
                    self._call(self._trace(node.children["_initialize"]), early=True)
                self._initializers.append(self._last_operation())
        with self.graph.control_dependencies(self._initializers):
            operation = apply_op("NoOp", name="init")
        info = self._meta.signature_def[_INIT_KEY].outputs[_INIT_KEY]
        info.name, info.tensor_shape.unknown_rank = operation.name, True
        self._meta.collection_def["saved_model_main_op"].node_list.value.append(operation.name)

    def _last_operation(self) -> Any:
        return self.graph._operation(self.graph._core.num_nodes() - 1)

    def _add_saver(self, object_graph: Tensor) -> None:
        prefix = self._placeholder("saver_filename", _dtypes.string, ())
        values: dict[str, Tensor] = {}
        restores = []

        def restored(key: str) -> Tensor:
            tensor: Tensor = apply_op("RestoreV2", prefix, [key], [""], dtypes=[values[key].dtype])[
                0
            ]
            return tensor

        variables = {}
        for node_id, node in enumerate(self._objects.nodes):
            if isinstance(node.item, Variable):
                key, handle = node.key(VARIABLE_VALUE), self.tensors[node_id]
                values[key] = apply_single("ReadVariableOp", handle, dtype=node.item.dtype)
                variables[key] = handle
            elif node_id in self._objects.tables:
                save, restore = map(self._trace, self._objects.tables[node_id])
                keys = [node.key(TABLE) + end for end in TABLE_PARTS]
                # Each part is a name, a slice and a tensor.
                parts = self._call(save, convert_to_tensor(node.key(TABLE)))[2::3]
                values |= zip(keys, parts, strict=True)
                restores += self._call(restore, *map(restored, keys))
        if variables:
            dtypes = [values[key].dtype for key in variables]
            read = apply_op("RestoreV2", prefix, list(variables), [""] * len(dtypes), dtypes=dtypes)
            for handle, value in zip(variables.values(), read, strict=True):
                restores.append(apply_op("AssignVariableOp", handle, value))

        saver = self._meta.saver_def
        saver.filename_tensor_name, saver.version = prefix.name, 2
        with self.graph.control_dependencies(restores):
            saver.restore_op_name = apply_op("NoOp", name="restore_all").name
        saving = write_tensors(prefix, values | {OBJECT_GRAPH_KEY: object_graph})
        with self.graph.control_dependencies([saving]):
            saver.save_tensor_name = apply_op("Identity", prefix, name="save").name
