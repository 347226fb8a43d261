"""The trial, as its own process sees it. It reports on a pipe: READY, and later its result."""

from __future__ import annotations

import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress

from tfcore._plugins import _binding, _reading

READY, END = b"R", b"\0\0end"
#: A kind of item in a result that names a file that the plugin loaded.
LIBRARY = "library"
_GRACE_SECONDS = 10


def mapped_files() -> set[bytes]:
    try:
        with open("/proc/self/maps", "rb") as maps:
            paths = {line.rstrip(b"\n").split(None, 5)[-1] for line in maps}
    except OSError:
        return set()
    return {path for path in paths if b".so" in path and os.path.isfile(path)}


def start_library(path: str) -> tuple[int, bytes]:
    before = mapped_files()
    opening = _binding.Opening()
    code, text = opening.load(path, _reading.read_library(path, is_meant=True, is_named=True))
    if code == 0:
        files = (mapped_files() - before) | set(map(os.fsencode, opening.copied_files))
        text += b"".join(b"%s %s\0" % (LIBRARY.encode(), file) for file in sorted(files))
    return code, text


def run(start: Callable[[str], tuple[int, bytes]], path: str, report: int, limit: float) -> None:
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # If the parent is killed, nothing else would end a plugin that hangs.
    with suppress(ValueError):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(int(limit) + _GRACE_SECONDS)
    os.set_inheritable(report, False)
    process = os.getpid()
    os.write(report, READY)
    try:
        code, text = start(path)
    except Exception as error:
        code, text = 2, f"it could not be prepared for loading ({error})".encode(errors="replace")
    if os.getpid() == process:  # The plugin may have forked.
        with open(report, "wb") as pipe:
            pipe.write(b"%d %s%s" % (code, text, END))
