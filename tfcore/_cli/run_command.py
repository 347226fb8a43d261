"""`tfcore run`."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from tfcore._cli.batches import run_model
from tfcore._cli.common import EXIT_OK, Array, format_dims, note
from tfcore._cli.data.output import check_destination, json_text, write_outputs
from tfcore._cli.inputs import add_input_arguments, read_feeds
from tfcore._cli.model import add_model_arguments, open_model
from tfcore._dtypes import as_dtype

SUMMARY = "run a model on input files"

_MOST_VALUES_PRINTED = 1000


def _row_count(argument: str) -> int:
    if not argument.isdecimal():
        raise argparse.ArgumentTypeError("expected a number of rows")
    return int(argument)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add_input_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="an .npy, .npz, .json or .csv file to write",
    )
    parser.add_argument(
        "--batch-size",
        type=_row_count,
        metavar="ROWS",
        help="rows to run at a time, or 0 for all (default: 32, if rows are independent)",
    )


def _describe(name: str, array: Array) -> str:
    return f"{name}: {as_dtype(array.dtype).name} {format_dims(array.shape)}"


def execute(arguments: argparse.Namespace) -> int:
    model = open_model(arguments)
    signature = model.choose_signature(arguments.signature, arguments.fetch)
    if arguments.output:
        sources = [source.path for source in arguments.input]
        check_destination(arguments.output, [port.name for port in signature.outputs], sources)
    feeds = read_feeds(arguments, model, signature)
    model.require_ops(signature, feeds)
    outputs = run_model(model, signature, feeds, arguments.batch_size, arguments.quiet)

    if arguments.output:
        write_outputs(arguments.output, outputs)
        if not arguments.quiet:
            contents = "; ".join(_describe(name, array) for name, array in outputs.items())
            note(f"wrote {arguments.output} ({contents})")
    if arguments.json:
        print(json_text(outputs))
    elif not arguments.output:
        for name, array in outputs.items():
            print(_describe(name, array))
            print(np.array2string(array, threshold=_MOST_VALUES_PRINTED, max_line_width=100))
        if any(a.size > _MOST_VALUES_PRINTED for a in outputs.values()) and not arguments.quiet:
            note("long outputs are shortened here. Use --output or --json for all of the values.")
    return EXIT_OK
