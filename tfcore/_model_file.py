"""Reading models without restoring or running anything: their signatures, and the ops they need."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from tfcore import _core, _protos, errors
from tfcore._graph import Graph
from tfcore._importer import AllowedPaths, import_serialized, places_of
from tfcore._locks import cached_property
from tfcore._operation import Operation, SymbolicTensor
from tfcore._protos import FilePath
from tfcore._spec import TensorSpec
from tfcore._structure import shape_from_proto
from tfcore._tensor import EagerTensor

Tags = str | Iterable[str] | None

# Entries of the signature map that are no signatures.
_OP_ENTRIES = ("__saved_model_init_op", "__saved_model_train_op")
_SIGNS_OF_DAMAGE = (
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    errors.DataLossError,
    errors.InvalidArgumentError,
)


class Signature(NamedTuple):
    """By key. A spec's name is that of the graph's tensor. A sparse or ragged tensor has one entry
    for each of its components."""

    inputs: dict[str, TensorSpec]
    outputs: dict[str, TensorSpec]
    method_name: str


def read_graph(path: FilePath) -> Graph:
    """A frozen graph in binary or text form, or the graph in a .meta file."""
    name = os.fsdecode(path)
    if name.endswith(".meta"):
        graph_def = _protos.decode(
            "MetaGraphDef", _protos.read_file("MetaGraphDef", path)
        ).graph_def
    else:
        graph_def = _protos.read_file("GraphDef", path)
    graph = Graph()
    with reporting_damage(name):
        import_serialized(graph, graph_def or b"", places=places_of())
        if not graph._core.num_nodes():
            raise ValueError("it holds no graph")
    return graph


def read_meta_graphs(directory: FilePath) -> list[_core.MetaGraph]:
    """Raises OSError, as TensorFlow does, if the folder holds no readable SavedModel."""
    try:
        return _core.read_saved_model(os.fsencode(directory))
    except (errors.NotFoundError, errors.DataLossError, errors.PermissionDeniedError) as error:
        raise OSError(error.message) from None


@contextmanager
def reporting_damage(path: str) -> Iterator[None]:
    """Blames the file for what goes wrong when its parts contradict each other."""
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        if isinstance(error, errors.OpError) and path in error.message:
            raise
        cause = error.args[0] if isinstance(error, KeyError) else error
        raise errors.DataLossError(None, None, f"{path} is damaged: {cause}") from error


def components_of(key: str, info: Any) -> dict[str, Any]:
    """The plain TensorInfos that make up one, under the keywords that TensorFlow gives them."""
    if info.coo_sparse is not None:
        parts = {}
        for part in ("indices", "values", "dense_shape"):
            parts[f"{key}_{part}"] = plain = _protos.decode("TensorInfo", b"")
            plain.name = getattr(info.coo_sparse, f"{part}_tensor_name")
        return parts
    if info.composite_tensor is not None:
        return {f"{key}_component_{i}": c for i, c in enumerate(info.composite_tensor.components)}
    return {key: info}


class StoredModel:
    """One MetaGraph of a SavedModel. `tags` may be None if there is only one."""

    def __init__(
        self, directory: FilePath, tags: Tags = None, allowed_paths: AllowedPaths = ()
    ) -> None:
        self.directory = os.fsdecode(directory)
        self.places = places_of(self.directory or os.curdir, allowed_paths)
        choices = read_meta_graphs(directory)
        self.all_tags = [choice.tags() for choice in choices]
        self.core = choices[self._position_of(tags)]
        self.tags = self.core.tags()
        self.meta = _protos.decode("MetaGraphDef", self.core.serialized())
        self.info = self.meta.meta_info_def or _protos.decode("MetaGraphDef.MetaInfoDef", b"")
        #: Present in files from TensorFlow 2, which are loaded from it instead of from their graph.
        self.object_graph: Any = self.meta.object_graph_def if len(choices) == 1 else None
        self.signature_defs = {
            key: value
            for key, value in sorted(self.meta.signature_def.items())
            if key not in _OP_ENTRIES
        }

    def _position_of(self, tags: Tags) -> int:
        listed = ", ".join(map(str, self.all_tags))
        if tags is None:
            if len(self.all_tags) > 1:
                raise ValueError(
                    f"{self.directory} has several MetaGraphs. Give the tags of one: {listed}."
                )
            return 0
        wanted = {tags} if isinstance(tags, str) else set(tags)
        for position, found in enumerate(self.all_tags):
            if set(found) == wanted:
                return position
        raise UnknownTagsError(
            f"{self.directory} has no MetaGraph with the tags {sorted(wanted)}. It has: {listed}."
        )

    def path_of(self, name: str) -> bytes:
        return os.path.join(_core.model_folder(os.fsencode(self.directory)), os.fsencode(name))

    @cached_property
    def graph(self) -> Graph:
        graph = Graph()
        with reporting_damage(self.directory):
            import_serialized(graph, self.meta.graph_def or b"", places=self.places)
        return graph

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        with reporting_damage(self.directory):
            return {
                key: Signature(
                    self._specs(value.inputs), self._specs(value.outputs), value.method_name
                )
                for key, value in self.signature_defs.items()
            }

    def _specs(self, infos: Mapping[str, Any]) -> dict[str, TensorSpec]:
        specs = {}
        for key, info in flatten_infos(infos).items():
            if info.dtype and info.tensor_shape is not None:
                specs[key] = TensorSpec(
                    shape_from_proto(info.tensor_shape), info.dtype % 100, info.name
                )
            elif isinstance(tensor := self.element(info), SymbolicTensor):
                specs[key] = TensorSpec(
                    tensor.shape, info.dtype % 100 or tensor.dtype.base_dtype, info.name
                )
        return specs

    def element(self, info: Any) -> SymbolicTensor | Operation:
        """What a plain TensorInfo names. Some exporters leave out a tensor's ":0"."""
        element: SymbolicTensor | Operation = self.graph.as_graph_element(info.name or "")
        if isinstance(element, Operation) and info.dtype and element.outputs:
            return element.outputs[0]
        return element

    @cached_property
    def library(self) -> tuple[_core.FunctionLibrary, dict[str, EagerTensor]]:
        """The functions, and by their nodes' names the constants that the object graph has."""
        names = [n.constant.operation for n in self.object_graph.nodes if n.constant is not None]
        library, values = _core.read_library(self.meta.graph_def or b"", names, self.places)
        return library, dict(zip(names, values, strict=True))

    def requirements(
        self, signatures: Iterable[str] | None = None, *, initialization: bool = True
    ) -> _core.Requirements:
        """The ops that it takes to load the model and run these signatures; by default, all."""
        keys = list(self.signature_defs if signatures is None else signatures)
        needs = _core.Requirements()
        with reporting_damage(self.directory):
            if self.object_graph is None:
                self._add_graph_requirements(needs, keys, initialization)
            else:
                for name in self._function_names(keys, initialization):
                    needs.add_function(self.library[0], name)
        return needs

    def require_usable(self) -> None:
        """Raises NotFoundError, listing every missing op, unless the model can be initialised and
        one of its signatures, if it has any, can run."""
        can_run = (
            not self.requirements([key], initialization=False).missing()
            for key in self.signature_defs
        )
        if self.requirements(()).missing() or (self.signature_defs and not any(can_run)):
            self.requirements().raise_if_missing()

    def _add_graph_requirements(
        self, needs: _core.Requirements, keys: list[str], initialization: bool
    ) -> None:
        if initialization:
            self.core.add_initialization(needs, self.graph._core)
        for key in keys:
            signature = self.signature_defs[key]
            feeds = [self.element(info) for info in flatten_infos(signature.inputs).values()]
            fetches = [self.element(info) for info in flatten_infos(signature.outputs).values()]
            needs.add_graph(
                self.graph._core,
                list({feed._id for feed in feeds if isinstance(feed, SymbolicTensor)}),
                [fetch._id for fetch in fetches if isinstance(fetch, SymbolicTensor)],
                [fetch._id for fetch in fetches if isinstance(fetch, Operation)],
            )

    def _function_names(self, keys: list[str], initialization: bool) -> Iterator[str]:
        nodes = self.object_graph.nodes
        signature_map = children_of(nodes[0]).get("signatures")
        by_key = {} if signature_map is None else children_of(nodes[signature_map])
        node_ids = [by_key[key] for key in keys if key in by_key]
        for node in nodes if initialization else ():
            if node.variable is None:
                node_ids += [saved.restore_function for saved in node.saveable_objects.values()]
            if node.resource is not None:
                children = children_of(node)
                node_ids += [
                    children[n] for n in ("_create_resource", "_initialize") if n in children
                ]
        for node in (nodes[node_id] for node_id in node_ids):
            if node.function is not None:
                yield from node.function.concrete_functions
            elif node.bare_concrete_function is not None:
                yield node.bare_concrete_function.concrete_function_name


class UnknownTagsError(ValueError, RuntimeError):
    """TensorFlow raises one of these or the other, by the generation of the file."""


def flatten_infos(infos: Mapping[str, Any]) -> dict[str, Any]:
    """A signature's inputs or outputs as plain TensorInfos, in the order of their keys."""
    return {k: v for key in sorted(infos) for k, v in components_of(key, infos[key]).items()}


def children_of(node: Any) -> dict[str, int]:
    """The ids of a node's children, in the object graph of a SavedModel or a checkpoint."""
    return {child.local_name: child.node_id for child in node.children}
