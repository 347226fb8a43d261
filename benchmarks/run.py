"""Times tfcore beside TensorFlow and the other peers that are installed, and checks the answers.

Each runtime has a process of its own. They take turns, a round at a time, so that a change in the
machine's load falls on all of them, and a time is the median of all rounds. The exit status is 1 if
an answer differs from TensorFlow's, or if tfcore runs a model more slowly than TensorFlow.
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from report import Row, draw_chart, format_table
from tasks import TASKS, Task
from workers import RUNTIMES, Worker, first_answer

HERE = Path(__file__).resolve().parent
START, START_MODEL = "start", "MobileNetV2"
ROUND_SECONDS = 0.25
# Long enough for the last runtime's threads to stop spinning.
PAUSE_SECONDS = 0.15
# Of the answer's largest element.
TOLERANCE = 1e-3


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs"


def agrees(answer: Any, truth: Any) -> bool:
    return answer.shape == truth.shape and bool(
        np.abs(answer - truth).max() <= TOLERANCE * np.abs(truth).max()
    )


def measure(
    workers: dict[str, Worker], task: Task, cache: Path, rounds: int
) -> tuple[Row, list[str]]:
    """Also returns what was wrong."""
    arguments = (cache / task.arguments[0],) if task.kind == "model" else task.arguments
    answers = {name: worker.prepare(task.kind, arguments) for name, worker in workers.items()}
    samples: dict[str, list[float]] = {name: [] for name in workers if answers[name] is not None}
    faults = [
        f"{task.title}: the answer of {name} is not TensorFlow's"
        for name in samples
        if not agrees(answers[name], answers["TensorFlow"])
    ]
    for _ in range(rounds):
        for name, times in samples.items():
            time.sleep(PAUSE_SECONDS)
            times += workers[name].sample(ROUND_SECONDS)
    costs = {name: statistics.median(times) for name, times in samples.items()}
    row = Row(task.title, costs, task.target, task.against_tensorflow)
    if task.kind == "model" and row.ratio("TensorFlow") < 1:
        faults.append(f"{task.title}: tfcore is slower than TensorFlow")
    return row, faults


def measure_start(names: list[str], folder: Path, rounds: int) -> list[Row]:
    wanted = ["tfcore", "TensorFlow", *["ONNX Runtime"] * (folder / "model.onnx").exists()]
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in wanted if name in names}
    for _ in range(rounds):
        for name, pairs in samples.items():
            pairs.append(first_answer(RUNTIMES[name], folder))
    seconds, peaks = (
        {name: statistics.median(pair[i] for pair in pairs) for name, pairs in samples.items()}
        for i in range(2)
    )
    return [
        Row(f"Process start to first {folder.name} answer", seconds, 1),
        Row("Peak memory of that process", peaks, 1, is_memory=True),
    ]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows",
        nargs="*",
        default=[*TASKS, START],
        help=f"{', '.join(TASKS)}, {START}, or any model of keras.applications (default: all)",
    )
    parser.add_argument("--peer", action="append", choices=list(RUNTIMES), help="only these")
    parser.add_argument("--rounds", type=positive, default=5)
    parser.add_argument("--chart", type=Path, metavar="FILE", help="an .svg or .png file to draw")
    parser.add_argument("--cache", type=Path, default=HERE.parent / "build" / "benchmarks")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    chosen = [
        TASKS.get(name) or Task(f"{name}, batch 1", "model", (name,), 1)
        for name in args.rows
        if name != START
    ]
    models = [task.arguments[0] for task in chosen if task.kind == "model"]
    models += [START_MODEL] * (START in args.rows)
    if missing := [name for name in dict.fromkeys(models) if not (args.cache / name).is_dir()]:
        print(f"Exporting {', '.join(missing)} to {args.cache}", file=sys.stderr)
        export = [sys.executable, HERE / "export_models.py", args.cache, *missing]
        quiet = {"TF_CPP_MIN_LOG_LEVEL": "3", **os.environ}
        if subprocess.run(export, env=quiet, check=False).returncode != 0:
            return 1

    peers = args.peer or [name for name, runtime in RUNTIMES.items() if runtime.is_installed()]
    workers = {name: Worker(RUNTIMES[name]) for name in {"TensorFlow", "tfcore", *peers}}
    rows, faults = [], []
    for task in chosen:
        row, found = measure(workers, task, args.cache, args.rounds)
        costs = ", ".join(f"{name} {row.cost(name)}" for name in sorted(row.costs))
        print(f"{row.title}: {costs}", file=sys.stderr)
        rows.append(row)
        faults += found
    for worker in workers.values():
        worker.close()
    if START in args.rows:
        rows += measure_start(list(workers), args.cache / START_MODEL, args.rounds)

    versions = ", ".join(f"{name} {workers[name].version}" for name in RUNTIMES if name in workers)
    print(f"{describe_machine()}; {versions}\n\n{format_table(rows)}")
    if args.chart:
        draw_chart(rows, args.chart)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
