"""The objects of a model that is being saved, with its functions and all that they capture."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Callable
from typing import Any

from tfcore import _recording, _trackable
from tfcore._graph import Graph
from tfcore._objects.graph import (
    TABLE,
    TABLE_PARTS,
    ObjectGraph,
    children_of,
    identity_of,
    is_mutable_table,
)
from tfcore._spec import TensorSpec
from tfcore._tensor import EagerTensor, Tensor
from tfcore._tracing.concrete import ConcreteFunction
from tfcore._tracing.function import Function, Method
from tfcore._trackable import Trackable
from tfcore._variable import Variable
from tfcore.dtypes import string
from tfcore.saved_model._encoding import (
    can_encode,
    encode_keywords,
    encode_parameters,
    encode_structure,
)
from tfcore.saved_model._objects import Asset, SignatureMap
from tfcore.saved_model._signatures import (
    CONCRETE_FUNCTIONS,
    FUNCTIONS,
    Signature,
    choose_signatures,
)

_KINDS = (Trackable, Variable, Signature, *FUNCTIONS, *CONCRETE_FUNCTIONS)


def is_resource(item: Any) -> bool:
    return isinstance(item, Trackable) and hasattr(item, "_create_resource")


def _returning_one(action: Callable[..., Any]) -> Callable[..., int]:
    def run(*args: Any) -> int:
        action(*args)
        return 1

    return run


def _resource_functions(resource: Any) -> dict[str, Function]:
    """A loaded resource has these as attributes already."""
    actions = {
        "_create_resource": lambda: resource._create_resource(),
        "_initialize": _returning_one(lambda: resource._initialize()),
        "_destroy_resource": lambda: 1,
    }
    return {
        name: Function(action, [], autograph=False)
        for name, action in actions.items()
        if name not in vars(resource)
    }


def _table_functions(table: Any) -> tuple[ConcreteFunction, ConcreteFunction]:
    """What a loader calls to checkpoint a mutable table, and to fill it."""

    def save_fn(checkpoint_key: Tensor) -> list[dict[str, Any]]:
        pairs = zip(TABLE_PARTS, table.export(), strict=True)
        return [{"name": checkpoint_key + end, "slice_spec": "", "tensor": t} for end, t in pairs]

    def restore_fn(keys: Tensor, values: Tensor) -> int:
        table._import(keys, values)
        return 1

    save = Function(save_fn, autograph=False).get_concrete_function(TensorSpec([], string))
    specs = [TensorSpec(None, part["tensor"].dtype) for part in save.structured_outputs]
    return save, Function(restore_fn, autograph=False).get_concrete_function(*specs)


class ExportedObjects:
    """Traces all that has an input signature, and numbers everything that the model is made of."""

    def __init__(self, root: Any, signatures: Any) -> None:
        self._root = root
        self._made: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._signature_map: SignatureMap | None = None
        self.signatures = choose_signatures(signatures, self._children(root))
        self._signature_map = SignatureMap(self.signatures)
        # Tracing one function may give variables and traces to objects that were visited before.
        ObjectGraph(root, self._children)
        self.graph = ObjectGraph(root, self._children)
        self.nodes = self.graph.nodes

        self.tables: dict[int, tuple[int, int]] = {}
        self._owners: dict[int, int] = {}  # nodes by the id of the tensor that a function captures
        for node_id, node in enumerate(list(self.nodes)):
            if isinstance(node.item, Variable):
                self._owners[identity_of(node.item)] = node_id
            elif is_resource(node.item):
                self._owners[id(node.item.resource_handle)] = node_id
            if is_mutable_table(node.item):
                save, restore = map(self.graph.add, _table_functions(node.item))
                self.tables[node_id] = save, restore
        self.traces = {i: self._traces(node.item, node.path) for i, node in enumerate(self.nodes)}
        #: For each trace, the nodes of its captures.
        self.bound = {
            trace: [self._captured(t, self.nodes[node_id].path) for t in trace._definition.captures]
            for node_id, traces in self.traces.items()
            for trace in traces
        }
        self.assets = self._name_assets()

    def _children(self, item: Any) -> dict[str, Any]:
        if isinstance(item, SignatureMap):
            return dict(item)
        functions: dict[str, Any] = {}
        if isinstance(item, Trackable):
            for name in dir(type(item)):
                if isinstance(inspect.getattr_static(item, name, None), Function):
                    functions[name] = getattr(item, name)
        if is_resource(item):
            functions |= self._made.setdefault(id(item), (item, _resource_functions(item)))[1]
        for function in [*functions.values(), *children_of(item, _KINDS).values()]:
            if isinstance(function, Function | Method) and function.input_signature is not None:
                function.get_concrete_function()
        children = children_of(item, _KINDS) | functions
        if item is self._root and self._signature_map is not None:
            children["signatures"] = self._signature_map
        return {k: v._function if isinstance(v, Method) else v for k, v in children.items()}

    def _traces(self, item: Any, path: str) -> list[Any]:
        if isinstance(item, Signature):
            return [item.concrete]
        if isinstance(item, CONCRETE_FUNCTIONS):
            if not _is_saveable(item):
                raise ValueError(f"The function '{path}' has types that a SavedModel cannot hold.")
            return [item]
        traces: list[Any] = item._concrete_functions() if isinstance(item, FUNCTIONS) else []
        kept = list(filter(_is_saveable, traces))
        if len(kept) < len(traces):
            warnings.warn(
                f"Some traces of '{path}' are not saved: their arguments or results include "
                "objects other than tensors, Python literals and nests of those.",
                stacklevel=5,
            )
        if isinstance(item, Function):
            kept = list(dict.fromkeys(map(item._traced_here, kept)))
        return kept

    def _captured(self, tensor: Tensor, path: str) -> int:
        if id(tensor) in self._owners:
            return self._owners[id(tensor)]
        if (asset := _trackable.assets.get(id(tensor))) is not None:
            return self.graph.add(asset)
        if isinstance(tensor, EagerTensor) and tensor.dtype.is_numpy_compatible:
            return self.graph.add(tensor)
        variable = _recording.variable_of(tensor)
        subject = (
            f"a {tensor.dtype.name}" if variable is None else f"the variable '{variable.name}'"
        )
        raise AssertionError(
            f"The function '{path}' uses {subject}, which is an 'untracked' resource: the saved "
            "object does not lead to it. Assign it to an attribute of that object or a submodule."
        )

    def _name_assets(self) -> dict[int, tuple[str, str]]:
        """By node, the path of each asset and its name in the model, which a file gets once."""
        names: dict[str, str] = {}
        assets = {}
        for node_id, node in enumerate(self.nodes):
            if isinstance(node.item, Asset):
                path = os.fsdecode(node.item._path.numpy())
                name, count = os.path.basename(path.rstrip("/")), 0
                while names.setdefault(name, path) != path:
                    count += 1
                    name = f"{os.path.basename(path.rstrip('/'))}_{count}"
                assets[node_id] = path, name
        return assets

    def fill(self, message: Any, graph: Graph, tensors: dict[int, Any]) -> None:
        """Fills in a SavedObjectGraph. `tensors` has the graph's constants, by node."""
        names = {trace: graph._add_definition(trace._definition) for trace in self.bound}
        for trace, name in names.items():
            saved = message.concrete_functions[name]
            saved.Clear()
            saved.bound_inputs.extend(self.bound[trace])
            encode_structure(trace.structured_input_signature, saved.canonicalized_input_signature)
            encode_structure(trace.structured_outputs, saved.output_signature)
        for node_id, node in enumerate(self.nodes):
            saved, item = message.nodes.add(), node.item
            for name, child in node.children.items():
                saved.children.add(node_id=child, local_name=name)
            if node_id in self.tables:
                saveable = saved.saveable_objects[TABLE]
                saveable.save_function, saveable.restore_function = self.tables[node_id]
            if isinstance(item, Asset):
                saved.asset.asset_file_def_index = list(self.assets).index(node_id)
            elif isinstance(item, Tensor):
                saved.constant.operation = tensors[node_id].op.name
            else:
                _describe(item, saved, [names[trace] for trace in self.traces[node_id]])


