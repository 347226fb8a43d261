"""Any of fsspec's filesystems, with caches, and with uploads that appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
import posixpath
import tempfile
import uuid
import weakref
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

import fsspec

from tfcore import errors
from tfcore.io._backend import Status, failure
from tfcore.io._caches import LruCache, setting

_MEGABYTE = 1 << 20
# Stores of objects in buckets. An upload appears there only when it is complete, and a directory
# is no more than a common start of names.
_OBJECT_STORES = {"gs", "gcs", "s3", "s3a", "abfs", "az", "oss", "oci"}
_CODES: dict[type[BaseException], int] = {
    FileNotFoundError: errors.NOT_FOUND,
    FileExistsError: errors.ALREADY_EXISTS,
    PermissionError: errors.PERMISSION_DENIED,
    IsADirectoryError: errors.FAILED_PRECONDITION,
    NotADirectoryError: errors.FAILED_PRECONDITION,
    NotImplementedError: errors.UNIMPLEMENTED,
    TimeoutError: errors.DEADLINE_EXCEEDED,
    ConnectionError: errors.UNAVAILABLE,
    ValueError: errors.INVALID_ARGUMENT,
}
_HTTP_CODES = {
    401: errors.UNAUTHENTICATED,
    403: errors.PERMISSION_DENIED,
    429: errors.UNAVAILABLE,
    503: errors.UNAVAILABLE,
}


@contextlib.contextmanager
def _reporting(uri: str) -> Iterator[None]:
    try:
        yield
    except errors.OpError:
        raise
    except Exception as error:
        code = next((c for kind, c in _CODES.items() if isinstance(error, kind)), errors.UNKNOWN)
        code = _HTTP_CODES.get(getattr(error, "code", 0), code)
        raise failure(code, uri, f"{type(error).__name__}: {error}") from error


def _status_of(info: dict[str, Any]) -> Status:
    def first(*keys: str) -> Any:
        return next((info[key] for key in keys if info.get(key) is not None), None)

    time = first("mtime", "LastModified", "last_modified", "created")
    seconds = time.timestamp() if isinstance(time, datetime) else time
    return Status(
        size=int(info.get("size") or 0),
        is_directory=info.get("type") == "directory",
        mtime_nsec=int(seconds * 1e9) if isinstance(seconds, int | float) else 0,
        version=str(first("generation", "ETag", "etag") or time or ""),
    )


class _Place(NamedTuple):
    """A URI, with the filesystem that has it and its name there."""

    uri: str
    store: Any
    name: str

    def beside(self, base_name: str) -> str:
        return posixpath.join(posixpath.dirname(self.name), base_name)


class _Reader:
    def __init__(self, backend: FsspecBackend, uri: str, status: Status) -> None:
        self._backend = backend
        self._uri = uri
        self._status = status
        self.size = status.size
        # Where a store has no versions, blocks are kept for this reader alone.
        self._version = status if status.version else object()

    def read(self, offset: int, count: int) -> bytes:
        end = min(offset + count, self.size)
        size, blocks = self._backend.block_size, self._backend.blocks
        if offset >= end:
            return b""
        if size == 0 or end - offset > size:
            return self._fetch(offset, end)
        pieces = []
        for start in range(offset - offset % size, end, size):
            key = self._uri, self._version, start
            block = blocks.get(key)
            if block is None:
                block = self._fetch(start, min(start + size, self.size))
                blocks.put(key, block, len(block))
            pieces.append(block[max(offset - start, 0) : end - start])
        return b"".join(pieces)

    def _fetch(self, start: int, end: int) -> bytes:
        place = self._backend.locate(self._uri)
        with _reporting(self._uri):
            if end - start == self.size:
                data = bytes(place.store.cat_file(place.name))
            else:
                data = bytes(place.store.cat_file(place.name, start=start, end=end))
        if len(data) != end - start or self._backend.stat(self._uri) != self._status:
            self._backend.forget(self._uri)
            raise failure(errors.ABORTED, self._uri, "the file changed while it was being read")
        return data


class _Writer:
    """Gathers the contents in a local file."""

    def __init__(self, backend: FsspecBackend, uri: str) -> None:
        self._backend = backend
        self._uri = uri
        self._spool = tempfile.NamedTemporaryFile(prefix="tfcore-upload-")  # noqa: SIM115
        weakref.finalize(self, self._spool.close).atexit = False

    def append(self, data: bytes) -> None:
        with _reporting(self._uri):
            self._spool.write(data)

    def tell(self) -> int:
        return self._spool.tell()

    def close(self) -> None:
        with _reporting(self._uri), self._spool:
            self._spool.flush()
            self._backend.upload(self._spool.name, self._uri)


class FsspecBackend:
    def __init__(self, kind: Any) -> None:
        protocols = {kind.protocol} if isinstance(kind.protocol, str) else set(kind.protocol)
        self._is_object_store = bool(protocols & _OBJECT_STORES)
        self._has_markers = "gs" in protocols
        capacity = setting("TFCORE_READ_CACHE_MB", 64) * _MEGABYTE
        self.block_size = int(min(setting("TFCORE_READ_BLOCK_MB", 4) * _MEGABYTE, capacity))
        self.blocks: LruCache[tuple[str, object, int], bytes] = LruCache(capacity)
        self._statuses: LruCache[str, Status] = LruCache(
            setting("TFCORE_STAT_CACHE_ENTRIES", 1024), setting("TFCORE_STAT_CACHE_SECONDS", 5)
        )
        # Those that were made here, in a store that has no way to keep an empty one.
        self._empty_directories: set[str] = set()

    def locate(self, uri: str) -> _Place:
        with _reporting(uri):
            # fsspec keeps its instances, and makes new ones after a fork.
            store, name = fsspec.core.url_to_fs(uri)
        return _Place(uri, store, name.rstrip("/") or name)

    def forget(self, uri: str) -> None:
        """After a change. Directories above may have come or gone with it."""
        uri = uri.rstrip("/")
        self._statuses.discard(lambda key: uri == key or uri.startswith(key + "/"))
        self.blocks.discard(lambda key: key[0] == uri)

    def stat(self, path: str) -> Status | None:
        key = path.rstrip("/")
        status = self._statuses.get(key)
        if status is not None:
            return status
        place = self.locate(path)
        with _reporting(path):
            # The store's own listings never expire.
            place.store.invalidate_cache()
            try:
                status = _status_of(place.store.info(place.name))
            except (FileNotFoundError, NotADirectoryError):
                return Status(0, True) if key in self._empty_directories else None
        self._statuses.put(key, status)
        return status

    def _require_file(self, path: str) -> Status:
        status = self.stat(path)
        if status is None:
            raise failure(errors.NOT_FOUND, path, "No such file or directory")
        if status.is_directory:
            raise failure(errors.FAILED_PRECONDITION, path, "Is a directory")
        return status

    def open_reader(self, path: str) -> _Reader:
        # Asked afresh, so that a file that was replaced is never read by its old size.
        self._statuses.discard(path.__eq__)
        return _Reader(self, path, self._require_file(path))

    def open_writer(self, path: str) -> _Writer:
        with _reporting(path):
            return _Writer(self, path)

    def open_appender(self, path: str) -> _Writer:
        writer = self.open_writer(path)
        if self.stat(path) is not None:
            reader = self.open_reader(path)
            for offset in range(0, reader.size, 16 * _MEGABYTE):
                writer.append(reader.read(offset, 16 * _MEGABYTE))
        return writer

    def upload(self, local_path: str, uri: str) -> None:
        place = self.locate(uri)
        try:
            if self._is_object_store:
                place.store.put_file(local_path, place.name)
            else:
                self._upload_and_rename(local_path, place)
        finally:
            self.forget(uri)

    def _upload_and_rename(self, local_path: str, place: _Place) -> None:
        status = self.stat(place.uri)
        if status is not None and status.is_directory:
            raise IsADirectoryError(place.name)
        draft = place.beside(f".tfcore-{os.getpid()}-{uuid.uuid4().hex}.tmp")
        try:
            place.store.put_file(local_path, draft)
            self._move_file(place.store, draft, place.name)
        except BaseException:
            with contextlib.suppress(Exception):
                place.store.rm_file(draft)
            raise

    @staticmethod
    def _move_file(store: Any, source: str, target: str) -> None:
        # fsspec's own `mv` takes names as patterns. A store that can rename replaces it.
        if type(store).mv is not fsspec.AbstractFileSystem.mv:
            store.mv(source, target)
            return
        try:
            store.cp_file(source, target)
        except NotImplementedError:
            store.pipe_file(target, store.cat_file(source))
        store.rm_file(source)

    def list_directory(self, path: str) -> list[str]:
        place = self.locate(path)
        key = path.rstrip("/")
        with _reporting(path):
            place.store.invalidate_cache()
            try:
                entries = place.store.ls(place.name, detail=True)
            except FileNotFoundError:
                if key not in self._empty_directories:
                    raise
                entries = []
        # An object store lists a directory's marker under the directory's own name.
        names = [entry["name"].rstrip("/") for entry in entries]
        names = [name for name in names if name.lstrip("/") != place.name.strip("/")]
        names += [made for made in list(self._empty_directories) if posixpath.dirname(made) == key]
        return [posixpath.basename(name) for name in names]

    def make_directory(self, path: str) -> None:
        if self.stat(path) is not None:
            raise failure(errors.ALREADY_EXISTS, path, "File exists")
        place = self.locate(path)
        with _reporting(path):
            if self._is_object_store and "/" not in place.name:
                raise FileNotFoundError("there is no such bucket")
            if self._has_markers:
                place.store.pipe_file(place.name + "/", b"")
            elif not self._is_object_store:
                place.store.mkdir(place.name, create_parents=False)
        if self.stat(path) is None:
            self._empty_directories.add(path.rstrip("/"))

    def remove_file(self, path: str) -> None:
        self._require_file(path)
        place = self.locate(path)
        with _reporting(path):
            try:
                place.store.rm_file(place.name)
            finally:
                self.forget(path)

    def remove_directory(self, path: str) -> None:
        if self.list_directory(path):
            raise failure(errors.FAILED_PRECONDITION, path, "Directory not empty")
        place = self.locate(path)
        # Neither a bucket nor the root is ever removed.
        with _reporting(path), contextlib.suppress(FileNotFoundError):
            if self._has_markers and "/" in place.name:
                place.store.rm_file(place.name + "/")
            elif not self._is_object_store and place.name.strip("/"):
                place.store.rmdir(place.name)
        self._empty_directories.discard(path.rstrip("/"))
        self.forget(path)

    def copy(self, source: str, target: str) -> bool:
        self._require_file(source)
        old, new = self.locate(source), self.locate(target)
        if old.store is not new.store:
            return False
        if old.name == new.name:
            return True
        if not self._is_object_store:
            return False
        with _reporting(source):
            try:
                old.store.cp_file(old.name, new.name)
            finally:
                self.forget(target)
        return True

    def rename(self, source: str, target: str) -> bool:
        old, new = self.locate(source), self.locate(target)
        status = self.stat(source)
        if status is None or old.store is not new.store:
            return False
        if old.name == new.name:
            return True
        if status.is_directory or self._is_object_store:
            return False
        with _reporting(source):
            try:
                self._move_file(old.store, old.name, new.name)
            finally:
                self.forget(source)
                self.forget(target)
        return True
