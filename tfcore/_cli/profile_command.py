"""`tfcore profile`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfcore import _core
from tfcore._cli.common import EXIT_OK, UserError, note, print_json
from tfcore._cli.data.output import check_writable, write_whole
from tfcore._cli.workload import Workload, add_workload_arguments, positive
from tfcore.profiler import _reports

SUMMARY = "show the time that a model spends in each op"

_MOST_ROWS_PRINTED = 30
_OPS_TOO = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workload_arguments(parser)
    parser.add_argument("--runs", type=positive, default=10, metavar="N", help="(default: 10)")
    parser.add_argument("--nodes", action="store_true", help="a row for each node, not each op")
    parser.add_argument("--trace", type=Path, metavar="FILE", help="a .json file for Perfetto")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.trace:
        check_writable(arguments.trace, [source.path for source in arguments.input])
        if arguments.trace.suffix.lower() != ".json":
            raise UserError(f"cannot write {arguments.trace}: the name must end in .json.")
    workload = Workload(arguments)
    runs = arguments.runs
    _core.start_profile(_OPS_TOO, True)
    try:
        seconds = sum(workload.run() for _ in range(runs))
    finally:
        space = _core.stop_profile("")
    events = _reports.read_events(space)
    rows = _reports.op_times(events, by_node=arguments.nodes)

    if arguments.trace:
        write_whole(arguments.trace, lambda file: file.write(_reports.chrome_trace(events)))
        if not arguments.quiet:
            note(f"wrote {arguments.trace}, which Perfetto opens.")
    if arguments.json:
        ops = [
            {"name": row.name, "calls": row.calls / runs, "ms": row.microseconds / runs / 1e3}
            for row in rows
        ]
        print_json({"runs": runs, "run_ms": 1e3 * seconds / runs, "ops": ops})
    else:
        print(_reports.format_op_times(rows, runs=runs, limit=_MOST_ROWS_PRINTED), end="")
        print(f"{1e3 * seconds / runs:10.3f} in all, the mean of {runs} profiled runs")
    return EXIT_OK
