"""Matching a checkpoint's objects with the program's, now and as more are made."""

from __future__ import annotations

import os
import sys
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from tfcore import _context, _core, _distribution, _protos, _trackable, errors
from tfcore._logging import get_logger
from tfcore._objects.graph import (
    OBJECT_GRAPH_KEY,
    TABLE,
    TABLE_PARTS,
    ObjectGraph,
    children_of,
    has_state,
    identity_of,
    is_container,
    is_mutable_table,
)
from tfcore._trackable import Trackable
from tfcore._variable import Variable


class Restoration:
    """One checkpoint being restored. It lasts for as long as any object waits for it."""

    def __init__(self, path: str) -> None:
        self.is_partial_expected = True
        self.path = path
        self._reader = _core.open_checkpoint(os.fsencode(path))
        self._entries = self._reader.entries()
        self._is_matching = False
        self._bound: set[int] = set()  # the checkpoint's nodes that have found their objects
        self._restored: set[str] = set()  # keys of attributes
        self._objects: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._nodes: list[Any] = []
        self.is_by_name = OBJECT_GRAPH_KEY not in self._entries
        if not self.is_by_name:
            (graph,) = self._reader.read([OBJECT_GRAPH_KEY])
            self._nodes = _protos.decode("TrackableObjectGraph", b"".join(graph._strings())).nodes
            references = (child.node_id for node in self._nodes for child in node.children)
            if not self._nodes or not all(0 <= i < len(self._nodes) for i in references):
                message = f"The checkpoint {path} is damaged: its graph of objects has a gap."
                raise errors.DataLossError(None, None, message)

    def start(self, root: Any, children: dict[str, Any]) -> None:
        """`children` are what the root has beside its own."""
        _trackable.retry_items()
        if self.is_by_name:
            self._restore_by_name(root, children)
        else:
            self._match(root, 0, children)
        self.is_partial_expected = False

    def _restore_by_name(self, root: Any, children: dict[str, Any]) -> None:
        """A checkpoint of TensorFlow 1 knows variables by their names."""
        found = [
            n.item for n in ObjectGraph([root, children]).nodes if isinstance(n.item, Variable)
        ]
        self._assign([(v, {v._name: v._name}) for v in found if v._name in self._entries])

    def _match(self, owner: Any, node_id: int, extra: dict[str, Any] | None = None) -> None:
        if self._is_matching:
            return
        self._is_matching = True
        try:
            # A saved value is a whole one, and not one replica's update.
            with _context.init_scope(), _distribution.within(None):
                self._match_from(owner, node_id, extra or {})
            for variable in (
                list(_trackable.variables.values()) if _trackable.waiting_for_items else ()
            ):
                if not self.was_restored(variable):
                    _trackable.watch_first_use(variable)
        finally:
            self._is_matching = False

    def _match_from(self, first: Any, first_id: int, extra: dict[str, Any]) -> None:
        """Objects are matched once. Containers have no identity, so they are searched each time."""
        found = {} if first_id in self._bound else {identity_of(first): (first, first_id)}
        claimed = {first_id}
        attempts: dict[int, Attempt | None] = {id(first): None}
        queue = deque([(first, first_id, first, first_id)])
        while queue:
            item, node_id, owner, owner_id = queue.popleft()
            children = children_of(item) | (extra if item is first else {})
            for name, child_id in self._children(node_id):
                child = children.get(name)
                if child_id in self._bound or child_id in claimed:
                    continue
                if child is None:
                    if self._leads_to_state(child_id) and isinstance(owner, Trackable):
                        attempt = attempts.get(id(owner)) or Attempt(owner, self, owner_id)
                        attempts[id(owner)] = attempt
                        attempt.items += [] if item is owner else [(item, name)]
                elif is_container(child):
                    claimed.add(child_id)
                    queue.append((child, child_id, owner, owner_id))
                elif (key := identity_of(child)) not in found and key not in self._objects:
                    claimed.add(child_id)
                    found[key] = child, child_id
                    queue.append((child, child_id, child, child_id))

        self._assign([(item, self._keys(node_id)) for item, node_id in found.values()])
        for key, (item, node_id) in found.items():
            self._bound.add(node_id)
            if not has_state(item) and not is_container(item):
                self._objects[key] = item
        for key, next_attempt in attempts.items():
            _set_attempt(key, self, next_attempt)

    def _children(self, node_id: int) -> list[tuple[str, int]]:
        children = [(child.local_name, child.node_id) for child in self._nodes[node_id].children]
        # Keras 2 and 3 number an optimizer's `_variables` differently, so its other lists lead.
        return sorted(children, key=lambda child: child[0] == "_variables")

    def _keys(self, node_id: int) -> dict[str, str]:
        return {item.name: item.checkpoint_key for item in self._nodes[node_id].attributes}

    def _leads_to_state(self, node_id: int) -> bool:
        flag = self._nodes[node_id].has_checkpoint_values
        return flag is None or bool(flag.value)

    def _assign(self, pairs: list[tuple[Any, dict[str, str]]]) -> None:
        """Reads and checks everything before it changes anything."""
        steps = [
            (item, keys, *plan) for item, keys in pairs if keys and (plan := self._plan(item, keys))
        ]
        wanted = [key for _, _, names, _ in steps for key in names]
        values = dict(zip(wanted, self._reader.read(wanted), strict=True))
        for item, keys, names, apply in steps:
            if isinstance(item, Variable):
                _trackable.stop_watching(item)
            apply(*(values[name] for name in names))
            self._restored.update(keys.values())
            self._objects[identity_of(item)] = item

    def _plan(self, item: Any, keys: dict[str, str]) -> tuple[list[str], Callable[..., Any]] | None:
        """The keys to read for an object, and what to call with their values."""
        if isinstance(item, Variable) and len(keys) == 1 and TABLE not in keys:
            (key,) = keys.values()
            self._check_variable(item, key)
            return [key], item.assign
        if is_mutable_table(item) and TABLE in keys:
            return [keys[TABLE] + end for end in TABLE_PARTS], item._import
        if hasattr(type(item), "_restore_from_tensors"):
            return list(keys.values()), lambda *values: item._restore_from_tensors(
                dict(zip(keys, values, strict=True))
            )
        return None

    def _check_variable(self, variable: Variable, key: str) -> None:
        if key not in self._entries:
            raise errors.NotFoundError(None, None, f"The checkpoint {self.path} lacks '{key}'.")
        number, dims = self._entries[key]
        stored = f"'{key}' in the checkpoint {self.path}"
        if not variable.shape.is_compatible_with(dims):
            raise ValueError(
                f"Cannot restore variable '{variable.name}', of shape {variable.shape}: {stored} "
                f"has the incompatible shape {dims}."
            )
        if number != variable.dtype.as_datatype_enum:
            message = (
                f"Cannot restore variable '{variable.name}', of dtype {variable.dtype.name}: "
                f"{stored} has dtype {type(variable.dtype)(number).name}."
            )
            raise errors.InvalidArgumentError(None, None, message)

    def was_restored(self, item: Any) -> bool:
        return identity_of(item) in self._objects

    def unused_keys(self) -> list[str]:
        keys = [attribute.checkpoint_key for node in self._nodes for attribute in node.attributes]
        # Keras 2 wrote a layer's config beside its weights, for no reader.
        wanted = [key for key in keys if not key.endswith("/OBJECT_CONFIG_JSON")]
        return [key for key in wanted if key not in self._restored]

    def __del__(self) -> None:
        if (
            not self.is_partial_expected
            and not sys.is_finalizing()
            and (keys := self.unused_keys())
        ):
            get_logger().warning(
                "No object took these values of the checkpoint %s: %s. If that is intended, call "
                "expect_partial() on what restore() returns.",
                self.path,
                listed(keys),
            )


