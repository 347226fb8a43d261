"""A graph of operations, which a session runs."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from tfcore import _context, _core, errors
from tfcore._apply import infer_attrs
from tfcore._attrs import Attr, encode_undeclared_attr
from tfcore._device import nested_name
from tfcore._locks import new_lock
from tfcore._operand import Operand
from tfcore._operation import Operation, SymbolicTensor
from tfcore._schema import OpSchema, get_schema
from tfcore._tensor import EagerTensor, Tensor


class GraphKeys:
    """The names of the usual collections."""

    GLOBAL_VARIABLES = "variables"
    LOCAL_VARIABLES = "local_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    TABLE_INITIALIZERS = "table_initializer"
    ASSET_FILEPATHS = "asset_filepaths"
    SAVERS = "savers"
    TRAIN_OP = "train_op"
    UPDATE_OPS = "update_ops"


class _Scopes(threading.local):
    name = ""  # empty, or ends with a slash
    control_inputs: tuple[int, ...] = ()
    device = ""
    gradient_overrides: Mapping[str, str] = {}


class Graph:
    """A set of operations that only ever grows."""

    #: Whether this is the body of a function.
    building_function = False

    def __init__(self) -> None:
        self._core = _core.Graph()
        self._operations: dict[int, Operation] = {}
        self._collections: dict[Any, list[Any]] = {}
        self._name_uses: dict[str, int] = {}
        self._naming_lock = new_lock()
        self._scopes = _Scopes()
        self._finalized = False
        self._callees: dict[Any, str] = {}

    @classmethod
    def _wrap(cls, core: _core.Graph) -> Graph:
        """A view of a graph that the runtime has made."""
        graph = cls()
        graph._core = core
        return graph

    def as_default(self) -> AbstractContextManager[Graph]:
        """In this block, and on this thread, ops join this graph instead of running."""
        return _context.default_graph(self)

    def as_graph_def(self, from_version: int | None = None, add_shapes: bool = False) -> Any:
        """The graph as a `GraphDef`; with `add_shapes`, each node lists its outputs' shapes."""
        from tfcore._protos import message_class

        graph_def = message_class("GraphDef").FromString(self._core.serialize())
        for node in graph_def.node if add_shapes else ():
            if outputs := self.get_operation_by_name(node.name).outputs:
                shapes = node.attr["_output_shapes"].list.shape
                del shapes[:]
                shapes.extend(output.shape.as_proto() for output in outputs)
        return graph_def

    @property
    def finalized(self) -> bool:
        return self._finalized

    def finalize(self) -> None:
        """Makes every later change an error."""
        self._finalized = True

    def _check_not_finalized(self) -> None:
        if self._finalized:
            raise RuntimeError("The graph is finalized and cannot be changed.")

    # Finding elements

    def _operation(self, node_id: int) -> Operation:
        found = self._operations.get(node_id)
        return found or self._operations.setdefault(node_id, Operation(self, node_id))

    def _tensor(self, output_id: tuple[int, int]) -> SymbolicTensor:
        return self._operation(output_id[0])._output(output_id[1])

    def get_operations(self) -> list[Operation]:
        return [self._operation(node_id) for node_id in range(self._core.num_nodes())]

    def get_operation_by_name(self, name: str) -> Operation:
        if not isinstance(name, str):
            raise TypeError(f"An operation's name is a string, not {type(name).__name__}.")
        if ":" in name:
            raise ValueError(f"'{name}' names a tensor, not an operation.")
        node_id = self._core.find_node(name)
        if node_id < 0:
            raise KeyError(f"The graph has no operation named '{name}'.")
        return self._operation(node_id)

    def get_tensor_by_name(self, name: str) -> SymbolicTensor:
        if not isinstance(name, str):
            raise TypeError(f"A tensor's name is a string, not {type(name).__name__}.")
        if not re.fullmatch(r"[^:]+:[0-9]+", name):
            raise ValueError(f"'{name}' is not a tensor's name, which has the form 'operation:0'.")
        try:
            return self._tensor(self._core.find_output(name))
        except errors.OpError as error:
            raise KeyError(f"The graph has no tensor named '{name}': {error}") from None

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Any:
        """The tensor or operation of this graph that a name, a variable or the thing itself is."""
        if isinstance(obj, bytes):
            obj = obj.decode()
        if isinstance(obj, str):
            is_tensor = not allow_operation or (allow_tensor and ":" in obj)
            return self.get_tensor_by_name(obj) if is_tensor else self.get_operation_by_name(obj)
        if isinstance(obj, Operand):
            obj = obj._as_graph_element()
        is_allowed_tensor = allow_tensor and isinstance(obj, SymbolicTensor)
        if not is_allowed_tensor and not (allow_operation and isinstance(obj, Operation)):
            raise TypeError(f"Expected a tensor or operation of a graph, not {type(obj).__name__}.")
        if obj.graph is not self:
            raise ValueError(f"{obj!r} belongs to another graph.")
        return obj

    # Adding nodes

    def create_op(
        self,
        op_type: str,
        inputs: Sequence[Tensor],
        dtypes: Any = None,
        input_types: Any = None,
        name: str | None = None,
        attrs: Mapping[str, Any] | None = None,
        op_def: Any = None,
        compute_shapes: bool = True,
        compute_device: bool = True,
    ) -> Operation:
        """Adds a node for an op or a function of the graph's library.

        `attrs` holds `AttrValue` messages or Python values. Types come from the schema, so
        `dtypes`, `input_types` and `op_def` are not needed.
        """
        for position, tensor in enumerate(inputs):
            if not isinstance(tensor, Tensor):
                raise TypeError(f"Input {position} of {op_type} is not a tensor: {tensor!r}.")
        signature = self._core.library().signature(op_type)
        schema = get_schema(op_type) if signature is None else OpSchema(op_type, signature)
        encoded = {key: encode_undeclared_attr(value) for key, value in (attrs or {}).items()}
        if (arguments := schema.group_inputs(inputs)) is not None:
            infer_attrs(schema, arguments, encoded)
        return self._add_node(op_type, inputs, encoded, name)

    def _add_op(
        self,
        schema: OpSchema,
        arguments: Sequence[Sequence[Tensor]],
        attrs: dict[str, Attr],
        name: str | None,
    ) -> Operation:
        schema.check_dtypes(arguments, attrs)
        name = name or schema.name
        name = name if name.endswith("/") else self.unique_name(name) + "/"
        inputs = []
        for arg, tensors in zip(schema.inputs, arguments, strict=True):
            for position, tensor in enumerate(tensors):
                if isinstance(tensor, EagerTensor) and tensor.dtype.is_numpy_compatible:
                    with self.name_scope(name):
                        label = f"{arg.name}_{position}" if arg.is_list else arg.name
                        tensor = self._add_constant(tensor, label)
                inputs.append(tensor)
        return self._add_node(schema.name, inputs, attrs, name)

    def _add_constant(self, value: EagerTensor, name: str) -> SymbolicTensor:
        attrs: dict[str, Attr] = {
            "dtype": ("type", value._dtype_number),
            "value": ("tensor", value),
        }
        constant = self._add_node("Const", (), attrs, name)._output(0)
        # An eager variable's handle, as a loaded model has them. Such a graph cannot be serialized.
        if (held := _core.describe_variable(value)) is not None:
            self._core.set_handle(constant._id, *held)
        return constant

    def _add_node(
        self, op: str, inputs: Sequence[Tensor], attrs: dict[str, Attr], name: str | None
    ) -> Operation:
        self._check_not_finalized()
        name = name or op
        name = name[:-1] if name.endswith("/") else self.unique_name(name)
        with self.name_scope(name + "/"):
            input_ids = [self._adopt(tensor)._id for tensor in inputs]
        after = self._scopes.control_inputs
        if (override := self._scopes.gradient_overrides.get(op)) is not None:
            attrs["_gradient_op_type"] = ("string", override.encode())
        try:
            node_id = self._core.add_node(
                name, op, tuple(attrs.items()), input_ids, after, self._scopes.device
            )
        except (errors.InvalidArgumentError, errors.AlreadyExistsError) as error:
            raise ValueError(error.message) from None
        return self._operation(node_id)

    def _add_function(self, library: _core.FunctionLibrary, name: str) -> str:
        """Takes a function into the graph's library, and returns the name that it has there."""
        return library.copy_to(name, self._core.library())

    def _add_definition(self, definition: Any) -> str:
        if definition not in self._callees:
            self._callees[definition] = self._add_function(definition.library, definition.name)
        return self._callees[definition]

    def _adopt(self, tensor: Tensor) -> SymbolicTensor:
        """The tensor itself, or a constant with the value of an eager one."""
        if isinstance(tensor, EagerTensor):
            return self._add_constant(tensor, "Const")
        element: SymbolicTensor = self.as_graph_element(tensor)
        return element

    # Scopes

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """The name within the current scope, with a suffix such as "_1" if it is taken."""
        base = candidate = self._scopes.name + name
        with self._naming_lock:
            uses = self._name_uses.get(base, 0)
            while candidate in self._name_uses or self._core.find_node(candidate) >= 0:
                uses += 1
                candidate = f"{base}_{uses}"
            if mark_as_used:
                self._name_uses.setdefault(candidate, 0)
                self._name_uses[base] = uses
        return candidate

    def get_name_scope(self) -> str:
        return self._scopes.name[:-1]

    @contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """Puts a prefix before new nodes' names.

        A name that ends with a slash is the whole prefix, and None or "" means no prefix.
        """
        outer = self._scopes.name
        if name and not name.endswith("/"):
            name = self.unique_name(name) + "/"
        if name and not re.fullmatch(r"[A-Za-z0-9.][A-Za-z0-9_./>\\-]*", name):
            raise ValueError(f"'{name[:-1]}' is not a valid name for a node or a scope.")
        self._scopes.name = name or ""
        try:
            yield self._scopes.name
        finally:
            self._scopes.name = outer

    @contextmanager
    def device(self, device_name_or_function: Any) -> Iterator[None]:
        """Asks for a device for the nodes added in this block. None lifts the outer blocks'."""
        outer, self._scopes.device = (
            self._scopes.device,
            nested_name(self._scopes.device, device_name_or_function),
        )
        try:
            yield
        finally:
            self._scopes.device = outer

    def control_dependencies(
        self, control_inputs: Iterable[Any] | None
    ) -> AbstractContextManager[None]:
        """Makes the nodes added in this block run after these. None lifts the outer blocks'."""
        return self._running_after(control_inputs)

    @contextmanager
    def _running_after(self, control_inputs: Iterable[Any] | None) -> Iterator[None]:
        outer = self._scopes.control_inputs
        ids = [] if control_inputs is None else list(outer)
        for element in map(self.as_graph_element, control_inputs or ()):
            ids.append(element._id if isinstance(element, Operation) else element.op._id)
        self._scopes.control_inputs = tuple(dict.fromkeys(ids))
        try:
            yield
        finally:
            self._scopes.control_inputs = outer

    @contextmanager
    def gradient_override_map(self, op_type_map: Mapping[str, str]) -> Iterator[None]:
        """Gives the nodes of these ops that are added in this block the named gradients."""
        outer = self._scopes.gradient_overrides
        self._scopes.gradient_overrides = {**outer, **op_type_map}
        try:
            yield
        finally:
            self._scopes.gradient_overrides = outer

    # Collections

    @property
    def collections(self) -> list[Any]:
        return list(self._collections)

    def get_all_collection_keys(self) -> list[str]:
        return [key for key in self._collections if isinstance(key, str)]

    def add_to_collection(self, name: Any, value: Any) -> None:
        self._check_not_finalized()
        self.get_collection_ref(name).append(value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        """The collection's own list, which may be changed."""
        return self._collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """A copy of a collection; with `scope`, of the items whose names start with that regex."""
        items = self._collections.get(name, [])
        if scope is None:
            return list(items)
        return [item for item in items if hasattr(item, "name") and re.match(scope, item.name)]

    def clear_collection(self, name: Any) -> None:
        self._check_not_finalized()
        self._collections.pop(name, None)
