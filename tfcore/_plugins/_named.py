"""Loading the libraries that a program names."""

from __future__ import annotations

import errno
import os
from types import ModuleType

from tfcore import _plugins, errors
from tfcore._plugins._records import ALREADY_EXISTS, PluginError, Record

_PathLike = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_modules: dict[str, ModuleType] = {}
_registered_filesystems: set[str] = set()


def _error(code: int, message: str) -> errors.OpError:
    return errors._from_code(code, message)


def _load(path: str, required: bytes = b"") -> Record:
    from tfcore._plugins import _loader

    try:
        return _loader.load_named(os.path.abspath(path), required)
    except PluginError as error:
        raise _error(error.code, f"Cannot load {path}: {error}") from None


def _existing(location: _PathLike) -> str:
    path = os.fsdecode(location)
    if not os.path.exists(path):
        raise OSError(errno.ENOENT, "There is no such library", path)
    return path


def load_op_library(library_filename: _PathLike) -> ModuleType:
    """Load a plugin, and return a module with a function for each of its ops.

    The op `ZeroOut` becomes `zero_out`, which takes its inputs and attributes by position or by
    keyword, and `ZeroOut`, which takes keywords only. A library that is loaded already, by the
    import too, does not start again. Raises `errors.NotFoundError` if it cannot be opened.
    """
    from tfcore._plugins import _wrappers

    path = os.fsdecode(library_filename)
    if os.sep not in path:
        folders = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
        path = next(filter(os.path.isfile, (os.path.join(f, path) for f in folders)), path)
    record = _load(path)
    ops = record.provides.get("op", [])
    key = "\0".join([record.path, *ops])
    if key not in _modules:
        _modules[key] = _wrappers.module_for(record.path, ops)
    return _modules[key]


def load_library(library_location: _PathLike) -> None:
    """Load a plugin of any kind, or each library in a folder. Raises OSError if there is none."""
    path = _existing(library_location)
    if not os.path.isdir(path):
        _load(path)
        return
    for file in filter(_plugins.is_library_name, _plugins.files_in(path)):
        _load(file)


def register_filesystem_plugin(plugin_location: _PathLike) -> None:
    """Load a filesystem plugin. A second call for the same one raises AlreadyExistsError.

    The first call succeeds even if the import has found the plugin, as TensorFlow's would not have.
    """
    record = _load(_existing(plugin_location), b"TF_InitPlugin")
    if record.path in _registered_filesystems:
        raise _error(ALREADY_EXISTS, f"The filesystems of {record.path} are already registered.")
    _registered_filesystems.add(record.path)
