"""What is known of each plugin file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

#: What a plugin registers: a kind, such as "op", and a name.
Item = tuple[str, str]

UNKNOWN, INVALID_ARGUMENT, DEADLINE_EXCEEDED, NOT_FOUND, ALREADY_EXISTS, INTERNAL = (
    2,
    3,
    4,
    5,
    6,
    13,
)


class PluginError(Exception):
    """Why a file cannot be used (a clause), what to do (a sentence), and TensorFlow's code."""

    def __init__(self, reason: str, remedy: str, code: int = NOT_FOUND) -> None:
        super().__init__(f"{reason}. {remedy}")
        self.reason, self.remedy, self.code = reason, remedy, code


class NotOurs(Exception):
    """The file is some other program's. The message is a clause that says why."""


class Record(dict[str, Any]):
    """What became of one file. Read a field as an attribute or by key."""

    #: Where the file was found.
    path: str
    #: "loaded", "failed", "disabled", or "ignored" for a file that is some other program's.
    status: str
    #: Why the file was not loaded, or why it has no device although it was; otherwise empty.
    reason: str
    #: What to do about that; otherwise empty.
    remedy: str
    #: The names that the plugin registered, by kind, as in `{"op": ["SoftShrink"]}`.
    provides: dict[str, list[str]]

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"A plugin's record has no field '{name}'.")
        return self[name]


def new_record(
    path: str, status: str, reason: str = "", remedy: str = "", items: Iterable[Item] = ()
) -> Record:
    provides: dict[str, list[str]] = {}
    for kind, name in items:
        provides.setdefault(kind, []).append(name)
    return Record(path=path, status=status, reason=reason, remedy=remedy, provides=provides)


def split_items(text: bytes) -> list[Item]:
    """Read what `_core.load_plugin` reports of a success."""
    fields = (field.decode(errors="surrogateescape") for field in text.split(b"\0") if field)
    return [(kind, name) for kind, _, name in (field.partition(" ") for field in fields)]
