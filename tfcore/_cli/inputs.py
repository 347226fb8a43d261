"""The options that give a model its inputs, which the commands that run one share."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tfcore._cli.common import Array, Port, UserError
from tfcore._cli.data.csv_input import read_csv
from tfcore._cli.data.json_input import read_json
from tfcore._cli.data.numpy_input import read_numpy
from tfcore._cli.data.text import TextOptions
from tfcore._cli.model import Model, Signature

_Reader = Callable[[Path, list[Port], TextOptions], dict[str, Array]]
_READERS: dict[str, _Reader] = {
    ".npy": read_numpy,
    ".npz": read_numpy,
    ".json": read_json,
    ".jsonl": read_json,
    ".csv": read_csv,
    ".tsv": read_csv,
}


class Source(NamedTuple):
    name: str | None  # None if the file says which inputs it is for
    path: Path


def _source(argument: str) -> Source:
    name, equals, file = argument.partition("=")
    if not equals or Path(argument).is_file():
        return Source(None, Path(argument))
    # A shell does not expand the tilde after "NAME=".
    return Source(name, Path(os.path.expanduser(file)))


def _delimiter(argument: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(argument, argument)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise argparse.ArgumentTypeError("expected one character, or the word tab or space")
    return delimiter


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-i",
        "--input",
        type=_source,
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="an .npy, .npz, .json or .csv file for the input NAME; without NAME, "
        "for the only input or for those that the file names",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress or notes")
    text = parser.add_argument_group("CSV and JSON (detected unless given)")
    text.add_argument("--header", choices=("yes", "no"), help="whether the CSV has a header")
    text.add_argument("--delimiter", type=_delimiter, metavar="CHAR", help="between cells")
    text.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark")
    text.add_argument("--encoding", metavar="NAME", help="such as cp1252")


def _read(path: Path, ports: list[Port], options: TextOptions) -> dict[str, Array]:
    if not path.exists():
        raise UserError(f"there is no input file {path}.")
    if path.is_dir():
        raise UserError(f"--input must name a file, and '{path}' is a folder.")
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise UserError(f"cannot read {path}: the name must end in .npy, .npz, .json or .csv.")
    return reader(path, ports, options)


def read_feeds(
    arguments: argparse.Namespace,
    model: Model,
    signature: Signature,
    make_up: Callable[[Port], Array] | None = None,
) -> dict[str, Array]:
    """Values for the signature's inputs by the names of their tensors, from files or `make_up`."""
    options = TextOptions(
        encoding=arguments.encoding,
        delimiter=arguments.delimiter,
        decimal={"point": ".", "comma": ","}.get(arguments.decimal),
        header={"yes": True, "no": False}.get(arguments.header),
        quiet=arguments.quiet,
    )
    sources: list[Source] = arguments.input
    named = [(model.find_input(signature, s.name), s.path) for s in sources if s.name is not None]
    feeds: dict[str, Array] = {}
    for port, path in named:
        if port.tensor in feeds:
            raise UserError(f"input '{port.name}' is given twice.")
        feeds[port.tensor] = _read(path, [port], options)[port.name]

    for path in (source.path for source in sources if source.name is None):
        needed = model.needed_inputs(signature, feeds)
        optional = [p for p in signature.inputs if p.is_optional and p.tensor not in feeds]
        if not needed and not optional:
            raise UserError(f"the model has no input left that {path} could be for.")
        # Optional inputs must not stop a nameless file from going to the only needed one.
        ports = needed if len(needed) == 1 else needed + optional
        arrays = _read(path, ports, options)
        feeds.update({port.tensor: arrays[port.name] for port in ports if port.name in arrays})

    if make_up:
        feeds |= {port.tensor: make_up(port) for port in model.needed_inputs(signature, feeds)}
    if absent := model.needed_inputs(signature, feeds):
        listed = ", ".join(f"'{port.name}' ({port})" for port in absent)
        raise UserError(f"no value was given for {listed}. Add --input {absent[0].name}=FILE.")
    return feeds
