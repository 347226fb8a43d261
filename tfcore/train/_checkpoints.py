"""Finding checkpoints, and reading their tensors by name."""

from __future__ import annotations

import os
import warnings
from typing import Any

from tfcore import _core, _dtypes, _protos, errors
from tfcore._dtypes import DType
from tfcore._protos import FilePath

_ENUM_NAMES = {"float32": "float", "float64": "double", "float16": "half"}


class CheckpointReader:
    """The tensors of a V2 or V1 checkpoint. Each is checked against its checksum when read."""

    def __init__(self, filepattern: FilePath) -> None:
        self._core = _core.open_checkpoint(os.fsencode(filepattern))
        self._entries = self._core.entries()

    def has_tensor(self, tensor_str: str | bytes) -> bool:
        return os.fsdecode(tensor_str) in self._entries

    def get_tensor(self, tensor_str: str | bytes) -> Any:
        """A NumPy value. A partitioned variable comes back whole."""
        return self._core.read([tensor_str])[0].numpy()

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {name: list(dims) for name, (_, dims) in self._entries.items()}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        return {name: _dtypes.as_dtype(number) for name, (number, _) in self._entries.items()}

    def debug_string(self) -> bytes:
        """One line for each tensor: "bias (DT_FLOAT) [2,3]"."""
        lines = []
        for name, (number, dims) in self._entries.items():
            dtype = _dtypes.as_dtype(number).name
            enum_name = _ENUM_NAMES.get(dtype, dtype).upper()
            lines.append(f"{name} (DT_{enum_name}) [{','.join(map(str, dims))}]\n")
        return "".join(lines).encode()


def _read_state(directory: FilePath, latest_filename: str | None) -> bytes | None:
    path = os.path.join(os.fsdecode(directory), latest_filename or "checkpoint")
    if not _core.is_file(os.fsencode(path)):
        return None
    try:
        return _protos.read_file("CheckpointState", path)
    except errors.DataLossError as error:
        warnings.warn(error.message, stacklevel=3)
        return None


def _resolve(directory: FilePath, path: str) -> str:
    return path if "://" in path else os.path.join(os.fsdecode(directory), path)


def read_state(checkpoint_dir: FilePath, latest_filename: str | None = None) -> Any:
    """`get_checkpoint_state` as a plain object, whose paths need not be valid Unicode."""
    serialized = _read_state(checkpoint_dir, latest_filename)
    if serialized is None:
        return None
    return _resolved(_protos.decode("CheckpointState", serialized), checkpoint_dir)


def get_checkpoint_state(checkpoint_dir: FilePath, latest_filename: str | None = None) -> Any:
    """The `CheckpointState` message in a folder's "checkpoint" file, or None."""
    serialized = _read_state(checkpoint_dir, latest_filename)
    if serialized is None:
        return None
    return _resolved(
        _protos.message_class("CheckpointState").FromString(serialized), checkpoint_dir
    )


def _resolved(state: Any, checkpoint_dir: FilePath) -> Any:
    if not state.model_checkpoint_path:
        raise ValueError(
            f"The checkpoint state in {os.fsdecode(checkpoint_dir)} names no checkpoint."
        )
    state.model_checkpoint_path = _resolve(checkpoint_dir, state.model_checkpoint_path)
    state.all_model_checkpoint_paths[:] = [
        _resolve(checkpoint_dir, path) for path in state.all_model_checkpoint_paths
    ]
    return state


def latest_checkpoint(checkpoint_dir: FilePath, latest_filename: str | None = None) -> str | None:
    """The prefix that a folder's "checkpoint" file names, or None if either is missing."""
    state = _protos.decode("CheckpointState", _read_state(checkpoint_dir, latest_filename) or b"")
    prefix = _resolve(checkpoint_dir, state.model_checkpoint_path)
    return (
        prefix
        if state.model_checkpoint_path and _core.checkpoint_exists(os.fsencode(prefix))
        else None
    )


def load_checkpoint(ckpt_dir_or_file: FilePath) -> CheckpointReader:
    """Opens a checkpoint by its prefix, or the latest one in a folder."""
    if not _core.is_directory(os.fsencode(ckpt_dir_or_file)):
        return CheckpointReader(ckpt_dir_or_file)
    prefix = latest_checkpoint(ckpt_dir_or_file)
    if prefix is None:
        raise ValueError(
            f"{os.fsdecode(ckpt_dir_or_file)} has no 'checkpoint' file that names an existing "
            "checkpoint. Give a prefix instead; a SavedModel's ends with variables/variables."
        )
    return CheckpointReader(prefix)


def list_variables(ckpt_dir_or_file: FilePath) -> list[tuple[str, list[int]]]:
    """Each tensor's name and shape, sorted by name."""
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: FilePath, name: str) -> Any:
    """One tensor's value, by its name with or without ":0"."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))
