"""A model with its inputs, ready to run again and again, as `bench` and `profile` need."""

from __future__ import annotations

import argparse
import time
from functools import partial

import numpy as np

from tfcore import config
from tfcore._cli.batches import evaluate
from tfcore._cli.common import Array, Port, UserError, format_dims, note
from tfcore._cli.inputs import add_input_arguments, read_feeds
from tfcore._cli.model import add_model_arguments, open_model


def positive(argument: str) -> int:
    if not argument.isdecimal() or int(argument) == 0:
        raise argparse.ArgumentTypeError("expected a whole number above 0")
    return int(argument)


def add_workload_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add_input_arguments(parser)
    parser.add_argument(
        "--batch-size",
        type=positive,
        default=1,
        metavar="ROWS",
        help="the free first axis of inputs that are made up for lack of a file (default: 1)",
    )
    parser.add_argument("--threads", type=positive, metavar="N", help="(default: one for each CPU)")


def _make_up(port: Port, batch_size: int, quiet: bool) -> Array:
    dtype = port.dtype
    if dtype is None or port.dims is None or None in port.dims[1:] or not dtype.is_numpy_compatible:
        raise UserError(
            f"cannot make up a value for '{port.name}' ({port}). Add --input {port.name}=FILE."
        )
    shape = [batch_size if dim is None else dim for dim in port.dims]
    values: Array
    if dtype.is_floating or dtype.is_complex:
        kind, values = "random", np.asarray(np.random.default_rng(0).random(shape, np.float32))
    elif dtype.name == "string":
        kind, values = "empty", np.full(shape, b"", object)
    else:
        # Zeros would mask a sequence out, and larger numbers might be past the end of a table.
        kind, values = "all 1", np.ones(shape)
    if not quiet:
        note(f"input '{port.name}' is made up: {dtype.name} {format_dims(shape)}, {kind}.")
    return values.astype(dtype.as_numpy_dtype)


class Workload:
    """Loads the model and runs it once, which compiles it. Both are timed, in seconds."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        if arguments.threads:
            config.threading.set_intra_op_parallelism_threads(arguments.threads)
        start = time.perf_counter()
        model = open_model(arguments)
        signature = model.choose_signature(arguments.signature, arguments.fetch)
        self.load_seconds = time.perf_counter() - start
        make_up = partial(_make_up, batch_size=arguments.batch_size, quiet=arguments.quiet)
        feeds = read_feeds(arguments, model, signature, make_up)
        model.require_ops(signature, feeds)

        start = time.perf_counter()
        self._run = partial(evaluate, model.open_session(), signature, feeds)
        self.load_seconds += time.perf_counter() - start
        self.first_run_seconds = self.run()

    def run(self) -> float:
        """Returns the time from NumPy arrays in to NumPy arrays out."""
        start = time.perf_counter()
        self._run()
        return time.perf_counter() - start
