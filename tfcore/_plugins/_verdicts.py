"""Remembers how each file's trial went. A cache that cannot be used costs only another trial."""

from __future__ import annotations

import marshal
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import tfcore
from tfcore._native import NATIVE_DIR
from tfcore._plugins._records import Item

PASSED, HUNG, FAILED, UNTRIED = "passed", "hung", "failed", "untried"

_DEFAULT_TIME_LIMIT = 7.0
_HUNG_LIFETIME = 3600
_PRUNING_AGE = 30 * 86400


def time_limit() -> float:
    """How many seconds a plugin may take to start in its trial."""
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get("TFCORE_PLUGIN_TIMEOUT", ""))) < 1e6:
            return seconds
    return _DEFAULT_TIME_LIMIT


def _stamp(path: str) -> str:
    try:
        info = os.stat(path)
    except OSError:
        return "absent"
    return f"{info.st_ino} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"


_real_folder = cache(os.path.realpath)


@cache
def _runtime_stamp() -> str:
    return f"{tfcore.__version__} {_stamp(os.path.join(NATIVE_DIR, 'lib', 'libtfcore.so'))}"


def _folders(create: bool = False) -> Iterator[str]:
    """The user's cache, and then a private temporary folder for when that is read-only."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if os.path.isabs(home):
        folder = os.path.join(home, "tfcore", "plugins")
        if create:
            with suppress(OSError):
                os.makedirs(folder, 0o700, exist_ok=True)
        yield folder
    folder = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"tfcore-plugin-cache-{os.getuid()}")
    with suppress(OSError):
        if create and not os.path.lexists(folder):
            os.mkdir(folder, 0o700)
    with suppress(OSError):
        info = os.lstat(folder)
        if stat.S_ISDIR(info.st_mode) and info.st_uid == os.getuid() and not info.st_mode & 0o22:
            yield folder


class Verdict:
    """The cache's entry for a file as it is now, under this tfcore and this library path."""

    def __init__(self, path: str) -> None:
        linking = [os.environ.get(name, "") for name in ("LD_LIBRARY_PATH", "LD_PRELOAD")]
        folder, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
        key = os.fsencode("\0".join([_real_folder(folder), name, NATIVE_DIR, *linking]))
        self._name = f"{int.from_bytes(key, 'little') % (2**127 - 25):032x}"
        self._heading = key + f"\0{_runtime_stamp()} {_stamp(path)}\n".encode()
        self._file = ""
        #: After `recall`, whether the last process that trusted the plugin died as it started.
        self.was_fatal = False

    def recall(self) -> tuple[str, list[Item]] | None:
        """Give PASSED with what the plugin provides, or HUNG. Other failures are tried again."""
        entries = []
        for folder in _folders():
            file = f"{folder}/{self._name}"
            with suppress(OSError), open(file, "rb", buffering=0) as stream:
                entries.append((os.fstat(stream.fileno()).st_mtime, file, stream.read()))
        if not entries:
            return None
        written, self._file, data = max(entries)
        self.was_fatal = self._has_dead_mark()
        if not data.startswith(self._heading):
            return None
        try:
            outcome, limit, items, stamps = marshal.loads(data[len(self._heading) :])
        except (EOFError, ValueError, TypeError):
            return None
        if outcome == HUNG:
            is_fresh = abs(time.time() - written) < _HUNG_LIFETIME and time_limit() <= limit
            return (HUNG, []) if is_fresh else None
        is_current = all(_stamp(library) == stamp for library, stamp in stamps.items())
        return (PASSED, items) if outcome == PASSED and is_current and not self.was_fatal else None

    def store(self, outcome: str, items: list[Item], libraries: list[str]) -> None:
        """`libraries` are those that the plugin loaded: a change to one calls for a new trial."""
        stamps = {library: _stamp(library) for library in libraries}
        data = self._heading + marshal.dumps((outcome, time_limit(), items, stamps))
        for folder in _folders(create=True):
            file = os.path.join(folder, self._name)
            draft = f"{file}.{os.urandom(8).hex()}"
            try:
                with open(draft, "xb") as stream:
                    stream.write(data)
                os.replace(draft, file)
            except OSError:
                _remove(draft)
                continue
            self._file = file
            if outcome == PASSED:
                _remove(f"{file}.starting")
            _prune(folder)
            return

    @contextmanager
    def relied_on(self) -> Iterator[None]:
        """Leaves a mark while the plugin starts, so that if it dies now it is tried again."""
        mark = f"{self._file}.starting"
        if self._file:
            with suppress(OSError):
                os.symlink(str(os.getpid()), mark)
        yield
        if self._file:
            _remove(mark)

    def _has_dead_mark(self) -> bool:
        try:
            process = int(os.readlink(f"{self._file}.starting"))
            os.kill(process, 0)
        except ProcessLookupError:
            return True
        except (OSError, ValueError, OverflowError):
            return False
        return process == os.getpid()


def _remove(file: str) -> None:
    with suppress(OSError):
        os.unlink(file)


def _prune(folder: str) -> None:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if time.time() - entry.stat(follow_symlinks=False).st_mtime > _PRUNING_AGE:
                _remove(entry.path)
