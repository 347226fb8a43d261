"""Each runtime in a process of its own, which holds one task at a time."""

import importlib
import importlib.util
import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tasks import Call

# A training step's answer is its loss after this many steps.
WARM_UP_CALLS = 3
SAMPLE_SECONDS = 0.01

_FIRST_ANSWER = """
import importlib, pathlib, sys
importlib.import_module(sys.argv[1]).model(pathlib.Path(sys.argv[2]))()
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0], flush=True)
"""


class Runtime(NamedTuple):
    package: str
    tasks_module: str
    variables: dict[str, str]

    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.package) is not None


def _tensorflow(package: str = "tensorflow", **variables: str) -> Runtime:
    variables |= {"BENCHMARK_MODULE": package, "TF_CPP_MIN_LOG_LEVEL": "3"}
    return Runtime(package, "on_tensorflow", variables)


RUNTIMES = {
    "TensorFlow": _tensorflow(),
    "tfcore": _tensorflow("tfcore"),
    "oneDNN": _tensorflow(TF_ENABLE_ONEDNN_OPTS="1"),
    "XLA": _tensorflow(BENCHMARK_XLA="1"),
    "PyTorch": Runtime("torch", "on_torch", {}),
    "JAX": Runtime("jax", "on_jax", {}),
    "ONNX Runtime": Runtime("onnxruntime", "on_onnxruntime", {}),
}

# These belong to a worker process.
_module: Any = None
_call: Call = tuple


def _start(runtime: Runtime) -> str:
    global _module
    os.environ.update(runtime.variables)
    _module = importlib.import_module(runtime.tasks_module)
    return str(_module.VERSION)


def _prepare(kind: str, arguments: tuple[Any, ...]) -> Any:
    global _call
    _call = tuple
    call = getattr(_module, kind)(*arguments) if hasattr(_module, kind) else None
    if call is None:
        return None
    _call = call
    return np.array([call() for _ in range(WARM_UP_CALLS)][-1])


def _sample(seconds: float) -> list[float]:
    call, repeats = _call, 1
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    call()
    while not samples or time.perf_counter() < deadline:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        elapsed = time.perf_counter() - start
        if elapsed < SAMPLE_SECONDS:
            repeats *= 2
        else:
            samples.append(elapsed / repeats)
    return samples


class Worker:
    def __init__(self, runtime: Runtime) -> None:
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.version = self._process.submit(_start, runtime).result()

    def prepare(self, kind: str, arguments: tuple[Any, ...]) -> Any:
        """Returns the task's answer, or None if this runtime does not take part."""
        return self._process.submit(_prepare, kind, arguments).result()

    def sample(self, seconds: float) -> list[float]:
        """Times of one call, each the mean of enough calls to be measured well."""
        return self._process.submit(_sample, seconds).result()

    def close(self) -> None:
        self._process.shutdown()


def first_answer(runtime: Runtime, folder: Path) -> tuple[float, float]:
    """The seconds from a new process's start to a model's answer, and its peak MiB."""
    command = [sys.executable, "-c", _FIRST_ANSWER, runtime.tasks_module, str(folder.resolve())]
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=Path(__file__).parent,
        env=os.environ | runtime.variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        assert process.stdout
        peak = process.stdout.readline()
        seconds = time.perf_counter() - start
    if not peak:
        raise RuntimeError(f"{runtime.package} gave no answer for {folder}")
    return seconds, int(peak) / 1024
