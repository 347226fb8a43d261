"""Filesystems written in Python, which the runtime asks for when no plugin serves a scheme."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from tfcore import errors

_PACKAGES = {
    "gs": "'tfcore[gcs]'",
    "gcs": "'tfcore[gcs]'",
    "s3": "s3fs",
    "s3a": "s3fs",
    "abfs": "adlfs",
    "az": "adlfs",
    "hdfs": "fsspec pyarrow",
    "hf": "huggingface_hub",
    "http": "'fsspec[http]'",
    "https": "'fsspec[http]'",
    "sftp": "'fsspec[sftp]'",
    "ssh": "'fsspec[sftp]'",
    "ftp": "fsspec",
    "memory": "fsspec",
}


class Status(NamedTuple):
    size: int
    is_directory: bool
    mtime_nsec: int = 0
    # Differs between versions of a file, where the store says.
    version: str = ""


class Reader(Protocol):
    size: int

    def read(self, offset: int, count: int) -> bytes: ...


class Writer(Protocol):
    """Nothing of the file appears before `close`."""

    def append(self, data: bytes) -> None: ...
    def tell(self) -> int: ...
    def close(self) -> None: ...


class Backend(Protocol):
    """As csrc/fs/file_system.h says. Paths are whole URIs, and any thread may call."""

    def open_reader(self, path: str) -> Reader: ...
    def open_writer(self, path: str) -> Writer: ...
    def open_appender(self, path: str) -> Writer: ...
    def stat(self, path: str) -> Status | None: ...
    def list_directory(self, path: str) -> list[str]: ...
    def make_directory(self, path: str) -> None: ...
    def remove_file(self, path: str) -> None: ...
    def remove_directory(self, path: str) -> None: ...
    # These two return False to leave the work to the runtime's default.
    def copy(self, source: str, target: str) -> bool: ...
    def rename(self, source: str, target: str) -> bool: ...


def failure(code: int, path: str, cause: object) -> errors.OpError:
    return errors._from_code(code, f"{path}: {cause}")


def find(scheme: str) -> Backend:
    """The extension module calls this."""
    if scheme == "ram":
        from tfcore.io._ram import RamBackend

        return RamBackend()
    try:
        import fsspec

        kind = fsspec.get_filesystem_class(scheme)
    except (ImportError, ValueError) as error:
        raise errors.UnimplementedError(None, None, _advice(scheme, error)) from None
    from tfcore.io._fsspec import FsspecBackend

    return FsspecBackend(kind)


def _advice(scheme: str, error: Exception) -> str:
    message = f"no filesystem serves the scheme '{scheme}'. "
    if scheme in _PACKAGES:
        return message + f"Run `pip install {_PACKAGES[scheme]}`, or install a filesystem plugin"
    if isinstance(error, ImportError) and error.name != "fsspec":
        return message + f"fsspec says: {error}"
    return message + "Install a filesystem plugin for it, or fsspec and a package that adds it"
