"""Compares tfcore's ops with TensorFlow's on seeded random arguments."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from tests.compat.declare import families, load_cases
from tests.compat.runner import Runner
from tests.compat.workers import Oracle, Worker
from tfcore import _core

_CACHE = Path(__file__).parents[2] / "build" / "compat"


def _parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.compat", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAMILY or OP", help="default: all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=12, help="the fewest draws for each case")
    parser.add_argument(
        "--show", type=int, default=2, help="failures of a kind to show for each op"
    )
    return parser.parse_args()


def _report(name, failures, limit):
    """Prints the first failures of each kind, and tells whether there were any."""
    kinds = Counter()
    for failure in failures:
        if not kinds:
            print(f"FAIL {name}")
        kind = failure.partition(":")[0]
        kinds[kind] += 1
        if kinds[kind] <= limit or kind == "schema":
            print(f"    {failure}", flush=True)
    if any(count > limit for count in kinds.values()):
        print("    in all:", ", ".join(f"{count} {kind}" for kind, count in kinds.items()))
    return bool(kinds)


def main():
    options = _parse_arguments()
    names = set(options.names)
    all_cases = load_cases(options.names if names <= set(families()) else None)
    registered = [op for op in _core.op_names() if not op.startswith("_")]
    ops = [op for op in registered if not names or names & {op, _core.op_family(op)}]
    cases = [case for case in all_cases if not names or names & {case.family, *case.ops}]
    known = {*families(), *registered, *map(_core.op_family, registered)}
    if unknown := names - known:
        sys.exit(f"No family or op is named {', '.join(sorted(unknown))}.")

    ours, oracle = Worker("tfcore"), Oracle(_CACHE)
    runner = Runner(ours, oracle, options.seed, options.rounds)
    failed = set()
    try:
        for op in ops:
            covering = [case for case in all_cases if op in case.ops]
            if _report(op, runner.check_registration(op, covering), options.show):
                failed.add(op)
        for case in cases:
            if _report(case.name, runner.check_case(case), options.show):
                failed.add(case.name)
    finally:
        ours.stop()
        oracle.stop()
    counts = ", ".join(f"{count} {what}" for what, count in runner.counts.items())
    print(f"{len(ops)} ops, {len(cases)} cases, seed {options.seed}: {counts}.")
    print(f"{len(failed)} failed: {' '.join(sorted(failed))}" if failed else "All agree.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
