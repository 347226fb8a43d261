"""Variables: tensors that can be changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfcore import _context
from tfcore._apply import apply_op
from tfcore._convert import convert_to_tensor
from tfcore._dtypes import DType
from tfcore._graph import Graph, GraphKeys
from tfcore._operand import Operand
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tensor import EagerTensor, Tensor

# The shared name that gives each run of VarHandleOp a variable of its own.
_ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"


class Variable(Operand):
    """A value that lasts between calls. It reads as a tensor wherever one is expected.

    Made in a graph, it has its value in each session once `initializer` has run there.
    """

    _initializer: Operation | None = None
    _constraint: Callable[[Any], Any] | None = None
    # In a graph, the read that a session fetches for the variable.
    _graph_element: Tensor | None = None

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        *,
        name: str | None = None,
        dtype: Any = None,
        constraint: Callable[[Any], Any] | None = None,
        shape: Any = None,
    ) -> None:
        if initial_value is None:
            raise ValueError("A variable needs an initial_value.")
        if callable(initial_value):
            initial_value = initial_value()
        value = convert_to_tensor(initial_value, dtype)
        declared = value.shape if shape is None else TensorShape(shape)
        declared.assert_is_compatible_with(value.shape)
        if shape is None and not validate_shape:
            declared = TensorShape(None)

        graph = _context.building_graph()
        name = name or "Variable"
        if graph is not None:
            name = graph.unique_name(name)
        handle = apply_op(
            "VarHandleOp",
            dtype=value.dtype,
            shape=declared,
            shared_name=_ANONYMOUS if graph is None else name,
            debug_name=name,
            name=name + "/",
        )
        self._adopt(handle, value.dtype.base_dtype, declared, name, trainable is not False)
        self._constraint = constraint
        self._initializer = apply_op("AssignVariableOp", handle, value, name=name + "/Assign/")
        if graph is not None:
            self._join(graph)

    @classmethod
    def _from_handle(
        cls, handle: Tensor, dtype: DType, shape: Any, name: str, trainable: bool
    ) -> Variable:
        """A variable around a resource that exists, as a loaded model's do."""
        variable = cls.__new__(cls)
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

    def read_value(self) -> Tensor:
        """The value now. Later assignments do not change the result."""
        value: Tensor = apply_op("ReadVariableOp", self._handle, dtype=self._dtype)
        return value

    def value(self) -> Tensor:
        return self.read_value()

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

    def _update(self, op: str, value: Any, name: str | None, read_value: bool) -> Any:
        operation = apply_op(op, self._handle, convert_to_tensor(value, self._dtype), name=name)
        if not read_value:
            return operation
        if operation is None:
            return self
        with operation.graph.control_dependencies([operation]):
            return self.read_value()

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

    def __iter__(self) -> Iterator[Tensor]:
        return iter(self.read_value())

    def __eq__(self, other: object) -> Any:
        return super().__eq__(other) if self._graph_element is None else self is other

    def __ne__(self, other: object) -> Any:
        return super().__ne__(other) if self._graph_element is None else self is not other

    def __hash__(self) -> int:
        if self._graph_element is None:
            raise TypeError("A variable is unhashable, since == compares its elements.")
        return id(self)

    def __repr__(self) -> str:
        text = f"<tf.Variable '{self.name}' shape={self._shape} dtype={self._dtype.name}"
        if isinstance(self._handle, EagerTensor) and _context.executing_eagerly():
            value = self.read_value()
            assert isinstance(value, EagerTensor)
            text += ", " + value._value_field()
        return text + ">"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.read_value(), self._trainable, self._name, self._shape)


def _restore(value: Tensor, trainable: bool, name: str, shape: TensorShape) -> Variable:
    return Variable(value, trainable, name=name, shape=shape)