def _is_saveable(trace: Any) -> bool:
    return can_encode((trace.structured_input_signature, trace.structured_outputs))


def _describe(item: Any, saved: Any, function_names: list[str]) -> None:
    if isinstance(item, Variable):
        variable = saved.variable
        variable.dtype, variable.name = item.dtype.as_datatype_enum, item._name
        variable.trainable = item.trainable
        variable.synchronization = item.synchronization.value
        variable.aggregation = item.aggregation.value
        variable.shape.CopyFrom(item.shape.as_proto())
    elif isinstance(item, FUNCTIONS):
        saved.function.concrete_functions.extend(function_names)
        encode_parameters(item._signature, item.input_signature, saved.function.function_spec)
    elif function_names:
        bare = saved.bare_concrete_function
        (bare.concrete_function_name,) = function_names
        if isinstance(item, Signature):
            bare.argument_keywords.extend(item.keywords)
            bare.allowed_positional_arguments = 1 if len(item.keywords) == 1 else 0
            encode_keywords(item.keywords, bare.function_spec)
        else:
            bare.argument_keywords.extend(item._flat_specs())
            bare.allowed_positional_arguments = len(bare.argument_keywords)
            encode_parameters(item._signature, None, bare.function_spec)
    elif is_resource(item):
        saved.resource.SetInParent()
    else:
        saved.user_object.identifier = _identifier(item)
        saved.user_object.version.producer = saved.user_object.version.min_consumer = 1


def _identifier(item: Any) -> str:
    if isinstance(item, SignatureMap):
        return "signature_map"
    if isinstance(item, Trackable):
        return "_generic_user_object"
    kind = "list" if isinstance(item, list) else "tuple" if isinstance(item, tuple) else "dict"
    return f"trackable_{kind}_wrapper"
