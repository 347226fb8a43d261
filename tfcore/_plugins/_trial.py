"""Tries plugins in child processes, several at once, so that a crash or a hang harms nobody.

A library is tried in a new interpreter. Where none starts (a frozen app, an embedded Python, an
emulator), and for a Python plugin, which needs the package as it stands, the child is a fork.
"""

from __future__ import annotations

import faulthandler
import fcntl
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

from tfcore._native import NATIVE_DIR
from tfcore._plugins import _child
from tfcore._plugins._verdicts import time_limit

Start = Callable[[str], tuple[int, bytes]]

_AT_ONCE = 16
_STARTUP_SECONDS = 30
_KEPT_OUTPUT = 4096
_PAUSE_SECONDS = 0.004
_REPORT_DESCRIPTOR = 99  # out of the way of any that a plugin expects
# An empty stand-in for the package spares the child NumPy, and the other plugins.
_BOOTSTRAP = f"""
import sys
package = sys.modules["tfcore"] = type(sys)("tfcore")
package.__path__ = sys.argv[3:]
from tfcore._plugins import _child
_child.run(_child.start_library, sys.argv[1], {_REPORT_DESCRIPTOR}, float(sys.argv[2]))
"""


def _can_spawn() -> bool:
    is_python = os.path.basename(sys.executable or "").lower().startswith("python")
    return is_python and not getattr(sys, "frozen", False) and hasattr(os, "posix_spawn")


class Trial:
    """One plugin's child process, and afterwards how that went."""

    def __init__(self, path: str, start: Start = _child.start_library, fork: bool = False) -> None:
        self.path = path
        self.is_fork = fork or not _can_spawn()
        #: The end of what the child printed.
        self.output = b""
        self.timed_out = False
        #: Minus the signal's number if one ended the child; None if it is not known.
        self.exit_status: int | None = None
        self._start = start
        self._report = b""
        self._process = 0
        self._pipes: dict[int, bool] = {}  # each with whether it carries the report
        self._deadline = 0.0

    @property
    def has_begun(self) -> bool:
        """False if no child process could get as far as the plugin."""
        return self._report.startswith(_child.READY)

    @property
    def result(self) -> tuple[int, bytes] | None:
        """What `_core.load_plugin` returned, if it did."""
        if not self._report.endswith(_child.END):
            return None
        code, _, text = self._report[len(_child.READY) : -len(_child.END)].partition(b" ")
        return (int(code), text) if code.isdigit() else None

    def launch(self) -> None:
        self.output, self.timed_out, self.exit_status = b"", False, None
        self._deadline = time.monotonic() + _STARTUP_SECONDS
        writers = []
        try:
            for is_report in (False, True):
                reader, writer = os.pipe()
                self._pipes[reader] = is_report
                os.set_blocking(reader, False)
                try:  # Where the standard streams are closed, a new pipe takes their numbers.
                    writers.append(fcntl.fcntl(writer, fcntl.F_DUPFD_CLOEXEC, 10))
                finally:
                    os.close(writer)
            self._process = (self._fork if self.is_fork else self._spawn)(*writers)
        except (OSError, RuntimeError):
            self._process = 0
        finally:
            for writer in writers:
                os.close(writer)

    def _spawn(self, output: int, report: int) -> int:
        package = os.path.dirname(os.path.dirname(__file__))
        command = [sys.executable, "-I", "-S", "-B", "-c", _BOOTSTRAP]
        command += [self.path, str(time_limit()), package, NATIVE_DIR]
        actions: list[tuple[int | str, ...]] = [
            (os.POSIX_SPAWN_DUP2, output, 1),
            (os.POSIX_SPAWN_DUP2, output, 2),
            (os.POSIX_SPAWN_DUP2, report, _REPORT_DESCRIPTOR),
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        ]
        return os.posix_spawn(command[0], command, os.environ, file_actions=actions, setpgroup=0)

    def _fork(self, output: int, report: int) -> int:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about forking a process that has threads
            process = os.fork()
        if process:
            return process
        try:
            os.setpgid(0, 0)
            faulthandler.disable()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output, 1)
            os.dup2(output, 2)
            # The old streams may lead elsewhere, and hold text that the parent has yet to flush.
            _old_streams = sys.stdout, sys.stderr
            sys.stdout = sys.stderr = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
            _child.run(self._start, self.path, report, time_limit())
        finally:
            os._exit(0)

    def _read(self) -> bool:
        """Takes what the pipes hold, and says whether that was anything."""
        has_read = False
        for pipe, is_report in list(self._pipes.items()):
            try:
                data = os.read(pipe, 1 << 16)
            except BlockingIOError:
                continue
            if not data:
                del self._pipes[pipe]
                os.close(pipe)
            elif is_report:
                if not self._report:
                    self._deadline = time.monotonic() + time_limit()
                self._report += data
                has_read = True
            else:
                self.output = (self.output + data)[-_KEPT_OUTPUT:]
        return has_read

    def _has_exited(self) -> bool:
        try:
            process, status = os.waitpid(self._process, os.WNOHANG)
        except ChildProcessError:  # The program ignores SIGCHLD, or reaps children itself.
            return True
        if process:
            self.exit_status = os.waitstatus_to_exitcode(status)
        return bool(process)

    def advance(self) -> bool:
        """Says whether the trial is still running."""
        self._read()
        has_failed = self.result is not None and self.result[0] != 0
        if self._process and not has_failed and not self._has_exited():
            if time.monotonic() < self._deadline:
                return True
            self.timed_out = True
        while self._read():
            pass
        self.stop()
        if self.has_begun or self.is_fork:
            return False
        self.is_fork = True
        self.launch()
        return True

    def stop(self) -> None:
        """Ends the child, and whatever it started."""
        if self._process:
            with suppress(OSError):
                os.killpg(self._process, signal.SIGKILL)
            # A process that is stuck inside a driver may never go.
            patience = time.monotonic() + 1
            while (
                self.exit_status is None and time.monotonic() < patience and not self._has_exited()
            ):
                time.sleep(0.001)
            self._process = 0
        while self._pipes:
            os.close(self._pipes.popitem()[0])


def run(trials: Sequence[Trial]) -> None:
    waiting = list(reversed(trials))
    running: list[Trial] = []
    try:
        while waiting or running:
            while waiting and len(running) < _AT_ONCE:
                running.append(waiting.pop())
                running[-1].launch()
            time.sleep(_PAUSE_SECONDS)
            running = [trial for trial in running if trial.advance()]
    finally:
        for trial in running:
            trial.stop()
