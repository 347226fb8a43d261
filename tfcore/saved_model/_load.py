"""The entry points."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from tfcore import _context, _core, errors
from tfcore._importer import AllowedPaths
from tfcore._model_file import StoredModel, Tags, reporting_damage
from tfcore._protos import FilePath
from tfcore.saved_model._constants import _SWITCH
from tfcore.saved_model._graph_loader import GraphModel
from tfcore.saved_model._object_loader import ObjectLoader

_MOST_ATTEMPTS = 100


@dataclass
class LoadOptions:
    """Only `allowed_paths` has an effect.

    It is tfcore's own: files and folders that the model may read and write. Without it, a model
    reads only its own folder, and otherwise uses only paths that it is fed.
    """

    allow_partial_checkpoint: bool = False
    experimental_io_device: str | None = None
    experimental_skip_checkpoint: bool = False
    experimental_variable_policy: Any = None
    experimental_load_function_aliases: bool = False
    allowed_paths: AllowedPaths = ()


def load(export_dir: FilePath, tags: Tags = None, options: Any = None) -> Any:
    """Loads a SavedModel of TensorFlow 1 or 2.

    The result has `signatures` and `variables`. One from TensorFlow 2 also has the saved object's
    functions and other attributes, and one from TensorFlow 1 has `graph` and `prune`.

    `tags` picks a MetaGraph, and is needed only if there are several. `options` is a
    `LoadOptions`.

    Raises NotFoundError, listing every op that tfcore lacks, if those prevent initialisation or all
    of the signatures. Otherwise only a call that needs one does.
    """
    # A save to the same folder meanwhile could pair one model's functions with another's weights.
    switch = os.path.join(os.fsdecode(export_dir), _SWITCH)
    for attempt in range(_MOST_ATTEMPTS):
        before, was_switching = _version_of(export_dir), os.path.isdir(switch)
        try:
            loaded = _load(export_dir, tags, getattr(options, "allowed_paths", ()))
        except (OSError, errors.OpError):
            # A file may move just as a link to it is being followed.
            may_have_moved = attempt < 3 and (was_switching or os.path.isdir(switch))
            if _version_of(export_dir) == before and not may_have_moved:
                raise
        else:
            if _version_of(export_dir) == before:
                return loaded
    message = f"{os.fsdecode(export_dir)} was replaced each time that it was being loaded."
    raise errors.AbortedError(None, None, message)


def _version_of(export_dir: FilePath) -> object:
    try:
        return _core.file_stat(os.path.join(os.fsencode(export_dir), b"saved_model.pb"))
    except errors.OpError:
        return None


def _load(export_dir: FilePath, tags: Tags, allowed_paths: AllowedPaths) -> Any:
    model = StoredModel(export_dir, tags, allowed_paths)
    model.require_usable()
    loaded: Any
    with reporting_damage(model.directory), _context.eager_mode():
        loaded = GraphModel(model) if model.object_graph is None else ObjectLoader(model).load()
    if hasattr(loaded, "__dict__"):
        loaded.tensorflow_version = model.info.tensorflow_version
        loaded.tensorflow_git_version = model.info.tensorflow_git_version
    return loaded


def contains_saved_model(export_dir: FilePath) -> bool:
    """Whether the folder has a saved_model.pb or saved_model.pbtxt. Neither is read."""
    return _core.contains_saved_model(os.fsencode(export_dir))
