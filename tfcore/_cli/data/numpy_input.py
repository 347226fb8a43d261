"""Reads a model's inputs from .npy and .npz files."""

from __future__ import annotations

import zipfile
import zlib
from pathlib import Path

import numpy as np

from tfcore._cli.common import Array, Port, UserError, format_names
from tfcore._cli.data.arrays import fit_array
from tfcore._cli.data.text import TextOptions


def _load(path: Path) -> Array | dict[str, Array]:
    with path.open("rb") as file:
        if not file.read(6).startswith((b"\x93NUMPY", b"PK")):
            raise UserError(f"{path} is not a NumPy file. Write one with numpy.save.")
        file.seek(0)
        try:
            loaded = np.load(file, allow_pickle=False)
            return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
        except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            if "allow_pickle" not in str(error):
                raise UserError(f"{path} is damaged: {error}") from None
    raise UserError(
        f"{path} holds Python objects, and reading those could run code. "
        "Save strings with .astype(str) or .astype(bytes), and numbers with a numeric dtype."
    )


def read_numpy(path: Path, ports: list[Port], options: TextOptions) -> dict[str, Array]:
    """An archive's arrays go to the inputs of their names, and a lone array to a lone input."""
    loaded = _load(path)
    names = format_names(port.name for port in ports)
    if isinstance(loaded, np.ndarray):
        if len(ports) > 1:
            raise UserError(f"say which of {names} {path} is for, with --input NAME={path}.")
        return {ports[0].name: fit_array(loaded, ports[0], str(path))}
    if not all(isinstance(array, np.ndarray) for array in loaded.values()):
        raise UserError(f"{path} is a zip archive, but not one of NumPy arrays.")
    keys = {p.name: key for p in ports for key in (p.tensor, p.name) if key in loaded}
    if len(ports) == 1 == len(loaded):
        keys = {ports[0].name: next(iter(loaded))}
    if not keys:
        raise UserError(
            f"{path} has the arrays {format_names(loaded)}, but none for input {names}."
        )
    return {
        port.name: fit_array(loaded[keys[port.name]], port, f"'{keys[port.name]}' in {path}")
        for port in ports
        if port.name in keys
    }
