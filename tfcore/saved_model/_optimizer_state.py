"""Optimizers in a SavedModel.

The object graph has an optimizer's variables, but not its class or settings. Keras 2 writes those
to the model's metadata, and then it becomes a working optimizer of the registry.
"""

from __future__ import annotations

import json
from typing import Any

from tfcore import _core, _protos, errors, optimizers
from tfcore._model_file import StoredModel, children_of
from tfcore._variable import Variable
from tfcore.saved_model._objects import LoadedObject

_IDENTIFIERS = ("optimizer", "tf_deprecated_optimizer", "experimentalOptimizer")
# The lists in which optimizers of today keep what legacy ones call slots.
_LIST_OF_SLOT = {
    "m": "_momentums",
    "v": "_velocities",
    "vhat": "_velocity_hats",
    "momentum": "momentums",
}


def is_optimizer(node: Any) -> bool:
    """Keras 3 gives its optimizers no identifier of their own."""
    if node.user_object.identifier in _IDENTIFIERS:
        return True
    return len(node.children) > 2 and {"_iterations", "_variables"} <= children_of(node).keys()


class OptimizerState(LoadedObject):
    """The variables of an optimizer whose class is unknown. It cannot apply gradients."""

    def __init__(self) -> None:
        self._slots: list[tuple[Variable, str, Variable]] = []

    def _finish(self, slots: list[tuple[Variable, str, Variable]]) -> None:
        """Adds the attributes that all generations share, once the saved ones are in place."""
        self._slots = slots
        saved = vars(self)
        for name, saved_names in (
            ("iterations", ("_iterations", "iter")),
            ("learning_rate", ("_learning_rate",)),
        ):
            for saved_name in saved.keys() & saved_names:
                saved.setdefault(name, saved[saved_name])
        legacy_state = [saved["iter"]] if "iter" in saved else []
        legacy_state += [slot for _, _, slot in slots]
        saved.setdefault("variables", list(saved.get("_variables", legacy_state)))

    def get_slot_names(self) -> list[str]:
        return list(dict.fromkeys(name for _, name, _ in self._slots))

    def get_slot(self, var: Variable, slot_name: str) -> Variable:
        """A legacy optimizer's state for one variable."""
        for variable, name, slot in self._slots:
            if variable is var and name == slot_name:
                return slot
        raise KeyError(f"The optimizer has no slot '{slot_name}' for variable '{var.name}'.")


def optimizer_configs(model: StoredModel) -> dict[int, Any]:
    """By the node id of a compiled Keras model. A model loads without its metadata, or with bad."""
    nodes = model.object_graph.nodes
    texts = {i: node.user_object.metadata for i, node in enumerate(nodes) if node.user_object}
    path = model.path_of("keras_metadata.pb")
    try:
        if _core.is_file(path):
            metadata = _protos.decode("KerasMetadata", _protos.read_file("KerasMetadata", path))
            texts |= {node.node_id: node.metadata for node in metadata.nodes}
        return {
            node_id: (json.loads(text).get("training_config") or {}).get("optimizer_config")
            for node_id, text in texts.items()
            if '"optimizer_config"' in text
        }
    except (errors.DataLossError, ValueError, AttributeError):
        return {}


def revive(state: OptimizerState, config: Any, trained: list[Variable]) -> Any:
    """A working optimizer on the saved variables; or the state as it is, if there can be none."""
    try:
        optimizer = optimizers.deserialize(config)
    except (NotImplementedError, TypeError, ValueError):
        return state
    saved = vars(state)
    lists = {name: saved[name] for name in _LIST_OF_SLOT.values() if saved.get(name)}
    try:
        for name in state.get_slot_names():
            lists[_LIST_OF_SLOT[name]] = [state.get_slot(variable, name) for variable in trained]
        pairs = [
            (optimizer.iterations, saved["iterations"]),
            (optimizer.learning_rate, saved["learning_rate"]),
        ]
        if lists:
            optimizer.build(trained)
        for name, variables in lists.items():
            if own := getattr(optimizer, name, None):
                pairs += zip(own, variables, strict=True)
    except (KeyError, ValueError, errors.NotFoundError):  # a build may lack the ops of `build`
        return state
    if len(pairs) != len(optimizer.variables) or not all(_is_like(*pair) for pair in pairs):
        return state

    # Shared, not copied: the model's own functions may update the same state.
    for own_variable, variable in pairs:
        own_variable._handle = variable.handle
    extras = saved | {"get_slot": state.get_slot, "get_slot_names": state.get_slot_names}
    vars(optimizer).update(
        {name: item for name, item in extras.items() if not hasattr(optimizer, name)}
    )
    return optimizer


def _is_like(own: Any, saved: Any) -> bool:
    both_variables = isinstance(own, Variable) and isinstance(saved, Variable)
    return both_variables and own.dtype is saved.dtype and own.shape == saved.shape
