"""Files and directories on any filesystem: local, a plugin's, or one of fsspec's."""

from __future__ import annotations

import os as _os
import posixpath as _posixpath
from collections.abc import Callable as _Callable, Iterable as _Iterable, Iterator as _Iterator
from typing import NamedTuple as _NamedTuple

from tfcore import _core, _missing, errors as _errors
from tfcore.io._file import GFile as GFile, PathLike as _PathLike, stat_of as _stat_of


class _FileStatistics(_NamedTuple):
    length: int
    is_directory: bool
    mtime_nsec: int


def exists(path: _PathLike) -> bool:
    return _core.file_exists(_os.fsencode(path))


def isdir(path: _PathLike) -> bool:
    """False also if the path cannot be examined."""
    try:
        return _core.is_directory(_os.fsencode(path))
    except _errors.OpError:
        return False


def stat(path: _PathLike) -> _FileStatistics:
    """The path's `length`, `is_directory` and `mtime_nsec`."""
    return _FileStatistics(*_stat_of(_os.fsencode(path)))


def listdir(path: _PathLike) -> list[str]:
    """The names in a directory, sorted. Raises NotFoundError if it is no directory."""
    encoded = _os.fsencode(path)
    try:
        is_directory = _core.is_directory(encoded)
    except _errors.UnimplementedError as error:
        raise _errors.NotFoundError(None, None, error.message) from None
    if not is_directory:
        raise _errors.NotFoundError(None, None, f"Could not find directory {_os.fsdecode(path)}")
    return [_os.fsdecode(name) for name in _core.file_list(encoded)]


def glob(pattern: _PathLike | _Iterable[_PathLike]) -> list[str]:
    """The paths that match a pattern, or each of several, with `*`, `?` and `[...]`."""
    patterns = [pattern] if isinstance(pattern, str | bytes | _os.PathLike) else pattern
    return [_os.fsdecode(path) for one in patterns for path in _core.file_match(_os.fsencode(one))]


def walk(
    top: _PathLike,
    topdown: bool = True,
    onerror: _Callable[[_errors.OpError], object] | None = None,
) -> _Iterator[tuple[str, list[str], list[str]]]:
    """Gives (directory, subdirectories, files) for a tree, as `os.walk` does."""
    top = _os.fsdecode(top)
    try:
        names = listdir(top)
    except _errors.NotFoundError as error:
        if onerror is not None:
            onerror(error)
        return
    directories: list[str] = []
    files: list[str] = []
    for name in names:
        (directories if isdir(join(top, name)) else files).append(name)
    if topdown:
        yield top, directories, files
    for name in directories:
        yield from walk(join(top, name), topdown, onerror)
    if not topdown:
        yield top, directories, files


def join(path: _PathLike, *paths: _PathLike) -> str:
    """Like `os.path.join`, but with forward slashes in a URI on any system."""
    first = _os.fsdecode(path)
    rest = [_os.fsdecode(part) for part in paths]
    return _posixpath.join(first, *rest) if "://" in first else _os.path.join(first, *rest)


def mkdir(path: _PathLike) -> None:
    """Makes a directory whose parent exists. It may exist itself."""
    try:
        _core.file_make_directory(_os.fsencode(path))
    except _errors.AlreadyExistsError:
        if not isdir(path):
            raise


def makedirs(path: _PathLike) -> None:
    """Makes a directory and its parents, so far as they are missing."""
    _core.file_make_directories(_os.fsencode(path))


def remove(path: _PathLike) -> None:
    """Deletes a file."""
    _core.file_remove(_os.fsencode(path))


def rmtree(path: _PathLike) -> None:
    """Deletes a directory with all that is in it. Links are deleted, and not followed."""
    _core.file_remove_tree(_os.fsencode(path))


def _free_target(path: _PathLike, overwrite: bool) -> bytes:
    if not overwrite and exists(path):
        message = f"{_os.fsdecode(path)}: file already exists. Pass overwrite=True to replace it"
        raise _errors.AlreadyExistsError(None, None, message)
    return _os.fsencode(path)


def copy(src: _PathLike, dst: _PathLike, overwrite: bool = False) -> None:
    """Copies a file, also to another filesystem. `dst` names the new file, not its directory."""
    _core.file_copy(_os.fsencode(src), _free_target(dst, overwrite))


def rename(src: _PathLike, dst: _PathLike, overwrite: bool = False) -> None:
    """Moves a file or a directory within one filesystem."""
    _core.file_rename(_os.fsencode(src), _free_target(dst, overwrite))


def get_registered_schemes() -> list[str]:
    """The built-in schemes and those of plugins. fsspec's are found only when a path names one."""
    return list(dict.fromkeys([*map(_os.fsdecode, _core.file_schemes()), "ram"]))


__getattr__ = _missing.module_getattr(__name__)
