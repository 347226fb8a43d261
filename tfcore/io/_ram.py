"""`ram://`: files that live as long as the process. Writing a file makes its directories."""

from __future__ import annotations

import posixpath
import time

from tfcore import errors
from tfcore._locks import new_lock
from tfcore.io._backend import Status, failure


def _key(path: str) -> str:
    return posixpath.normpath("/" + path.partition("://")[2].lstrip("/"))


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.size = len(data)

    def read(self, offset: int, count: int) -> bytes:
        return self._data[offset : offset + count]


class _Writer:
    def __init__(self, backend: RamBackend, path: str, data: bytes) -> None:
        self._backend = backend
        self._path = path
        self._data = bytearray(data)

    def append(self, data: bytes) -> None:
        self._data += data

    def tell(self) -> int:
        return len(self._data)

    def close(self) -> None:
        self._backend.put(self._path, bytes(self._data))


class RamBackend:
    def __init__(self) -> None:
        self._lock = new_lock()
        # The contents, or None for a directory, and the time of change.
        self._entries: dict[str, tuple[bytes | None, int]] = {"/": (None, 0)}

    def put(self, path: str, data: bytes | None) -> None:
        with self._lock:
            parent = f"ram://{posixpath.dirname(_key(path))}"
            status = self.stat(parent)
            if status is None:
                self.put(parent, None)
            elif not status.is_directory:
                raise failure(errors.FAILED_PRECONDITION, path, "Not a directory")
            self._entries[_key(path)] = data, time.time_ns()

    def _contents(self, path: str) -> bytes:
        entry = self._entries.get(_key(path))
        if entry is None:
            raise failure(errors.NOT_FOUND, path, "No such file or directory")
        if entry[0] is None:
            raise failure(errors.FAILED_PRECONDITION, path, "Is a directory")
        return entry[0]

    def open_reader(self, path: str) -> _Reader:
        return _Reader(self._contents(path))

    def open_appender(self, path: str) -> _Writer:
        return _Writer(self, path, self._contents(path) if self.stat(path) else b"")

    def open_writer(self, path: str) -> _Writer:
        if self.stat(path):
            self._contents(path)
        return _Writer(self, path, b"")

    def stat(self, path: str) -> Status | None:
        entry = self._entries.get(_key(path))
        return None if entry is None else Status(len(entry[0] or b""), entry[0] is None, entry[1])

    def list_directory(self, path: str) -> list[str]:
        directory = _key(path)
        with self._lock:
            parts = [posixpath.split(key) for key in self._entries]
        return [name for parent, name in parts if name and parent == directory]

    def make_directory(self, path: str) -> None:
        with self._lock:
            if self.stat(path):
                raise failure(errors.ALREADY_EXISTS, path, "File exists")
            self.put(path, None)

    def remove_file(self, path: str) -> None:
        with self._lock:
            self._contents(path)
            del self._entries[_key(path)]

    def remove_directory(self, path: str) -> None:
        with self._lock:
            status = self.stat(path)
            if status is None:
                raise failure(errors.NOT_FOUND, path, "No such file or directory")
            if not status.is_directory or self.list_directory(path):
                raise failure(errors.FAILED_PRECONDITION, path, "Not an empty directory")
            if _key(path) != "/":
                del self._entries[_key(path)]

    def copy(self, source: str, target: str) -> bool:
        return _key(source) == _key(target) and self.stat(source) is not None

    rename = copy
