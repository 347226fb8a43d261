"""The objects that can be reached from a root, and the state that each has."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tfcore import _context
from tfcore._apply import apply_op
from tfcore._convert import to_tensor
from tfcore._protos import message_class
from tfcore._tensor import Tensor
from tfcore._trackable import Trackable, Untracked
from tfcore._variable import Variable

OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
VARIABLE_VALUE, TABLE = "VARIABLE_VALUE", "table"
#: What follows the key of a table's attribute in the keys of its two tensors.
TABLE_PARTS = ("-keys", "-values")
CONTAINERS = (list, tuple, Mapping)

Children = Callable[[Any], dict[str, Any]]


def identity_of(item: Any) -> int:
    """Variables that share a resource count as one."""
    if isinstance(item, Variable):
        state = vars(item)
        return id(state["_handle"] if "_handle" in state else state["_unsettled_handle"])
    return id(item)


def is_container(item: Any) -> bool:
    return isinstance(item, CONTAINERS) and not isinstance(item, Trackable)


def _holds(item: Any, kinds: tuple[type, ...], seen: set[int]) -> bool:
    if not is_container(item):
        return isinstance(item, kinds)
    if id(item) in seen:
        return False
    seen.add(id(item))
    return any(
        _holds(x, kinds, seen) for x in (item.values() if isinstance(item, Mapping) else item)
    )


def children_of(item: Any, kinds: tuple[type, ...] = (Trackable, Variable)) -> dict[str, Any]:
    """Its attributes or items that are of these kinds, or are containers that might hold some."""
    named: dict[Any, Any] = {}
    if isinstance(item, Trackable):
        named = {k: v for k, v in item._tracked().items() if not isinstance(v, Untracked)}
    elif isinstance(item, Mapping):
        for key, value in item.items():
            if not isinstance(key, str) and _holds(value, kinds, set()):
                raise ValueError(
                    f"A dict that holds variables can be saved only if its keys are strings, and "
                    f"one has the key {key!r}."
                )
        named = {key: item[key] for key in sorted(key for key in item if isinstance(key, str))}
    elif isinstance(item, list | tuple):
        named = dict(zip(getattr(item, "_fields", ()), item, strict=False))
        named |= {str(i): x for i, x in enumerate(item) if isinstance(x, kinds + CONTAINERS)}
    return {
        name: child
        for name, child in named.items()
        if isinstance(child, (*kinds, list, dict)) or _holds(child, kinds, set())
    }


def attributes_of(item: Any) -> dict[str, dict[str, Tensor]]:
    """The item's own state: for each attribute, its tensors by the ends of their keys."""
    if isinstance(item, Variable):
        return {VARIABLE_VALUE: {"": item.read_value()}}
    if is_mutable_table(item):
        return {TABLE: dict(zip(TABLE_PARTS, item.export(), strict=True))}
    if hasattr(type(item), "_serialize_to_tensors"):
        return {
            name: {"": to_tensor(value)} for name, value in item._serialize_to_tensors().items()
        }
    return {}


def is_mutable_table(item: Any) -> bool:
    return isinstance(item, Trackable) and hasattr(item, "_import")


def has_state(item: Any) -> bool:
    is_custom = hasattr(type(item), "_serialize_to_tensors")
    return isinstance(item, Variable) or is_mutable_table(item) or is_custom


def _escaped(name: str) -> str:
    return name.replace(".", "..").replace("/", ".S")


@dataclass
class Node:
    item: Any
    path: str
    children: dict[str, int] = field(default_factory=dict)

    def key(self, attribute: str) -> str:
        return f"{self.path}/.ATTRIBUTES/{_escaped(attribute)}"


class ObjectGraph:
    """The nodes in breadth-first order, so that each has the shortest of its paths."""

    def __init__(self, root: Any, children: Children = children_of) -> None:
        self.nodes = [Node(root, "")]
        self._ids = {identity_of(root): 0}
        for node in self.nodes:
            for name, child in children(node.item).items():
                path = (
                    f"{node.path}/{_escaped(name)}" if node is not self.nodes[0] else _escaped(name)
                )
                node.children[name] = self.add(child, path)

    def add(self, item: Any, path: str = "") -> int:
        """The item's id, as a new node if it has none."""
        node_id = self._ids.setdefault(identity_of(item), len(self.nodes))
        if node_id == len(self.nodes):
            self.nodes.append(Node(item, path))
        return node_id

    def contents(self) -> dict[str, Tensor]:
        """All that a checkpoint holds, by key: the state, and the message that describes it."""
        tensors: dict[str, Tensor] = {}
        message = message_class("TrackableObjectGraph")()
        parents: list[list[int]] = [[] for _ in self.nodes]
        stateful = []
        for node_id, node in enumerate(self.nodes):
            saved = message.nodes.add()
            saved.has_checkpoint_values.SetInParent()
            for name, child in node.children.items():
                saved.children.add(node_id=child, local_name=name)
                parents[child].append(node_id)
            for name, parts in attributes_of(node.item).items():
                label = node.item._name if isinstance(node.item, Variable) else ""
                saved.attributes.add(name=name, full_name=label, checkpoint_key=node.key(name))
                tensors |= {node.key(name) + end: value for end, value in parts.items()}
                stateful.append(node_id)
        for node_id in stateful:
            if not message.nodes[node_id].has_checkpoint_values.value:
                message.nodes[node_id].has_checkpoint_values.value = True
                stateful += parents[node_id]
        return tensors | {OBJECT_GRAPH_KEY: to_tensor(message.SerializeToString())}


def write_tensors(prefix: Any, tensors: dict[str, Tensor]) -> Any:
    """Writes a checkpoint, whole or not at all. In a graph, returns the operation."""
    return apply_op("SaveV2", prefix, list(tensors), [""] * len(tensors), list(tensors.values()))


def require_no_v1_graph(action: str) -> None:
    if _context.outermost_graph() is not None:
        raise NotImplementedError(
            f"{action} works with eager variables only. In a tf.Graph, use compat.v1.train.Saver."
        )
