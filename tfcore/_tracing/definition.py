"""A function of a library, and the two ways to call one: at once, or as a node of a graph."""

from __future__ import annotations

import itertools
import re
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tfcore import _context, _core, _dtypes, _recording, errors
from tfcore._apply import apply_op, kernel_holders
from tfcore._dtypes import DType
from tfcore._locks import cached_property
from tfcore._operation import SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tensor import EagerTensor, Tensor

if TYPE_CHECKING:
    from tfcore._tracing.graph import FuncGraph

#: The traced functions that are still in use, by name.
TRACED: weakref.WeakValueDictionary[str, TracedDefinition] = weakref.WeakValueDictionary()

_numbers = itertools.count(1)


def identifier(name: str) -> str:
    """The name without what a function's or a node's may not hold."""
    return re.sub(r"[^A-Za-z0-9_]", "_", name.strip("<>")) or "function"


def unique_function_name(name: str) -> str:
    return f"__inference_{identifier(name)}_{next(_numbers)}"


def handle_data(tensor: Any) -> tuple[int, _core.Dims] | None:
    """The dtype and shape of what a resource or a list holds, if they are known."""
    if tensor.dtype is not _dtypes.resource and tensor.dtype is not _dtypes.variant:
        return None
    if isinstance(tensor, EagerTensor):
        return _core.describe_variable(tensor)
    held: tuple[int, _core.Dims] = tensor.graph._core.handle_of(tensor._id)
    return held if held[0] else None


def copy_handle_data(source: Any, target: SymbolicTensor) -> None:
    if (held := handle_data(source)) is not None:
        target.graph._core.set_handle(target._id, *held)


class Definition:
    """A function whose last parameters are bound to `captures`. It may be a `func` attribute."""

    #: The custom gradients of the model that it was loaded with, by name.
    saved_gradients: Mapping[str, Any] = {}

    def __init__(
        self,
        library: _core.FunctionLibrary,
        name: str,
        captures: Sequence[Tensor],
        outputs: Sequence[Any] = (),
        resources: _core.ResourceManager | None = None,
    ) -> None:
        self.library = library
        self.name = name
        self.captures = list(captures)
        #: Tensors or specs that tell the shapes of the results. None where nothing is known.
        self.outputs = list(outputs)
        self._resources = resources

    @cached_property
    def _declaration(self) -> _core.OpDescription:
        declared = self.library.signature(self.name)
        if declared is None:
            raise errors.NotFoundError(None, None, f"There is no function named {self.name}.")
        return declared

    @property
    def is_stateful(self) -> bool:
        return self._declaration[3]

    @property
    def output_dtypes(self) -> list[DType]:
        return [_dtypes.BY_NUMBER[arg[1]] for arg in self._declaration[1]]

    def compile(self) -> _core.Callable:
        resources = self._resources or _core.eager_resources()
        return _core.make_function_callable(
            self.library, self.name, _require_eager(self.captures), resources
        )

    @cached_property
    def callable(self) -> _core.Callable:
        return self.compile()

    def run(self, arguments: Sequence[Any]) -> list[EagerTensor]:
        """Runs at once, unseen by tapes."""
        try:
            return self.callable.run(arguments)
        except TypeError:
            _require_eager(arguments)
            raise
        except errors.OpError as error:
            add_location(error)
            raise

    def call(self, arguments: Sequence[Tensor]) -> list[Any]:
        """Runs at once or adds a node, as an op would."""
        if _context.building_graph() is not None:
            return self.add_call([*arguments, *self.captures])
        if _recording.state.recorders:
            return _recording.call(self, arguments)
        return self.run(arguments)

    def add_call(self, inputs: list[Tensor]) -> list[Any]:
        """Adds a node that calls the function. `inputs` end with what stands for the captures."""
        op = "StatefulPartitionedCall" if self.is_stateful else "PartitionedCall"
        results: list[SymbolicTensor] = apply_op(op, inputs, Tout=self.output_dtypes, f=self)
        for result, known in zip(results, self.outputs, strict=False):
            if known is not None and known.dtype is not _dtypes.resource:
                result.set_shape(known.shape)
            if isinstance(known, SymbolicTensor):
                copy_handle_data(known, result)
        return results

    def to_proto(self) -> Any:
        """The `FunctionDef`."""
        from tfcore._protos import message_class

        holder = _core.Graph()
        self.library.copy_to(self.name, holder.library())
        functions = message_class("GraphDef").FromString(holder.serialize()).library.function
        return next(function for function in functions if function.signature.name == self.name)


class TracedDefinition(Definition):
    def __init__(
        self,
        graph: FuncGraph,
        name: str,
        inputs: list[SymbolicTensor],
        outputs: list[SymbolicTensor],
        captures: Sequence[Tensor],
    ) -> None:
        super().__init__(graph._core.library(), name, captures, outputs)
        self.graph = graph
        self.inputs = inputs
        TRACED[name] = self
        if graph.is_random:
            kernel_holders.add(self)

    def _forget_kernels(self) -> None:
        vars(self).pop("callable", None)

    @property
    def structured_outputs(self) -> Any:
        return self.graph.structured_outputs

    @property
    def output_shapes(self) -> list[TensorShape]:
        return [output.shape for output in self.outputs]


def _require_eager(tensors: Sequence[Any]) -> Sequence[EagerTensor]:
    for tensor in tensors:
        if isinstance(tensor, SymbolicTensor):
            from tfcore._tracing.graph import out_of_scope

            raise out_of_scope(tensor) from None
    return tensors


def add_location(error: errors.OpError) -> None:
    """Adds to the message where the user's code made the node that it names."""
    for function, node in re.findall(r"(__inference_\w+)/([\w./>-]*\w)", error.message):
        definition = TRACED.get(function)
        if definition is not None and (location := definition.graph.locations.get(node)):
            error.message += f"\n\nThe node was made here:\n{location}"
            return
