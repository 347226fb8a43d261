"""Finding the values of a SavedModel's objects in its checkpoint."""

from __future__ import annotations

from typing import Any

from tfcore import _core, _protos, errors
from tfcore._model_file import StoredModel, children_of
from tfcore._tensor import EagerTensor

_OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"


def _pair_nodes(objects: list[Any], saved: list[Any]) -> dict[int, int]:
    """The checkpoint's node for each of the model's: the one that the same names lead to."""
    pairs = {0: 0} if saved else {}
    queue = list(pairs)
    for node_id in queue:
        saved_children = children_of(saved[pairs[node_id]])
        for name, child in children_of(objects[node_id]).items():
            if child not in pairs and name in saved_children:
                pairs[child] = saved_children[name]
                queue.append(child)
    # An optimizer's slots are nobody's children. They go by their name and their variable.
    for node_id in queue:
        saved_slots = {
            (slot.original_variable_node_id, slot.slot_name): slot.slot_variable_node_id
            for slot in saved[pairs[node_id]].slot_variables
        }
        for slot in objects[node_id].slot_variables:
            found = saved_slots.get((pairs.get(slot.original_variable_node_id), slot.slot_name))
            if found is not None:
                pairs.setdefault(slot.slot_variable_node_id, found)
    return pairs


class SavedState:
    """A model's checkpoint, addressed by the ids of the model's nodes."""

    def __init__(self, model: StoredModel) -> None:
        self._nodes = model.object_graph.nodes
        self._reader = _core.open_checkpoint(model.path_of("variables/variables"))
        (graph,) = self._reader.read([_OBJECT_GRAPH_KEY])
        saved = _protos.decode("TrackableObjectGraph", b"".join(graph._strings())).nodes
        self._keys: dict[int, dict[str, str]] = {
            node_id: {item.name: item.checkpoint_key for item in saved[saved_id].attributes}
            for node_id, saved_id in _pair_nodes(self._nodes, saved).items()
        }

    def variable_values(self, node_ids: list[int]) -> list[EagerTensor]:
        keys = []
        for node_id in node_ids:
            key = self._keys.get(node_id, {}).get("VARIABLE_VALUE")
            if key is None:
                name = self._nodes[node_id].variable.name
                raise ValueError(f"its checkpoint has no value for the variable '{name}'")
            keys.append(key)
        return self._reader.read(keys)

    def saveable_values(self, node_id: int, saveable: str) -> list[EagerTensor]:
        """The tensors that a restore function takes, such as a table's keys and values."""
        attributes = self._keys.get(node_id, {})
        prefixes = tuple(key for name, key in attributes.items() if name.startswith(saveable))
        if not prefixes:
            raise errors.DataLossError(None, None, f"its checkpoint lacks an object's '{saveable}'")
        keys = [key for key in self._reader.entries() if key.startswith(prefixes)]
        return list(map(_core.as_model_data, self._reader.read(keys)))
