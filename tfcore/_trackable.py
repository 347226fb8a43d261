"""The base of objects whose attributes are saved, and the hooks of a restore that is put off."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from tfcore._objects.restore import Attempt

#: By the id of an object that still lacks some of what a checkpoint has for it.
waiting: dict[int, list[Attempt]] = {}
#: The ids of those that wait for an item of a list or dict, whose arrival nothing announces.
waiting_for_items: set[int] = set()
#: All eager variables, by id.
variables: WeakValueDictionary[int, Any] = WeakValueDictionary()
#: Assets by the id of their path's tensor, which a function must capture and not copy.
assets: WeakValueDictionary[int, Any] = WeakValueDictionary()


def retry(object_id: int) -> None:
    for attempt in list(waiting.get(object_id, ())):
        attempt.run()


def retry_items() -> None:
    for object_id in list(waiting_for_items):
        for attempt in list(waiting.get(object_id, ())):
            if attempt.has_new_items():
                attempt.run()


class Trackable:
    """Checkpoints and SavedModels follow its attributes, through lists, tuples and dicts."""

    def _tracked(self) -> dict[str, Any]:
        return dict(vars(self))

    def _restore_pending(self) -> None:
        retry(id(self))

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if waiting:
            retry(id(self))


class Untracked(list[Any]):
    """A list that only repeats what other attributes lead to, and so is not saved."""


class HandleOnFirstUse:
    """Serves the `_handle` of an unrestored variable, while a list or dict waits for items.

    The variable may have become such an item since, and then has its value restored first.
    """

    def __get__(self, variable: Any, owner: type | None = None) -> Any:
        if variable is None:
            return self
        state = vars(variable)
        if "_unsettled_handle" not in state:
            raise AttributeError("The variable has no handle: its __init__ has not run.")
        handle = state["_unsettled_handle"]
        retry_items()
        if not waiting_for_items:
            state["_handle"] = handle
        return handle


def watch_first_use(variable: Any) -> None:
    state, variables[id(variable)] = vars(variable), variable
    if waiting_for_items and "_handle" in state:
        state["_unsettled_handle"] = state["_handle"]
        del state["_handle"]


def stop_watching(variable: Any) -> None:
    state = vars(variable)
    state.setdefault("_handle", state.get("_unsettled_handle"))
