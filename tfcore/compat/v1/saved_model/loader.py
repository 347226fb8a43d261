"""Loading a SavedModel into a session."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from tfcore import _meta_graph, _protos
from tfcore._importer import AllowedPaths
from tfcore._model_file import StoredModel
from tfcore._protos import FilePath
from tfcore._session import Session
from tfcore.saved_model import contains_saved_model as maybe_saved_model_directory

__all__ = ["load", "maybe_saved_model_directory"]


def load(
    sess: Session,
    tags: Iterable[str],
    export_dir: FilePath,
    import_scope: str | None = None,
    *,
    clear_devices: bool = False,
    input_map: Mapping[str, Any] | None = None,
    allowed_paths: AllowedPaths = (),
) -> Any:
    """Adds the MetaGraph with these tags to the session's graph, and initialises it there.

    Returns the `MetaGraphDef`, whose `signature_def` names the tensors to feed and fetch.
    `clear_devices` drops the nodes' requests for devices. `allowed_paths` is as in
    `tf.saved_model.LoadOptions`.
    """
    model = StoredModel(export_dir, tags, allowed_paths)
    prefix = _meta_graph.import_meta_graph(
        sess.graph, model.meta, import_scope, input_map, clear_devices, model.places
    )
    model.core.initialize(sess._open_core(), prefix)
    return _protos.message_class("MetaGraphDef").FromString(model.core.serialized())
