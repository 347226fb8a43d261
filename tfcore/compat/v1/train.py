"""TensorFlow 1's MetaGraph files and savers."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from tfcore import _context, _core, _meta_graph, _missing, _protos, train
from tfcore._apply import apply_op
from tfcore._graph import GraphKeys
from tfcore._importer import AllowedPaths, places_of
from tfcore._objects.graph import write_tensors
from tfcore._operand import Operand
from tfcore._protos import FilePath
from tfcore._session import Session
from tfcore._variable import Variable
from tfcore.train import (
    _state_file,
    get_checkpoint_state,
    latest_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)
from tfcore.train._checkpoints import CheckpointReader as NewCheckpointReader

__all__ = [
    "NewCheckpointReader",
    "Saver",
    "checkpoint_exists",
    "get_checkpoint_state",
    "import_meta_graph",
    "latest_checkpoint",
    "list_variables",
    "load_checkpoint",
    "load_variable",
]


class Saver:
    """Saves a session's variables to a checkpoint, by name, and restores them.

    `var_list` is a list of variables, or a dict from their names in the checkpoint. By default it
    is all the global variables of the default graph.
    """

    def __init__(self, var_list: Iterable[Variable] | Mapping[str, Variable] | None = None) -> None:
        graph = _context.get_default_graph()
        if var_list is None:
            var_list = graph.get_collection(GraphKeys.GLOBAL_VARIABLES)
        if not isinstance(var_list, Mapping):
            var_list = {variable.name.removesuffix(":0"): variable for variable in var_list}
        if not var_list:
            raise ValueError("There are no variables to save.")
        with graph.as_default(), graph.name_scope("save"):
            prefix = apply_op("Placeholder", dtype="string", shape=(), name="prefix")
            dtypes = [variable.dtype for variable in var_list.values()]
            values = apply_op(
                "RestoreV2", prefix, list(var_list), [""] * len(dtypes), dtypes=dtypes
            )
            self._prefix_tensor: str = prefix.name
            reads = {name: variable.read_value() for name, variable in var_list.items()}
            self._save_op: str = write_tensors(prefix, reads).name
            self._restore_ops: list[str] = []
            for variable, value in zip(var_list.values(), values, strict=True):
                checked = apply_op("EnsureShape", value, shape=variable.shape)
                self._restore_ops.append(variable.assign(checked, read_value=False).name)

    @classmethod
    def _from_saver_def(cls, saver_def: Any, prefix: str) -> Saver:
        saver = cls.__new__(cls)
        saver._prefix_tensor = _meta_graph.scoped(prefix, saver_def.filename_tensor_name)
        saver._restore_ops = [_meta_graph.scoped(prefix, saver_def.restore_op_name)]
        saver._save_op = _meta_graph.scoped(prefix, saver_def.save_tensor_name)
        return saver

    def save(self, sess: Session, save_path: FilePath, global_step: Any = None) -> str:
        """Writes a checkpoint, without a .meta file, and notes it for `latest_checkpoint`.

        Returns its prefix: `save_path`, with "-" and the step if there is one.
        """
        path = os.fsdecode(save_path)
        if global_step is not None:
            step = sess.run(global_step) if isinstance(global_step, Operand) else global_step
            path = f"{path}-{int(step)}"
        sess.run(self._save_op, {self._prefix_tensor: os.fsencode(path)})
        _state_file.write_state(os.path.dirname(path), {path: None})
        return path

    def restore(self, sess: Session, save_path: FilePath) -> None:
        """Sets the session's variables from the checkpoint with this prefix."""
        if save_path is None or not checkpoint_exists(save_path):
            raise ValueError(f"There is no checkpoint with the prefix {save_path!r}.")
        sess.run(self._restore_ops, {self._prefix_tensor: os.fsencode(save_path)})


def checkpoint_exists(checkpoint_prefix: FilePath) -> bool:
    return _core.checkpoint_exists(os.fsencode(checkpoint_prefix))


def import_meta_graph(
    meta_graph_or_file: Any,
    clear_devices: bool = False,
    import_scope: str | None = None,
    *,
    input_map: Mapping[str, Any] | None = None,
    allowed_paths: AllowedPaths = (),
) -> Saver | None:
    """Adds a `MetaGraphDef`, or one from a .meta file, to the default graph, with its collections.

    Returns a saver for its variables, or None if it has none. `clear_devices` drops the nodes'
    requests for devices. A graph that comes from a file touches only the files that it is fed, and
    those in `allowed_paths`.
    """
    places: list[bytes] = []
    if hasattr(meta_graph_or_file, "SerializeToString"):
        serialized = meta_graph_or_file.SerializeToString()
    elif _core.is_file(os.fsencode(meta_graph_or_file)):
        serialized = _protos.read_file("MetaGraphDef", meta_graph_or_file)
        places = places_of("", allowed_paths)
    else:
        raise OSError(f"There is no MetaGraph file at {os.fsdecode(meta_graph_or_file)}.")
    meta = _protos.decode("MetaGraphDef", serialized)
    graph = _context.get_default_graph()
    prefix = _meta_graph.import_meta_graph(
        graph, meta, import_scope, input_map, clear_devices, places
    )
    if meta.saver_def is not None:
        return Saver._from_saver_def(meta.saver_def, prefix)
    start = f"{prefix}/" if prefix else ""
    variables = {
        variable.name.removeprefix(start).removesuffix(":0"): variable
        for variable in graph.get_collection(GraphKeys.GLOBAL_VARIABLES)
        if variable.name.startswith(start)
    }
    return Saver(variables) if variables else None


def __getattr__(name: str) -> Any:
    if name not in train._MESSAGES:
        raise _missing.attribute_error(__name__, name)
    return _protos.message_class(name)
