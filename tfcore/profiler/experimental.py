"""Records ops, your own spans and what profiler plugins add, for TensorBoard and Perfetto."""

from __future__ import annotations

import os
import socket
import time
import warnings
from typing import Any, NamedTuple

from tfcore import _core, _missing, errors
from tfcore.io import gfile
from tfcore.profiler import _reports

__all__ = ["Profile", "ProfilerOptions", "Trace", "start", "stop"]

_logdir: str | None = None


class ProfilerOptions(NamedTuple):
    """At host level 1 a profile has `Trace` spans, and from 2 on ops too. At device level 0 the
    plugins are left out. `delay_ms` is a wait before it starts. Python calls are never traced.
    """

    host_tracer_level: int = 2
    python_tracer_level: int = 0
    device_tracer_level: int = 1
    delay_ms: int | None = None


def start(logdir: str | os.PathLike[str], options: ProfilerOptions | None = None) -> None:
    """Starts the process's one profile. Raises AlreadyExistsError if it is running."""
    global _logdir
    options = options or ProfilerOptions()
    folder = os.fspath(logdir)
    # A folder that cannot be made should fail now, and not after the work has been measured.
    gfile.makedirs(folder)
    time.sleep((options.delay_ms or 0) / 1000)
    _core.start_profile(options.host_tracer_level, options.device_tracer_level > 0)
    _logdir = folder


def stop(save: bool = True) -> None:
    """Ends the profile, and writes three files to `LOGDIR/plugins/profile/TIME`.

    They are `HOST.xplane.pb` for TensorBoard, `HOST.trace.json` for Perfetto, and `HOST.ops.txt`.
    Raises UnavailableError if none is running.
    """
    global _logdir
    host = socket.gethostname()
    try:
        if _logdir is not None:
            _core.synchronize_devices()
    finally:
        logdir, _logdir = _logdir, None
        space = _core.stop_profile(host)
    if not save or logdir is None:
        return
    # Profiles that end within one second get a folder each.
    folder = first = gfile.join(logdir, "plugins", "profile", time.strftime("%Y_%m_%d_%H_%M_%S"))
    file_name, repeats = f"{host}.xplane.pb", 0
    while gfile.exists(gfile.join(folder, file_name)):
        repeats += 1
        folder = f"{first}_{repeats}"
    gfile.makedirs(folder)
    _write(gfile.join(folder, file_name), space)
    try:
        events = _reports.read_events(space)
    except errors.OpError as error:
        warnings.warn(f"only {file_name} was written: {error.message}", stacklevel=2)
        return
    _write(gfile.join(folder, f"{host}.trace.json"), _reports.chrome_trace(events))
    table = _reports.format_op_times(_reports.op_times(events))
    _write(gfile.join(folder, f"{host}.ops.txt"), table.encode())


def _write(path: str, content: bytes) -> None:
    with gfile.GFile(path, "wb") as file:
        file.write(content)


class Profile:
    """Profiles a `with` block."""

    def __init__(
        self, logdir: str | os.PathLike[str], options: ProfilerOptions | None = None
    ) -> None:
        self._logdir = logdir
        self._options = options

    def __enter__(self) -> None:
        start(self._logdir, self._options)

    def __exit__(self, *exception: object) -> None:
        stop()


class Trace:
    """Records a `with` block as a span of the running profile, with the keywords as its stats."""

    def __init__(self, name: str, **kwargs: Any) -> None:
        self._name = name
        self._notes = kwargs
        self._start = 0

    def set_metadata(self, **kwargs: Any) -> None:
        """Adds stats that were not known when the span began."""
        self._notes.update(kwargs)

    def __enter__(self) -> Trace:
        self._start = time.time_ns()
        return self

    def __exit__(self, *exception: object) -> None:
        if _logdir is not None:
            notes = [(key, str(value)) for key, value in self._notes.items()]
            _core.record_span(self._name, self._start, time.time_ns(), notes)


__getattr__ = _missing.module_getattr(__name__)