def listed(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


class Attempt:
    """Matches an object again. It is forgotten when the object dies."""

    def __init__(self, owner: Any, restoration: Restoration, node_id: int) -> None:
        key = id(owner)
        self._owner = weakref.ref(owner, lambda _: _replace_attempts(key, []))
        self._node_id = node_id
        self.restoration = restoration
        #: The owner's lists and dicts, each with the name of an item that it lacks.
        self.items: list[tuple[Any, str]] = []

    def has_new_items(self) -> bool:
        return any(_item(container, name) is not None for container, name in self.items)

    def run(self) -> None:
        if (owner := self._owner()) is not None:
            self.restoration._match(owner, self._node_id)


def _item(container: Any, name: str) -> Any:
    if isinstance(container, Mapping):
        return container.get(name)
    return container[int(name)] if name.isdecimal() and int(name) < len(container) else None


def _replace_attempts(key: int, attempts: list[Attempt]) -> None:
    _trackable.waiting_for_items.discard(key)
    _trackable.waiting.pop(key, None)
    if attempts:
        _trackable.waiting[key] = attempts
    if any(attempt.items for attempt in attempts):
        _trackable.waiting_for_items.add(key)


def _set_attempt(key: int, source: Restoration, attempt: Attempt | None) -> None:
    """None ends the wait. Attempts keep their order, so that the latest restore wins."""
    attempts = list(_trackable.waiting.get(key, ()))
    position = next((i for i, a in enumerate(attempts) if a.restoration is source), len(attempts))
    attempts[position : position + 1] = [] if attempt is None else [attempt]
    _replace_attempts(key, attempts)


class LoadStatus:
    """Tells how well a checkpoint and the program's objects have matched so far."""

    def __init__(self, restoration: Restoration | None, graph: Callable[[], ObjectGraph]) -> None:
        self._restoration = restoration
        self._graph = graph

    def _settled(self) -> Restoration:
        if self._restoration is None:
            raise AssertionError(
                "No checkpoint was given (save_path=None), so nothing is restored."
            )
        _trackable.retry_items()
        return self._restoration

    def _stateful(self) -> dict[str, Any]:
        return {node.path: node.item for node in self._graph().nodes if has_state(node.item)}

    def assert_existing_objects_matched(self) -> LoadStatus:
        """Raises AssertionError if the checkpoint has no value for some variable that exists."""
        restoration = self._settled()
        if left := [
            k for k, item in self._stateful().items() if not restoration.was_restored(item)
        ]:
            raise AssertionError(
                f"These objects were not bound to values of the checkpoint {restoration.path}: "
                f"{listed(left)}."
            )
        return self

    def assert_consumed(self) -> LoadStatus:
        """As `assert_existing_objects_matched`, and also if some value has found no object."""
        self.assert_existing_objects_matched()
        if unused := self._settled().unused_keys():
            raise AssertionError(
                f"Unresolved objects in the checkpoint: nothing has taken {listed(unused)}."
            )
        return self

    def assert_nontrivial_match(self) -> LoadStatus:
        """Raises AssertionError if nothing but the root and its save counter has matched."""
        restoration = self._settled()
        others = [node for node in self._graph().nodes[1:] if node.path != "save_counter"]
        if not any(restoration.was_restored(node.item) for node in others):
            raise AssertionError(
                f"Nothing except the root object matched the checkpoint {restoration.path}."
            )
        return self

    def expect_partial(self) -> LoadStatus:
        """Silences the warning about values that no object takes."""
        if self._restoration is not None:
            self._restoration.is_partial_expected = True
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Has no effect, since values are restored at once."""

    initialize_or_restore = run_restore_ops
