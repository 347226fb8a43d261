"""Writing a SavedModel."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

import tfcore
from tfcore import _context, _core, _distribution, errors
from tfcore._objects.graph import OBJECT_GRAPH_KEY, require_no_v1_graph, write_tensors
from tfcore._protos import FilePath, message_class
from tfcore._trackable import Trackable
from tfcore._variable import Variable
from tfcore.io import gfile
from tfcore.saved_model import _constants as names
from tfcore.saved_model._export_graph import ServingGraph
from tfcore.saved_model._export_objects import ExportedObjects
from tfcore.saved_model._gradients import save_gradients
from tfcore.saved_model._replacing import replace_model

# The release of TensorFlow whose ops and formats these files keep to.
_FORMAT_RELEASE = "2.21.0"
_CALLBACK_OPS = {"PyFunc", "PyFuncStateless", "EagerPyFunc"}


@dataclass
class SaveOptions:
    """Only `function_aliases`, `extra_tags` and `experimental_custom_gradients` have an effect."""

    namespace_whitelist: Any = None
    save_debug_info: bool = False
    function_aliases: Any = None
    experimental_debug_stripper: bool = False
    experimental_io_device: str | None = None
    experimental_variable_policy: Any = None
    experimental_custom_gradients: bool = True
    experimental_image_format: bool = False
    experimental_skip_saver: bool = False
    experimental_sharding_callback: Any = None
    extra_tags: Any = None


def save(
    obj: Any, export_dir: FilePath, signatures: Any = None, options: SaveOptions | None = None
) -> None:
    """Saves an object, with the variables, tables, assets and traced functions that it leads to.

    `signatures` is what a server runs: a function, or a dict of them by key. Each is concrete, or
    has an `input_signature`. By default it is the object's function, if it has just one such.

    The folder is not touched until the whole model has been traced and checked. A model that it
    holds is replaced whole or not at all.
    """
    if _context.inside_function():
        raise AssertionError("tf.saved_model.save cannot be called in a tf.function.")
    require_no_v1_graph("saved_model.save")
    if not isinstance(obj, Trackable | Variable):
        raise ValueError(
            f"tf.saved_model.save takes a tf.Module or another trackable object, not {obj!r}. "
            "Assign a function or a list to an attribute of a tf.Module."
        )
    with _distribution.for_export():
        objects = ExportedObjects(obj, signatures)
    contents = objects.graph.contents()
    with _distribution.for_export():
        serialized = _build(objects, contents[OBJECT_GRAPH_KEY], options or SaveOptions())
    for path, _ in objects.assets.values():
        if not gfile.exists(path):
            raise errors.NotFoundError(None, None, f"The model's asset {path} does not exist.")
    _store(objects, contents, serialized, export_dir)


@_distribution.by_chief
def _store(
    objects: ExportedObjects, contents: dict[str, Any], serialized: bytes, export_dir: FilePath
) -> None:
    """All that touches the folder."""

    def write(directory: str) -> None:
        assets = os.path.join(directory, names.ASSETS_DIRECTORY)
        _core.file_make_synced_directories(os.fsencode(assets))
        for path, name in objects.assets.values():
            _copy(path, os.path.join(assets, name))
        prefix = os.path.join(directory, names.VARIABLES_DIRECTORY, names.VARIABLES_FILENAME)
        write_tensors(os.fsencode(prefix), contents)
        path = os.path.join(directory, names.SAVED_MODEL_FILENAME_PB)
        _core.file_replace(os.fsencode(path), serialized)

    replace_model(os.fsdecode(export_dir), write)


def _build(objects: ExportedObjects, object_graph: Any, options: SaveOptions) -> bytes:
    model = message_class("SavedModel")(saved_model_schema_version=names.SAVED_MODEL_SCHEMA_VERSION)
    meta = model.meta_graphs.add()
    serving = ServingGraph(objects, meta, object_graph)
    objects.fill(meta.object_graph_def, serving.graph, serving.tensors)
    wants_gradients = options.experimental_custom_gradients
    gradients = save_gradients(serving.graph, meta.object_graph_def) if wants_gradients else []
    meta.graph_def.ParseFromString(serving.graph._core.serialize())
    for function, name in gradients:
        meta.graph_def.library.registered_gradients.add(
            gradient_func=function, registered_op_type=name
        )

    info = meta.meta_info_def
    info.tags.extend([names.SERVING, *(options.extra_tags or ())])
    info.tensorflow_version = _FORMAT_RELEASE
    info.tensorflow_git_version = f"tfcore-{tfcore.__version__}"
    bodies = [meta.graph_def.node, *(f.node_def for f in meta.graph_def.library.function)]
    used = {node.op for body in bodies for node in body}
    for op in sorted(used.intersection(_core.op_names())):
        info.stripped_op_list.op.add().ParseFromString(_core.op_def(op))
    if used & _CALLBACK_OPS:
        tfcore.get_logger().warning(
            "The model calls Python through py_function or numpy_function. That code is not saved, "
            "so those functions will fail in any other process."
        )
    if any(op.startswith("Collective") for op in used):
        tfcore.get_logger().warning(
            "The model has collective ops, which need as many ranks as it was traced with. To "
            "avoid them, save a tf.function with an input_signature, and not a concrete function."
        )
    for alias, function in (options.function_aliases or {}).items():
        traces = (
            function._concrete_functions() if hasattr(function, "input_signature") else [function]
        )
        for trace in traces:
            if trace._definition in serving.graph._callees:
                info.function_aliases[serving.graph._callees[trace._definition]] = alias
    return bytes(model.SerializeToString(deterministic=True))


def _copy(source: str, target: str) -> None:
    if not gfile.isdir(source):
        _core.file_replace_with_copy(os.fsencode(source), os.fsencode(target))
        return
    _core.file_make_synced_directories(os.fsencode(target))
    for name in gfile.listdir(source):
        _copy(os.path.join(source, name), os.path.join(target, name))
