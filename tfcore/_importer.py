"""Adding a GraphDef's nodes to a graph."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tfcore import _context, errors
from tfcore._convert import to_tensor
from tfcore._graph import Graph
from tfcore._protos import FilePath

AllowedPaths = FilePath | Iterable[FilePath]


def import_graph_def(
    graph_def: Any,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Sequence[str] | None = None,
    name: str | None = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """Adds the nodes of a `GraphDef` to the default graph.

    Their names get the prefix `name`, which is "import" by default and may be "". `input_map`
    replaces tensors of the GraphDef, by name, with those given. The result has an operation or
    tensor for each name in `return_elements`.

    An op that tfcore lacks is an error only once a session needs to run it.
    """
    if not hasattr(graph_def, "SerializeToString"):
        raise TypeError(f"graph_def must be a GraphDef, not {type(graph_def).__name__}.")
    if input_map is not None and not isinstance(input_map, Mapping):
        raise TypeError(f"input_map must be a dict, not {type(input_map).__name__}.")
    wanted = list(return_elements or ())
    if not all(isinstance(key, str) for key in [*wanted, *(input_map or ())]):
        raise TypeError("return_elements and the keys of input_map must be strings.")

    graph = _context.get_default_graph()
    with graph.name_scope("import" if name is None else name) as prefix:
        mapped = {key: graph._adopt(to_tensor(value)) for key, value in (input_map or {}).items()}
    elements = import_serialized(graph, graph_def.SerializeToString(), prefix[:-1], mapped, wanted)
    return None if return_elements is None else elements


def places_of(folder: FilePath = "", allowed_paths: AllowedPaths = ()) -> list[bytes]:
    """Where a loaded model may touch files: its folder, if it has one, and what is allowed."""
    if isinstance(allowed_paths, str | bytes | os.PathLike):
        allowed_paths = [allowed_paths]
    return [os.fsencode(path) for path in (folder, *allowed_paths)]


def import_serialized(
    graph: Graph,
    graph_def: bytes,
    prefix: str = "",
    input_map: Mapping[str, Any] | None = None,
    wanted: Sequence[str] = (),
    clear_devices: bool = False,
    places: Sequence[bytes] = (),
) -> list[Any]:
    """Imports without protobuf, and returns the elements that had the `wanted` names.

    A loaded model has `places`, from `places_of`.
    """
    graph._check_not_finalized()
    mapped_ids = [(key, tensor._id) for key, tensor in (input_map or {}).items()]
    parts = [name.partition(":") for name in wanted]
    try:
        ids = graph._core.import_graph_def(
            graph_def,
            prefix,
            mapped_ids,
            [p[0] for p in parts],
            graph._scopes.device,
            clear_devices,
            places,
        )
        return [
            graph.as_graph_element(graph._operation(node_id).name + colon + index)
            for node_id, (_, colon, index) in zip(ids, parts, strict=True)
        ]
    except (errors.InvalidArgumentError, KeyError) as error:
        raise ValueError(error.args[0] if error.args else str(error)) from None
