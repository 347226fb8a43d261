"""The nodes of a graph, and their outputs. Both are views of what the runtime's graph holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from tfcore import _context, _dtypes, errors
from tfcore._attrs import decode_attr
from tfcore._dtypes import DType
from tfcore._shape import TensorShape
from tfcore._tensor import Tensor

if TYPE_CHECKING:
    from tfcore._graph import Graph
    from tfcore._session import Session


def _session_or_default(session: Session | None) -> Session:
    session = session or _context.get_default_session()
    if session is None:
        raise ValueError("There is no default session. Use `with session:`, or pass `session=`.")
    return session


class Operation:
    """A node of a graph. Get one from the graph, or from a tensor's `op`."""

    def __init__(self, graph: Graph, node_id: int) -> None:
        self._graph = graph
        self._id = node_id
        self._name, self._type, self._device = graph._core.node_labels(node_id)
        self._outputs: dict[int, SymbolicTensor] = {}

    @property
    def graph(self) -> Graph:
        return self._graph

    @property
    def name(self) -> str:
        return self._name

    @property
    def type(self) -> str:
        """The name of the op, such as "MatMul"."""
        return self._type

    @property
    def device(self) -> str:
        """The device that the graph's author asked for."""
        return self._device

    @property
    def inputs(self) -> tuple[SymbolicTensor, ...]:
        return tuple(map(self._graph._tensor, self._graph._core.node_inputs(self._id)[0]))

    @property
    def control_inputs(self) -> list[Operation]:
        return list(map(self._graph._operation, self._graph._core.node_inputs(self._id)[1]))

    @property
    def outputs(self) -> list[SymbolicTensor]:
        count = len(self._graph._core.output_types(self._id))
        return [self._output(index) for index in range(count)]

    def values(self) -> tuple[SymbolicTensor, ...]:
        return tuple(self.outputs)

    def _output(self, index: int) -> SymbolicTensor:
        return self._outputs.setdefault(index, SymbolicTensor(self, index))

    @property
    def node_def(self) -> Any:
        from tfcore._protos import message_class

        return message_class("NodeDef").FromString(self._graph._core.serialize_node(self._id))

    def get_attr(self, name: str) -> Any:
        """An attribute's value. Strings come as bytes, and a shape as a TensorShape."""
        attr = self._graph._core.node_attr(self._id, name)
        if attr[0] == "none":
            raise ValueError(f"Operation '{self._name}' has no attribute named '{name}'.")
        return decode_attr(attr)

    def run(self, feed_dict: Any = None, session: Session | None = None) -> None:
        _session_or_default(session).run(self, feed_dict)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self._name}' type={self._type}>"


class SymbolicTensor(Tensor):
    """An output of a node. It has a value only while a session runs it."""

    # Gives the tensor from outside a function that this one stands for, while that is alive.
    _stands_for: Callable[[], Tensor | None] | None = None
    # Whether a branch returns this only because the other branch has a value to return.
    _is_filler = False

    def __init__(self, op: Operation, index: int) -> None:
        self._op = op
        self._id = (op._id, index)
        self._dtype: DType | None = None

    @property
    def _external(self) -> Tensor | None:
        return None if self._stands_for is None else self._stands_for()

    @_external.setter
    def _external(self, tensor: Tensor) -> None:
        self._stands_for = lambda: tensor

    @property
    def op(self) -> Operation:
        return self._op

    @property
    def graph(self) -> Graph:
        return self._op.graph

    @property
    def value_index(self) -> int:
        return self._id[1]

    @property
    def name(self) -> str:
        return f"{self._op.name}:{self.value_index}"

    @property
    def device(self) -> str:
        return self._op.device

    @property
    def dtype(self) -> DType:
        if self._dtype is None:
            number = self.graph._core.output_types(self._op._id)[self.value_index]
            if number not in _dtypes.BY_NUMBER:
                message = f"The dtype of {self.name} is unknown: tfcore lacks {self._op.type}."
                raise errors.NotFoundError(None, self._op, message)
            self._dtype = _dtypes.BY_NUMBER[number]
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        """As much of the shape as can be inferred."""
        return TensorShape._of(self.graph._core.shape_of(self._id))

    def set_shape(self, shape: Any) -> None:
        """Adds to what is known of the shape."""
        self.graph._core.set_shape(self._id, self.shape.merge_with(shape)._dims)

    def consumers(self) -> list[Operation]:
        core = self.graph._core
        ids = [node for node in range(core.num_nodes()) if self._id in core.node_inputs(node)[0]]
        return list(map(self.graph._operation, ids))

    def eval(self, feed_dict: Any = None, session: Session | None = None) -> Any:
        return _session_or_default(session).run(self, feed_dict)

    def _refuse(self, use: str, error: type[Exception]) -> NoReturn:
        reason = "it has a value only in a session's run."
        if self.graph.building_function:
            reason = "it is a symbolic tensor of a tf.function, and has no value during tracing."
            if error is errors.OperatorNotAllowedInGraphError:
                reason += (
                    " Python's if, while and for work on tensors only where tfcore converts the"
                    " source, which needs autograph=True and a source file. Elsewhere, use tf.cond"
                    " or tf.while_loop."
                )
        raise error(f"Cannot {use} '{self.name}': {reason}")

    def numpy(self) -> NoReturn:
        self._refuse("call numpy() on", AttributeError)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        self._refuse("make a NumPy array of", NotImplementedError)

    def __bool__(self) -> NoReturn:
        self._refuse("take the truth value of", errors.OperatorNotAllowedInGraphError)

    def __iter__(self) -> Iterator[Tensor]:
        length = self.shape[0] if self.ndim else None
        if length is None:
            self._refuse("iterate over", errors.OperatorNotAllowedInGraphError)
        return map(self.__getitem__, range(length))

    def __len__(self) -> NoReturn:
        raise TypeError(f"len() is not defined for the symbolic '{self.name}'. Use tf.shape.")

    # Outside functions these tensors are the keys of feeds, so they compare by identity.
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> Any:
        return super().__eq__(other) if self._compares_elements() else self is other

    def __ne__(self, other: object) -> Any:
        return super().__ne__(other) if self._compares_elements() else self is not other

    def _compares_elements(self) -> bool:
        return self.graph.building_function and _context.inside_function()

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"

    def __str__(self) -> str:
        shape = f"shape={self.shape}, " if self.shape else ""
        return f'Tensor("{self.name}", {shape}dtype={self.dtype.name})'
