"""Ops on whole files, and writing a graph to one."""

from __future__ import annotations

import os
from typing import Any

from tfcore import _core
from tfcore._apply import apply_op, apply_single
from tfcore._tensor import Tensor
from tfcore.io import gfile
from tfcore.io._file import PathLike


def as_path_tensor(path: Any) -> Any:
    """Lets a `pathlib.Path`, or a list of them, stand where an op takes strings."""
    if isinstance(path, list | tuple):
        return [as_path_tensor(item) for item in path]
    return os.fsencode(path) if isinstance(path, os.PathLike | str) else path


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """The contents of a file, as a string tensor."""
    return apply_single("ReadFile", as_path_tensor(filename), name=name)


def write_file(filename: Any, contents: Any, name: str | None = None) -> Any:
    """Writes a string tensor to a file, and makes its directory if need be."""
    return apply_op("WriteFile", as_path_tensor(filename), contents, name=name)


def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """The sorted paths that match a pattern, or any of a vector of them."""
    return apply_single("MatchingFiles", as_path_tensor(pattern), name=name)


def write_graph(graph_or_graph_def: Any, logdir: PathLike, name: str, as_text: bool = True) -> str:
    """Writes a graph, or any message, to `logdir/name`, and returns that path."""
    message = graph_or_graph_def
    if hasattr(message, "as_graph_def"):
        message = message.as_graph_def()
    contents = str(message).encode() if as_text else message.SerializeToString(deterministic=True)
    gfile.makedirs(logdir)
    path = gfile.join(logdir, name)
    _core.file_write_all(os.fsencode(path), contents)
    return path
