"""Finds plugin libraries and starts them. With none installed, this only lists a few folders."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
import warnings
from collections.abc import Iterator

#: A sound library with no sign of our ABI is never run. Outside these folders it is taken for some
#: other program's, and passed over in silence.
_OWN_FOLDERS = ("tensorflow-plugins", "tfcore-plugins")

#: The ops that each loaded library brought kernels for, by its path.
loaded: dict[str, list[str]] = {}


def _search_roots() -> Iterator[str]:
    """Yield `sys.path` without the working and script directories, which may hold anything."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    excluded = {os.path.dirname(os.path.realpath(script))} if isinstance(script, str) else set()
    with contextlib.suppress(OSError):  # The working directory may have been removed.
        excluded.add(os.getcwd())
    for entry in sys.path:
        if not isinstance(entry, str) or not os.path.isabs(entry):
            continue
        root = os.path.realpath(entry)
        if root not in excluded or os.path.basename(root) in ("site-packages", "dist-packages"):
            yield root


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _is_library_name(name: str) -> bool:
    return name.endswith((".so", ".dylib")) or ".so." in name


def _candidates() -> Iterator[str]:
    for root in dict.fromkeys(_search_roots()):
        for name in sorted(name for name in _entries(root) if name.endswith("-plugins")):
            folder = os.path.join(root, name)
            files = sorted(filter(_is_library_name, _entries(folder)))
            yield from (os.path.join(folder, file) for file in files)


def _skip(path: str, reason: str) -> None:
    message = f"tfcore: skipped plugin {path}: {reason}"
    try:
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    except RuntimeWarning:  # Under `-W error`, a bad plugin still must not break the import.
        print(message, file=sys.stderr)


def _load(path: str) -> None:
    from tfcore._plugins import _library

    folder = os.path.dirname(path)
    try:
        library = _library.read(path)
    except _library.PluginError as error:
        _skip(path, str(error))
        return
    if not library.entry_points:
        if library.calls_runtime or os.path.basename(folder) in _OWN_FOLDERS:
            _skip(path, "it does not define TF_InitKernel. Rebuild or remove it.")
        return
    if os.stat(folder).st_mode & stat.S_IWOTH:
        _skip(path, f"anyone may write to its folder. Run `chmod o-w {folder}`.")
        return
    try:
        loaded[path] = _library.start(library)
    except _library.PluginError as error:
        _skip(path, str(error))


def load_all() -> None:
    """Start each plugin once, however many paths lead to it. One that fails costs a warning."""
    seen: set[str] = set()
    for path in _candidates():
        real = os.path.realpath(path)
        if real not in seen:
            seen.add(real)
            _load(path)
