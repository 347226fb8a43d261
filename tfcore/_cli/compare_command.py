"""`tfcore compare`."""

from __future__ import annotations

import argparse
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

from tfcore._cli.common import EXIT_FINDING, EXIT_OK, count_of, note, print_json, print_table
from tfcore._cli.compare.locate import Locator
from tfcore._cli.compare.runtimes import Runtimes
from tfcore._cli.difference import Tolerance, find_difference
from tfcore._cli.inputs import add_input_arguments, read_feeds
from tfcore._cli.model import add_model_arguments, open_model

SUMMARY = "run a model in tfcore and in TensorFlow, and find where they part"


def _tolerance(argument: str) -> float:
    try:
        value = float(argument)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError("expected a number that is not negative")
    return value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add_input_arguments(parser)
    parser.add_argument(
        "--python",
        default=sys.executable,
        metavar="PATH",
        help="a Python that has TensorFlow (default: this one)",
    )
    parser.add_argument(
        "--rtol", type=_tolerance, default=1e-4, help="relative tolerance (default: %(default)s)"
    )
    parser.add_argument(
        "--atol", type=_tolerance, default=1e-5, help="absolute tolerance (default: %(default)s)"
    )
    parser.add_argument(
        "--all-nodes", action="store_true", help="compare every node even if the outputs agree"
    )


def _compare(arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    model = open_model(arguments)
    signature = model.choose_signature(arguments.signature, arguments.fetch)
    feeds = read_feeds(arguments, model, signature)
    model.require_ops(signature, feeds)
    tolerance = Tolerance(arguments.rtol, arguments.atol)
    runtimes = Runtimes(arguments.python, folder, model.tags, feeds)

    fetches = [port.tensor for port in signature.outputs]
    path = model.save_copy(model.graph_def(), folder)
    theirs = list(runtimes.run_tensorflow(path, fetches))
    pairs = zip(signature.outputs, runtimes.run_tfcore(path, fetches), theirs, strict=True)
    differences = {port.name: find_difference(a, b, tolerance) for port, a, b in pairs}

    parting, agreed = None, None
    if any(differences.values()) or arguments.all_nodes:
        if not arguments.quiet:
            note("comparing node by node...")
        parting, agreed = Locator(model, runtimes, fetches, feeds).first_parting(tolerance)
    return {
        "agree": not any(differences.values()) and parting is None,
        "tensorflow_version": runtimes.tensorflow_version,
        "rtol": tolerance.rtol,
        "atol": tolerance.atol,
        "outputs": {name: {"agree": not d, "difference": d} for name, d in differences.items()},
        "tensors_in_agreement": agreed,
        "first_difference": parting._asdict() if parting else None,
    }


def _print(report: dict[str, Any]) -> None:
    tolerances = f"rtol {report['rtol']:g}, atol {report['atol']:g}"
    print(f"tfcore against TensorFlow {report['tensorflow_version']} ({tolerances}):")
    outputs = report["outputs"].items()
    print_table([(name, output["difference"] or "agrees") for name, output in outputs], indent=2)
    first, agreed = report["first_difference"], report["tensors_in_agreement"]
    if first is not None:
        node = f"node '{first['node']}' ({first['op']})"
        print(f"The values first part at {node}, output {first['output']}:")
        print(f"  {first['difference']}")
        if first["function"]:
            print(f"  It is node '{first['name_in_function']}' of function '{first['function']}'.")
        if first["is_random"]:
            print("  The op draws random numbers, so it need not agree.")
        print(f"  {count_of(agreed, 'tensor')} before it agreed.")
    elif not report["agree"]:
        print(
            f"Fetched one by one, all {count_of(agreed, 'tensor')} agree. So one runtime's graph "
            "optimisation causes the difference; TFCORE_OPTIMIZE=0 turns off tfcore's."
        )
    else:
        print(
            "The outputs agree." if agreed is None else f"All {count_of(agreed, 'tensor')} agree."
        )


def execute(arguments: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="tfcore-compare-") as folder:
        report = _compare(arguments, Path(folder))
    (print_json if arguments.json else _print)(report)
    return EXIT_OK if report["agree"] else EXIT_FINDING
