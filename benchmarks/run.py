"""Times Keras applications at batch 1 in tfcore and in TensorFlow, and compares their answers.

Each runtime has a process of its own, with its default settings. They take turns, a round of calls
at a time, so that a change in the machine's load falls on both. A time is the median of all calls,
from a NumPy array in to a NumPy array out.
"""

import argparse
import importlib
import multiprocessing
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
RUNTIMES = ("tensorflow", "tfcore")
WARM_UP_CALLS = 3
# Long enough for the other runtime's threads to stop spinning.
PAUSE_SECONDS = 0.25
# Of the largest logit.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Result:
    model: str
    tensorflow_seconds: float
    tfcore_seconds: float
    difference: float

    def faults(self) -> list[str]:
        faults = []
        if not self.difference <= TOLERANCE:
            faults.append(f"{self.model}: the answers differ by more than {TOLERANCE:g}")
        if self.tfcore_seconds > self.tensorflow_seconds:
            faults.append(f"{self.model}: tfcore is slower than TensorFlow")
        return faults


@cache
def load(runtime: str, folder: Path) -> Callable[[], NDArray[np.float32]]:
    tf = importlib.import_module(runtime)
    model = tf.saved_model.load(str(folder / "saved_model"))
    image = np.load(folder / "input.npy")

    def predict() -> NDArray[np.float32]:
        (logits,) = model.signatures["serving_default"](x=tf.constant(image)).values()
        return np.asarray(logits)

    return predict


def answer(runtime: str, folder: Path) -> NDArray[np.float32]:
    return load(runtime, folder)()


def time_calls(runtime: str, folder: Path, calls: int) -> list[float]:
    predict = load(runtime, folder)
    seconds = []
    for _ in range(WARM_UP_CALLS + calls):
        start = time.perf_counter()
        predict()
        seconds.append(time.perf_counter() - start)
    return seconds[WARM_UP_CALLS:]


def describe(runtime: str) -> str:
    tf = importlib.import_module(runtime)
    if runtime == "tensorflow":
        return f"TensorFlow {tf.__version__}"
    core = importlib.import_module("tfcore._core")
    return f"tfcore {tf.__version__} ({core.isa_name()})"


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs"


def measure(
    workers: dict[str, ProcessPoolExecutor], folder: Path, rounds: int, calls: int
) -> Result:
    theirs, ours = (workers[name].submit(answer, name, folder).result() for name in RUNTIMES)
    same_shape = ours.shape == theirs.shape
    difference = float(np.abs(ours - theirs).max() / np.abs(theirs).max()) if same_shape else np.inf
    seconds: dict[str, list[float]] = {name: [] for name in RUNTIMES}
    for _ in range(rounds):
        for name in RUNTIMES:
            time.sleep(PAUSE_SECONDS)
            seconds[name] += workers[name].submit(time_calls, name, folder, calls).result()
    medians = {name: statistics.median(seconds[name]) for name in RUNTIMES}
    return Result(folder.name, medians["tensorflow"], medians["tfcore"], difference)


def print_table(results: list[Result]) -> None:
    print("| Model, batch 1 | TensorFlow |     tfcore | Times faster | Largest difference |")
    print("| -------------- | ---------: | ---------: | -----------: | -----------------: |")
    for r in results:
        print(
            f"| {r.model:<14} | {r.tensorflow_seconds * 1e3:7.1f} ms "
            f"| {r.tfcore_seconds * 1e3:7.1f} ms | {r.tensorflow_seconds / r.tfcore_seconds:12.2f} "
            f"| {r.difference:18.1e} |"
        )


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="*", default=["ResNet50", "MobileNetV2"], help="from keras.applications"
    )
    parser.add_argument("--rounds", type=positive, default=7)
    parser.add_argument("--calls", type=positive, default=10, help="timed calls in a round")
    parser.add_argument("--cache", type=Path, default=HERE.parent / "build" / "benchmarks")
    args = parser.parse_args()

    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if missing := [name for name in args.models if not (args.cache / name).is_dir()]:
        print(f"Exporting {', '.join(missing)} to {args.cache}", file=sys.stderr)
        export = [sys.executable, HERE / "export_models.py", args.cache, *missing]
        if subprocess.run(export, check=False).returncode != 0:
            return 1

    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as first, ProcessPoolExecutor(1, spawn) as second:
        workers = dict(zip(RUNTIMES, (first, second), strict=True))
        versions = [workers[name].submit(describe, name).result() for name in RUNTIMES]
        results = [measure(workers, args.cache / m, args.rounds, args.calls) for m in args.models]

    print(f"{describe_machine()}; {', '.join(versions)}; {args.rounds * args.calls} calls each\n")
    print_table(results)
    faults = [fault for result in results for fault in result.faults()]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
