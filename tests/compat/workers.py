"""Running each runtime in a child process, which a crash or an endless loop may take down."""

import hashlib
import importlib
import importlib.metadata
import multiprocessing
import os
import pickle
import resource
import signal
import sqlite3
import traceback
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from tests.compat.observe import refusals

_CPU_SECONDS = 10
_WALL_SECONDS = 120
_MEMORY_HEADROOM = 1 << 30


class Outcome(NamedTuple):
    #: "ok", "refused", "exhausted" (of memory), "crashed" or "hung".
    status: str
    #: The result, or else a message.
    value: Any


def _limit_resources():
    """Makes an absurd size fail at once, where it might otherwise fill the machine."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    statm = Path("/proc/self/statm")
    if statm.exists():
        used = int(statm.read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + _MEMORY_HEADROOM,) * 2)


def _answer(module, function, arguments):
    try:
        return Outcome("ok", function(module, *arguments))
    except (module.errors.ResourceExhaustedError, MemoryError) as error:
        return Outcome("exhausted", str(error))
    except refusals(module) as error:
        return Outcome("refused", f"{type(error).__name__}: {error}")
    except Exception:
        return Outcome("crashed", traceback.format_exc(limit=-3))


class Worker:
    """Calls `function(module, *arguments)` in a child, and replaces the child when it dies.

    The parent imports the module once and runs no op, so it has no threads and may fork.
    """

    def __init__(self, module_name):
        self._module_name = module_name
        self._process = None
        self._connection = None

    def _prepare(self, module):
        warnings.simplefilter("ignore")
        _limit_resources()

    def _serve(self, module, connection):
        self._connection.close()
        self._prepare(module)
        while True:
            try:
                function, arguments = connection.recv()
            except EOFError:
                return
            signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
            connection.send(_answer(module, function, arguments))

    def _start(self):
        module = importlib.import_module(self._module_name)
        context = multiprocessing.get_context("fork")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=self._serve, args=(module, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def stop(self):
        """Gives the child's exit code."""
        if self._process is None:
            return None
        process, self._process = self._process, None
        process.kill()
        process.join()
        self._connection.close()
        return process.exitcode

    def call(self, function, *arguments):
        if self._process is None:
            self._start()
        try:
            self._connection.send((function, arguments))
            if self._connection.poll(_WALL_SECONDS):
                return self._connection.recv()
        except (EOFError, ConnectionError):
            code = self.stop()
            if code == -signal.SIGPROF:
                return Outcome("crashed", f"still busy after {_CPU_SECONDS} CPU-seconds")
            return Outcome("crashed", f"the process ended with code {code}")
        self.stop()
        return Outcome("hung", f"no answer in {_WALL_SECONDS} seconds")


def _tensorflow_version():
    for name in ("tensorflow-cpu", "tensorflow"):
        for distribution in importlib.metadata.distributions(name=name):
            return distribution.version
    raise SystemExit("These tests need TensorFlow: pip install tensorflow-cpu")


class Oracle(Worker):
    """TensorFlow's worker. Its answers are kept, so a repeated run need not even import it."""

    def __init__(self, cache_directory):
        super().__init__("tensorflow")
        os.environ.update(
            TF_CPP_MIN_LOG_LEVEL="3",
            TF_ENABLE_ONEDNN_OPTS="0",
            TF_NUM_INTEROP_THREADS="1",
            TF_NUM_INTRAOP_THREADS="1",
            CUDA_VISIBLE_DEVICES="",
        )
        here = Path(__file__).parent
        self._harness = [(here / f"{name}.py").read_bytes() for name in ("observe", "schemas")]
        cache_directory.mkdir(parents=True, exist_ok=True)
        path = cache_directory / f"tensorflow-{_tensorflow_version()}.sqlite"
        self._cache = sqlite3.connect(path, isolation_level=None)
        self._cache.execute("PRAGMA synchronous = OFF")
        self._cache.execute("CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, outcome)")

    def _prepare(self, module):
        super()._prepare(module)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # its aborts are expected, and long-winded

    def call(self, function, *arguments, key=None):
        """`key` stands in for the arguments where they do not determine the answer."""
        question = (self._harness, function, arguments if key is None else key)
        digest = hashlib.sha256(pickle.dumps(question)).digest()
        for (stored,) in self._cache.execute("SELECT outcome FROM answers WHERE key = ?", [digest]):
            return pickle.loads(stored)
        outcome = super().call(function, *arguments)
        if outcome.status != "hung":
            self._cache.execute(
                "REPLACE INTO answers VALUES (?, ?)", [digest, pickle.dumps(outcome)]
            )
        return outcome
