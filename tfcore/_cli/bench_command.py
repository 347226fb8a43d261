"""`tfcore bench`."""

from __future__ import annotations

import argparse
import contextlib
import resource
import sys
import time
from pathlib import Path

import numpy as np

from tfcore import _core
from tfcore._cli.common import EXIT_OK, count_of, print_json, print_table
from tfcore._cli.workload import Workload, add_workload_arguments, positive

SUMMARY = "measure a model's latency and memory"

_PERCENTILES = {"min": 0, "p50": 50, "p90": 90, "p99": 99, "max": 100}
_WARM_UP_RUNS = 2
_FEWEST_RUNS = 10
_SECONDS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workload_arguments(parser)
    parser.add_argument(
        "--runs",
        type=positive,
        metavar="N",
        help=f"timed runs (default: as many as fit in {_SECONDS} s, and at least {_FEWEST_RUNS})",
    )


def _peak_mebibytes() -> float:
    # On Linux, getrusage counts the peak of the process that started this one too.
    with contextlib.suppress(OSError, IndexError):
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1024**2 if sys.platform == "darwin" else 1024)


def execute(arguments: argparse.Namespace) -> int:
    before = _peak_mebibytes()
    workload = Workload(arguments)
    for _ in range(_WARM_UP_RUNS):
        workload.run()
    deadline = time.perf_counter() + _SECONDS
    seconds = [workload.run() for _ in range(arguments.runs or _FEWEST_RUNS)]
    while not arguments.runs and time.perf_counter() < deadline:
        seconds.append(workload.run())

    latency = {key: 1e3 * float(np.percentile(seconds, q)) for key, q in _PERCENTILES.items()}
    peak, threads, isa = _peak_mebibytes(), _core.num_threads(), _core.isa_name()
    if arguments.json:
        print_json(
            {
                "load_ms": 1e3 * workload.load_seconds,
                "first_run_ms": 1e3 * workload.first_run_seconds,
                "latency_ms": latency,
                "runs": len(seconds),
                "peak_memory_mib": peak,
                "memory_before_loading_mib": before,
                "threads": threads,
                "instruction_set": isa,
            }
        )
        return EXIT_OK
    print_table(
        [
            ("load:", f"{1e3 * workload.load_seconds:.1f} ms"),
            ("first run:", f"{1e3 * workload.first_run_seconds:.1f} ms, compiling included"),
            ("latency:", ", ".join(f"{key} {value:.3f}" for key, value in latency.items()) + " ms"),
            ("peak memory:", f"{peak:.0f} MiB, of which {before:.0f} MiB before loading"),
            ("from:", f"{count_of(len(seconds), 'run')} on {count_of(threads, 'thread')}, {isa}"),
        ]
    )
    return EXIT_OK
