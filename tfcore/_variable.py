"""Variables: tensors that can be changed."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfcore import _context, _distribution, _recording
from tfcore._apply import apply_op, apply_single
from tfcore._convert import convert_to_tensor
from tfcore._dtypes import DType
from tfcore._graph import Graph, GraphKeys
from tfcore._indexing import is_mask, slice_arguments
from tfcore._name_scope import scoped_name
from tfcore._operand import Operand
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tensor import EagerTensor, Tensor
from tfcore._trackable import HandleOnFirstUse, watch_first_use
from tfcore._variable_options import (
    VariableAggregation,
    VariableSynchronization,
    create_in_scope,
    has_creators,
)

# The shared name that gives each run of VarHandleOp a variable of its own.
_ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"


class Variable(Operand):
    """A value that lasts between calls. It reads as a tensor wherever one is expected.

    Made in a graph, it has its value in each session once `initializer` has run there.
    """

    _handle: Tensor = HandleOnFirstUse()  # type: ignore[assignment]
    _initializer: Operation | None = None
    _initial_value: Tensor | None = None
    _constraint: Callable[[Any], Any] | None = None
    _synchronization = VariableSynchronization.AUTO
    _aggregation = VariableAggregation.NONE
    # That of the scope in which it was made.
    _strategy: Any = None
    # In a graph, the read that a session fetches for the variable.
    _graph_element: Tensor | None = None

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls is Variable and has_creators():
            return create_in_scope(Variable, args, kwargs)
        return super().__new__(cls)

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        import_scope: str | None = None,
        constraint: Callable[[Any], Any] | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
        shape: Any = None,
        experimental_enable_variable_lifting: bool = True,
    ) -> None:
        if hasattr(self, "_handle"):  # a creator has made it
            return
        if variable_def is not None:
            raise NotImplementedError("tfcore cannot make a variable from a variable_def.")
        if initial_value is None:
            raise ValueError("A variable needs an initial_value.")
        if constraint is not None and not callable(constraint):
            raise ValueError(f"constraint must be callable, not {constraint!r}.")
        self._constraint = constraint
        self._synchronization = VariableSynchronization(synchronization or 0)
        self._aggregation = VariableAggregation(aggregation or 0)
        if trainable is None:
            trainable = self._synchronization is not VariableSynchronization.ON_READ
        declared = None if shape is None and validate_shape else TensorShape(shape)
        self._create(initial_value, dtype, declared, name or "Variable", trainable)

    def _create(
        self, initial_value: Any, dtype: Any, shape: TensorShape | None, name: str, trainable: bool
    ) -> None:
        """Makes the resource and assigns to it. Without `shape`, it has the value's."""
        if _context.inside_function():
            from tfcore._tracing.variables import lift_initial_value

            lifted, name = lift_initial_value(initial_value, dtype), scoped_name(name)
            with _context.init_scope():
                return self._create(lifted, dtype, shape, name, trainable)
        if callable(initial_value):
            initial_value = initial_value()
        value = convert_to_tensor(initial_value, dtype)
        declared = value.shape if shape is None else shape
        declared.assert_is_compatible_with(value.shape)

        graph = _context.building_graph()
        name = scoped_name(name) if graph is None else graph.unique_name(name)
        handle = apply_op(
            "VarHandleOp",
            dtype=value.dtype,
            shape=declared,
            shared_name=_ANONYMOUS if graph is None else name,
            debug_name=name,
            name=name + "/",
        )
        self._adopt(handle, value.dtype.base_dtype, declared, name, trainable)
        self._initializer = apply_op("AssignVariableOp", handle, value, name=name + "/Assign/")
        if graph is not None:
            self._initial_value = value
            self._join(graph)
        else:
            watch_first_use(self)

    @classmethod
    def _from_handle(
        cls, handle: Tensor, dtype: DType, shape: Any, name: str, trainable: bool
    ) -> Variable:
        """A variable around a resource that exists, as a loaded model's do."""
        variable = object.__new__(cls)
        variable._adopt(handle, dtype, TensorShape(shape), name, trainable)
        if isinstance(handle, SymbolicTensor):
            variable._graph_element = variable.read_value()
        return variable

    def _adopt(
        self, handle: Tensor, dtype: DType, shape: TensorShape, name: str, trainable: bool
    ) -> None:
        self._handle = handle
        self._dtype = dtype
        self._shape = shape
        self._name = name.removesuffix(":0")
        self._trainable = trainable
        self._strategy = _distribution.current_strategy()
        _recording.note_variable(self)

    def _join(self, graph: Graph) -> None:
        with graph.name_scope(self._name + "/"):
            self._graph_element = self.read_value()
        graph.add_to_collection(GraphKeys.GLOBAL_VARIABLES, self)
        if self._trainable:
            graph.add_to_collection(GraphKeys.TRAINABLE_VARIABLES, self)

    @property
    def handle(self) -> Tensor:
        """The resource tensor that ops on the variable take."""
        return self._handle

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def name(self) -> str:
        return f"{self._name}:0"

    @property
    def trainable(self) -> bool:
        return self._trainable

    @property
    def constraint(self) -> Callable[[Any], Any] | None:
        """What optimizers apply to the value after each update."""
        return self._constraint

    @property
    def initializer(self) -> Operation | None:
        """In a graph, the operation that assigns the initial value."""
        return self._initializer

    @property
    def initial_value(self) -> Tensor:
        if self._initial_value is None:
            raise RuntimeError("Only a variable of a graph keeps its initial_value.")
        return self._initial_value

    @property
    def synchronization(self) -> VariableSynchronization:
        return self._synchronization

    @property
    def aggregation(self) -> VariableAggregation:
        return self._aggregation

    @property
    def device(self) -> str:
        return str(getattr(self._handle, "device", ""))

    @property
    def op(self) -> Operation:
        if not isinstance(self._handle, SymbolicTensor):
            raise AttributeError("Only a variable of a graph has an op.")
        return self._handle.op

    @property
    def graph(self) -> Graph:
        return self.op.graph

    def set_shape(self, shape: Any) -> None:
        """Adds to what is known of the shape."""
        self._shape = self._shape.merge_with(shape)

    def is_initialized(self, name: str | None = None) -> Tensor:
        return apply_single("VarIsInitializedOp", self._handle, name=name)

    def read_value(self) -> Tensor:
        """The value now. Later assignments do not change the result."""
        value: Tensor = apply_op("ReadVariableOp", self._handle, dtype=self._dtype)
        return value

    def value(self) -> Tensor:
        return self.read_value()

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """The rows at these indices."""
        return apply_single("ResourceGather", self._handle, indices, dtype=self._dtype, name=name)

    def gather_nd(self, indices: Any, name: str | None = None) -> Tensor:
        return apply_single("ResourceGatherNd", self._handle, indices, dtype=self._dtype, name=name)

    def numpy(self) -> Any:
        return self.read_value().numpy()

    def eval(self, session: Any = None) -> Any:
        if not isinstance(self._graph_element, SymbolicTensor):
            raise RuntimeError("eval() is for variables of a graph. Use numpy().")
        return self._graph_element.eval(session=session)

    def assign(
        self,
        value: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        """Sets the value, and returns the variable; in a graph, a tensor of the new value."""
        tensor = convert_to_tensor(value, self._dtype)
        if not self._shape.is_compatible_with(tensor.shape):
            raise ValueError(
                f"Cannot assign a value of shape {tensor.shape} to variable '{self.name}', "
                f"which has shape {self._shape}."
            )
        return self._update("AssignVariableOp", tensor, name, read_value)

    def assign_add(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        return self._update("AssignAddVariableOp", delta, name, read_value)

    def assign_sub(
        self,
        delta: Any,
        use_locking: bool = False,
        name: str | None = None,
        read_value: bool = True,
    ) -> Any:
        return self._update("AssignSubVariableOp", delta, name, read_value)

    def scatter_update(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        """Replaces the rows that an IndexedSlices names with its values."""
        return self._scatter("ResourceScatterUpdate", sparse_delta, name)

    def scatter_add(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        """Adds the values of an IndexedSlices to the rows that it names."""
        return self._scatter("ResourceScatterAdd", sparse_delta, name)

    def scatter_sub(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter("ResourceScatterSub", sparse_delta, name)

    def scatter_mul(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter("ResourceScatterMul", sparse_delta, name)

    def scatter_div(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter("ResourceScatterDiv", sparse_delta, name)

    def scatter_min(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter("ResourceScatterMin", sparse_delta, name)

    def scatter_max(
        self, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter("ResourceScatterMax", sparse_delta, name)

    def scatter_nd_update(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Replaces the slices that the rows of `indices` point at."""
        return self._scatter_at("ResourceScatterNdUpdate", indices, updates, name)

    def scatter_nd_add(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._scatter_at("ResourceScatterNdAdd", indices, updates, name)

    def scatter_nd_sub(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._scatter_at("ResourceScatterNdSub", indices, updates, name)

    def scatter_nd_min(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._scatter_at("ResourceScatterNdMin", indices, updates, name)

    def scatter_nd_max(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._scatter_at("ResourceScatterNdMax", indices, updates, name)

    def _scatter(self, op: str, slices: Any, name: str | None) -> Any:
        if not hasattr(slices, "indices") or not hasattr(slices, "values"):
            raise TypeError(f"sparse_delta must be a tf.IndexedSlices, not {slices!r}.")
        return self._scatter_at(op, slices.indices, slices.values, name)

    def _scatter_at(self, op: str, indices: Any, updates: Any, name: str | None) -> Any:
        values = convert_to_tensor(updates, self._dtype)
        return self._after(apply_op(op, self._handle, indices, values, name=name))

    def _update(self, op: str, value: Any, name: str | None, read_value: bool) -> Any:
        operation = apply_op(op, self._handle, convert_to_tensor(value, self._dtype), name=name)
        return self._after(operation) if read_value else operation

    def _after(self, operation: Operation | None) -> Any:
        """What an update returns: the variable, or in a graph a read that follows the update."""
        if operation is None or operation.graph.building_function:
            return _Updated._of(self)
        with operation.graph.control_dependencies([operation]):
            return self.read_value()

    def __getitem__(self, key: Any) -> Any:
        """A tensor of the slice. Its `assign(value)` changes that part of the variable."""
        if is_mask(key):
            return self.read_value()[key]
        bounds, masks = slice_arguments(key)
        part = apply_single("StridedSlice", self, *bounds, name="strided_slice", **masks)

        def assign(value: Any, name: str | None = None) -> Any:
            inputs = self._handle, *bounds, convert_to_tensor(value, self._dtype)
            return self._after(apply_op("ResourceStridedSliceAssign", *inputs, name=name, **masks))

        vars(part)["assign"] = assign
        return part

    def _as_tensor(self) -> Tensor:
        return self.read_value()

    def _as_graph_element(self) -> Tensor:
        return self.read_value() if self._graph_element is None else self._graph_element

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.asarray(self.read_value(), dtype)

    def __bool__(self) -> bool:
        return bool(self.read_value())

    def __int__(self) -> int:
        return int(self.numpy())

    def __float__(self) -> float:
        return float(self.numpy())

    def __complex__(self) -> complex:
        return complex(self.numpy())

    def __index__(self) -> int:
        return operator.index(self.numpy())

    def __format__(self, format_spec: str) -> str:
        return format(self.read_value(), format_spec) if format_spec else str(self)

    def __iter__(self) -> Iterator[Tensor]:
        return iter(self.read_value())

    def __eq__(self, other: object) -> Any:
        return super().__eq__(other) if self._graph_element is None else self is other

    def __ne__(self, other: object) -> Any:
        return super().__ne__(other) if self._graph_element is None else self is not other

    def __hash__(self) -> int:
        if self._graph_element is None:
            raise TypeError("A variable is unhashable, since == compares its elements. Use ref().")
        return id(self)

    def __repr__(self) -> str:
        text = f"<tf.Variable '{self.name}' shape={self._shape} dtype={self._dtype.name}"
        if isinstance(self._handle, EagerTensor) and _context.executing_eagerly():
            value = self.read_value()
            assert isinstance(value, EagerTensor)
            text += ", " + value._value_field()
        return text + ">"

    def __reduce__(self) -> tuple[Any, ...]:
        options = {
            "constraint": self._constraint,
            "synchronization": self._synchronization,
            "aggregation": self._aggregation,
        }
        return _restore, (self.read_value(), self._trainable, self._name, self._shape, options)


class _Updated(Variable):
    """The same variable under the name that TensorFlow gives to the result of an update."""

    @classmethod
    def _of(cls, variable: Variable) -> Variable:
        alias = object.__new__(cls)
        alias.__dict__ = variable.__dict__
        return alias

    @property
    def name(self) -> str:
        return "UnreadVariable"


def _restore(
    value: Tensor,
    trainable: bool,
    name: str,
    shape: TensorShape,
    options: dict[str, Any] | None = None,
) -> Variable:
    return Variable(value, trainable, name=name, shape=shape, **(options or {}))
