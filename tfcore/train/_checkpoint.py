"""Saving and restoring the state of a graph of objects."""

from __future__ import annotations

import os
import weakref
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from tfcore import _context, _core, _distribution, _dtypes, errors
from tfcore._objects.graph import (
    ObjectGraph,
    children_of,
    is_container,
    require_no_v1_graph,
    write_tensors,
)
from tfcore._objects.restore import LoadStatus, Restoration
from tfcore._operand import Operand
from tfcore._tensor import EagerTensor
from tfcore._trackable import Trackable
from tfcore._variable import Variable
from tfcore.train._state_file import write_state


@dataclass
class CheckpointOptions:
    """Only `experimental_write_callbacks` has an effect: writes are local and synchronous."""

    experimental_io_device: str | None = None
    experimental_enable_async_checkpoint: bool = False
    experimental_write_callbacks: Any = None
    enable_async: bool = False
    experimental_skip_slot_variables: bool = False
    experimental_sharding_callback: Any = None


class PythonState(Trackable, ABC):
    """The base of an object that puts a string of its own making in checkpoints."""

    @abstractmethod
    def serialize(self) -> str | bytes: ...

    @abstractmethod
    def deserialize(self, string_value: Any) -> None: ...

    def _serialize_to_tensors(self) -> dict[str, Any]:
        return {"py_state": self.serialize()}

    def _restore_from_tensors(self, tensors: dict[str, Any]) -> None:
        self.deserialize(tensors["py_state"].numpy())


def _as_path(path: Any) -> str:
    return os.fsdecode(path.numpy() if isinstance(path, EagerTensor | Variable) else path)


@_distribution.by_chief
def _write_now(prefix: str, contents: dict[str, Any]) -> str:
    write_tensors(os.fsencode(prefix), contents)
    return prefix


def _require_trackable(name: str, value: Any) -> None:
    if not isinstance(value, Trackable | Variable) and not is_container(value):
        raise ValueError(
            f"Checkpoint cannot save `{name}`, which is a {type(value).__name__}. It takes "
            "variables, modules, optimizers, tables and other checkpoints, and lists and dicts of "
            "those."
        )


class Checkpoint(Trackable):
    """Saves the variables that its attributes lead to, and restores them by the same paths.

    With `root`, that object's attributes are at the top of the checkpoint, beside the others.
    """

    def __init__(self, root: Any = None, **kwargs: Any) -> None:
        root = root() if isinstance(root, weakref.ref) else root
        if root is not None:
            _require_trackable("root", root)
            self.root = root
        own = children_of(root)
        for name, value in sorted(kwargs.items()):
            _require_trackable(name, value)
            if own.get(name, value) is not value:
                raise ValueError(f"Checkpoint got `{name}`, but `root` has another `{name}`.")
            setattr(self, name, value)

    @property
    def save_counter(self) -> Variable:
        """How often `save` has been called. It is saved too, and numbers the files."""
        state = vars(self)
        if "save_counter" not in state:
            # Outside any strategy, since rank 0 may be saving alone.
            with _context.init_scope(), _distribution.within(None):
                state["save_counter"] = children_of(state.get("root")).get("save_counter")
                if state["save_counter"] is None:
                    state["save_counter"] = Variable(
                        0, False, name="save_counter", dtype=_dtypes.int64
                    )
            self._restore_pending()
        counter: Variable = state["save_counter"]
        return counter

    def _top(self) -> tuple[Any, dict[str, Any]]:
        """The root, and the children that it has here beside its own."""
        return (self.root, children_of(self)) if "root" in vars(self) else (self, {})

    def _graph(self) -> ObjectGraph:
        root, extra = self._top()
        return ObjectGraph(root, lambda item: children_of(item) | (extra if item is root else {}))

    def write(self, file_prefix: Any, options: CheckpointOptions | None = None) -> Any:
        """Writes PREFIX.index and PREFIX.data-*, whole or not at all. Returns the prefix."""
        require_no_v1_graph("Checkpoint")
        is_symbolic = isinstance(file_prefix, Operand) and not _context.executing_eagerly()
        prefix = file_prefix if is_symbolic else _as_path(file_prefix)
        contents = self._graph().contents()
        if _context.executing_eagerly():
            prefix = _write_now(prefix, contents)
        elif _distribution.is_chief():
            write_tensors(prefix if is_symbolic else os.fsencode(prefix), contents)
        for callback in (options and options.experimental_write_callbacks) or ():
            code = getattr(callback, "__code__", None)
            callback(*([] if code is not None and code.co_argcount == 0 else [prefix]))
        return prefix

    def _write_numbered(self, prefix: str, number: Any, options: CheckpointOptions | None) -> str:
        """Counts the save, unless it fails."""
        if not _context.executing_eagerly():
            raise NotImplementedError(
                "save() numbers its files in Python, so a graph cannot call it. Use write()."
            )
        count = int(self.save_counter.assign_add(1))
        try:
            return str(self.write(f"{prefix}-{count if number is None else int(number)}", options))
        except BaseException:
            self.save_counter.assign_sub(1)
            raise

    def save(self, file_prefix: Any, options: CheckpointOptions | None = None) -> str:
        """Writes to PREFIX-N, where N counts the saves, and notes it for `latest_checkpoint`."""
        path = self._write_numbered(_as_path(file_prefix), None, options)
        write_state(os.path.dirname(path), {path: None})
        return path

    def read(self, save_path: Any, options: CheckpointOptions | None = None) -> LoadStatus:
        """`restore` for what `write` wrote: it makes no save counter."""
        if save_path is None:
            return LoadStatus(None, self._graph)
        require_no_v1_graph("Checkpoint")
        restoration = Restoration(_as_path(save_path))
        restoration.start(*self._top())
        return LoadStatus(restoration, self._graph)

    def restore(self, save_path: Any, options: CheckpointOptions | None = None) -> LoadStatus:
        """Gives variables their saved values: at once, or when they come to be attached.

        `save_path` is a prefix, a SavedModel's folder, or None to restore nothing.
        """
        if save_path is None:
            return self.read(None)
        path = _as_path(save_path)
        if _core.is_directory(os.fsencode(path)) and _core.contains_saved_model(os.fsencode(path)):
            folder = os.fsdecode(_core.model_folder(os.fsencode(path)))
            return self.read(os.path.join(folder, "variables", "variables"), options)
        try:
            if (
                "save_counter/.ATTRIBUTES/VARIABLE_VALUE"
                in _core.open_checkpoint(os.fsencode(path)).entries()
            ):
                _ = self.save_counter
        except errors.NotFoundError as error:
            error.message += ". Name a checkpoint by its prefix, as save() returns it."
            raise
        return self.read(path, options)

    def sync(self) -> None:
        """Has no effect, since a write has ended when it returns."""
