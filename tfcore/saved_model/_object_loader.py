"""Loads a TensorFlow 2 SavedModel by rebuilding its graph of objects."""

from __future__ import annotations

from typing import Any

from tfcore import _core, errors
from tfcore._locks import cached_property
from tfcore._model_file import StoredModel, children_of
from tfcore._structure import shape_from_proto
from tfcore._tensor import EagerTensor
from tfcore._trackable import Untracked
from tfcore._variable import Variable
from tfcore.saved_model import _optimizer_state
from tfcore.saved_model._functions import Function, FunctionScope, Trace
from tfcore.saved_model._gradients import CapturedTensor, load_gradients
from tfcore.saved_model._objects import (
    Asset,
    CallableObject,
    LoadedObject,
    MutableTable,
    Resource,
    SignatureMap,
)
from tfcore.saved_model._optimizer_state import OptimizerState
from tfcore.saved_model._saved_state import SavedState

# As in TensorFlow, tuples come back as lists.
_LISTS = ("trackable_list_wrapper", "trackable_tuple_wrapper")
# A list is saved without its plain items, so its positions have gaps.
_MAX_LIST_LENGTH = 1 << 24


class LoadedList(list[Any]):
    """A list that can have attributes, as one that was a named tuple does."""


class ObjectLoader:
    def __init__(self, model: StoredModel) -> None:
        self._model = model
        self._nodes = model.object_graph.nodes
        library, self._constants = model.library
        self._asset_paths = model.core.asset_paths()
        self._scope = FunctionScope(model.directory, library, model.object_graph.concrete_functions)
        self._objects = self._scope.objects
        load_gradients(model, self._scope)

    def load(self) -> Any:
        self._objects.extend(map(self._create, self._nodes))
        variables = self._restore_variables()
        for node, parent in zip(self._nodes, self._objects, strict=True):
            self._attach_children(node, parent)
        self._restore_resources()
        self._restore_optimizers()
        root = self._objects[0]
        if hasattr(root, "__dict__"):
            vars(root).setdefault("signatures", SignatureMap({}))
            vars(root).setdefault("variables", Untracked(variables))
            vars(root).setdefault(
                "trainable_variables", Untracked(v for v in variables if v.trainable)
            )
        return root

    @cached_property
    def _state(self) -> SavedState:
        return SavedState(self._model)

    def _create(self, node: Any) -> Any:
        """An object without its children. For a variable, a stand-in until its value is read."""
        if node.registered_saver:
            message = f"{self._model.directory} needs TensorFlow's saver '{node.registered_saver}'."
            raise errors.UnimplementedError(None, None, message)
        if (function := node.function) is not None:
            return Function(self._scope, function.concrete_functions, function.function_spec)
        if (bare := node.bare_concrete_function) is not None:
            return Trace(
                self._scope,
                bare.concrete_function_name,
                bare.function_spec,
                bare.argument_keywords,
                bare.allowed_positional_arguments,
            )
        if node.user_object is not None:
            return _create_user_object(node)
        if node.constant is not None:
            return self._constants[node.constant.operation]
        if (captured := node.captured_tensor) is not None:
            return CapturedTensor(captured.concrete_function, captured.name)
        if node.asset is not None:
            return Asset(self._asset_paths[node.asset.asset_file_def_index])
        if node.resource is not None:
            return MutableTable() if "table" in node.saveable_objects else Resource()
        return LoadedObject()

    def _restore_variables(self) -> list[Variable]:
        node_ids = [i for i, node in enumerate(self._nodes) if node.variable is not None]
        values = self._state.variable_values(node_ids) if node_ids else []
        for node_id, value in zip(node_ids, values, strict=True):
            self._objects[node_id] = _create_variable(self._nodes[node_id].variable, value)
        return [self._objects[node_id] for node_id in node_ids]

    def _attach_children(self, node: Any, parent: Any) -> None:
        # A function's children are its traces and what those capture, which it finds by itself.
        is_root = node is self._nodes[0]
        if node.user_object is None and node.resource is None and not is_root:
            return
        for reference in node.children:
            name, child = reference.local_name, self._objects[reference.node_id]
            if isinstance(child, Function) and child.__name__ == "function":
                child.__name__ = name
            if isinstance(parent, SignatureMap):
                child._name = name
                parent._signatures[name] = child
            elif isinstance(parent, dict):
                parent[name] = child
            elif isinstance(parent, list) and name.isdecimal():
                _set_item(parent, int(name), child)
            elif hasattr(parent, "__dict__"):
                vars(parent)[name] = child

    def _trace(self, node_id: int) -> Any:
        function = self._objects[node_id]
        return function.concrete_functions[0] if isinstance(function, Function) else function

    def _restore_resources(self) -> None:
        for node_id, node in enumerate(self._nodes):
            for name, saveable in node.saveable_objects.items() if node.variable is None else ():
                save, restore = map(
                    self._trace, (saveable.save_function, saveable.restore_function)
                )
                restore._call_flat(self._state.saveable_values(node_id, name))
                if isinstance(table := self._objects[node_id], MutableTable) and name == "table":
                    table._set_functions(save, restore)
        for item in self._objects:
            if isinstance(item, Resource) and "_initialize" in vars(item):
                vars(item)["_initialize"]()

    def _restore_optimizers(self) -> None:
        objects = self._objects
        states = {i: item for i, item in enumerate(objects) if isinstance(item, OptimizerState)}
        for node_id, state in states.items():
            state._finish(
                [
                    (
                        objects[s.original_variable_node_id],
                        s.slot_name,
                        objects[s.slot_variable_node_id],
                    )
                    for s in self._nodes[node_id].slot_variables
                ]
            )
        for node_id, config in (
            _optimizer_state.optimizer_configs(self._model).items() if states else ()
        ):
            owner = getattr(objects[node_id], "__dict__", {})
            if isinstance(saved := owner.get("optimizer"), OptimizerState):
                owner["optimizer"] = _optimizer_state.revive(
                    saved, config, owner.get("trainable_variables", [])
                )


def _create_user_object(node: Any) -> Any:
    identifier = node.user_object.identifier
    if identifier in _LISTS:
        return LoadedList()
    if identifier == "trackable_dict_wrapper":
        return {}
    if identifier == "signature_map":
        return SignatureMap({})
    if _optimizer_state.is_optimizer(node):
        return OptimizerState()
    return CallableObject() if "__call__" in children_of(node) else LoadedObject()


def _create_variable(saved: Any, value: EagerTensor) -> Variable:
    name, shape = saved.name or "Variable", shape_from_proto(saved.shape)
    if value._dtype_number != saved.dtype or not shape.is_compatible_with(value.shape):
        raise ValueError(
            f"its checkpoint holds {value.dtype.name} {value.shape} for the variable '{name}', "
            f"which has another dtype or the shape {shape}"
        )
    handle = _core.make_variable(name, shape._dims, value)
    return Variable._from_handle(handle, value.dtype, shape, name, saved.trainable)


def _set_item(items: list[Any], position: int, item: Any) -> None:
    if position >= _MAX_LIST_LENGTH:
        raise ValueError(f"a list has an item at position {position}")
    items.extend([None] * (position + 1 - len(items)))
    items[position] = item
