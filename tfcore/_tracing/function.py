"""A Python function with a cache of traces."""

from __future__ import annotations

import functools
import inspect
import operator
import os
import re
import types
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from tfcore import _context, _core, _distribution, _nest, errors
from tfcore._apply import kernel_holders
from tfcore._locks import cached_property, new_lock
from tfcore._shape import Dims
from tfcore._spec import TensorSpec, TypeSpec
from tfcore._tensor import Tensor
from tfcore._tracing import variables
from tfcore._tracing.arguments import (
    Identity,
    contents,
    covers,
    describe,
    dims_of,
    relax,
    substitute,
    weakened,
    with_stand_ins,
)
from tfcore._tracing.concrete import ConcreteFunction, named_arguments
from tfcore._tracing.definition import add_location
from tfcore._tracing.graph import FuncGraph
from tfcore._tracing.matching import Leniency, MismatchError, TensorMismatchError, match
from tfcore._tracing.trace import flatten, name_of, run_traced, with_conversion

_MOST_SHORTCUTS = 1024
_call_known = _core.call_known


def _signature_of(function: Callable[..., Any]) -> inspect.Signature:
    # A decorator may pass on other arguments than those that it takes.
    try:
        own = inspect.signature(function, follow_wrapped=False)
        takes_anything = all(
            parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            for parameter in own.parameters.values()
        )
        return inspect.signature(function) if takes_anything else own
    except ValueError:  # a builtin that does not tell
        return inspect.signature(lambda *args, **kwargs: None)


class Function:
    """A function that runs as a graph. It is traced once for each new choice of argument types."""

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Sequence[Any] | None = None,
        autograph: bool = True,
        jit_compile: bool | None = None,
        reduce_retracing: bool = False,
    ) -> None:
        if not callable(python_function):
            raise TypeError(f"tf.function needs a callable, not {python_function!r}.")
        functools.update_wrapper(self, python_function, updated=())
        self.__name__ = name_of(python_function)
        self._python_function = python_function
        self._input_signature = checked_signature(input_signature)
        self._autograph = autograph
        self._jit_compile = jit_compile
        self._reduce_retracing = reduce_retracing
        self._instance: Callable[[], Any] | None = None
        self._reset()

    def _reset(self) -> None:
        self._traces: dict[Hashable, list[ConcreteFunction]] = {}
        # From the arguments just as a call gave them, which spares binding them to names.
        self._shortcuts: dict[Hashable, ConcreteFunction] = {}
        # The same for `_core.call_known`, which serves the simplest arguments.
        self._known: dict[bytes, tuple[Any, ...]] = {}
        self._methods: dict[int, Function] = {}
        self._lock = new_lock()
        self._tracing_count = 0
        self._tracing: list[Hashable] = []

    @property
    def python_function(self) -> Callable[..., Any]:
        if self._instance is None:
            return self._python_function
        return types.MethodType(self._python_function, self._instance())

    @property
    def input_signature(self) -> tuple[Any, ...] | None:
        return self._input_signature

    @cached_property
    def _signature(self) -> inspect.Signature:
        return _signature_of(self.python_function)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        place = _distribution.thread.context if _distribution.is_used else None
        if not kwargs and place is None and not _context.functions_are_eager:
            try:
                if (result := _call_known(self._known, args)) is not NotImplemented:
                    return result
            except errors.OpError as error:
                add_location(error)
                raise
        if _context.functions_are_eager and not _context.inside_function():
            return self.python_function(*args, **kwargs)
        if _context.building_graph() is not None:
            concrete, tensors = self._select(args, kwargs)
            return concrete._call_flat(tensors)
        given: list[Any] = []
        structure = describe((args, kwargs) if kwargs else args, given)
        shortcut = structure, dims_of(given), not kwargs, place
        if (known := self._shortcuts.get(shortcut)) is not None:
            return known._call_flat(given)
        concrete, tensors = self._select(args, kwargs)
        result = concrete._call_flat(tensors)
        # With keywords, the tensors may come in another order than the trace takes them.
        is_same = operator.is_ if kwargs else _is_same_argument
        if len(given) == len(tensors) and all(map(is_same, given, tensors)):
            if len(self._shortcuts) >= _MOST_SHORTCUTS:
                self._forget_shortcuts()
            self._shortcuts[shortcut] = concrete
            if not kwargs and place is None and (key := _core.call_key(args)) is not None:
                self._known[key] = concrete._native_entry()
                if concrete.graph.is_random:
                    kernel_holders.add(self)
        return result

    def _forget_shortcuts(self) -> None:
        self._shortcuts.clear()
        self._known.clear()

    _forget_kernels = _forget_shortcuts

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """The trace for these arguments, in which a `TensorSpec` may stand for a tensor."""
        if self._input_signature is not None and not args and not kwargs:
            args = self._input_signature
        return self._select(args, kwargs, exactly=True)[0]

    def experimental_get_tracing_count(self) -> int:
        return self._tracing_count

    def pretty_printed_concrete_signatures(self, verbose: bool = True) -> str:
        return "\n\n".join(c.pretty_printed_signature(verbose) for c in self._concrete_functions())

    def _concrete_functions(self) -> list[ConcreteFunction]:
        return [concrete for group in self._traces.values() for concrete in group]

    def _traced_here(self, trace: ConcreteFunction) -> ConcreteFunction:
        """The trace for the same arguments as one that a strategy's scope may have shaped."""
        if trace._place == _distribution.thread.context:
            return trace
        args, kwargs = trace.structured_input_signature
        return self.get_concrete_function(*args, **kwargs)

    def _bind(self, args: Sequence[Any], kwargs: dict[str, Any]) -> inspect.BoundArguments:
        try:
            call = self._signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"In a call of {self.__name__}{self._signature}: {error}.") from None
        call.apply_defaults()
        return call

    def _select(
        self, args: Sequence[Any], kwargs: dict[str, Any], exactly: bool = False
    ) -> tuple[ConcreteFunction, list[Any]]:
        """The trace for a call, made if need be, and the tensors to give it."""
        if exactly:
            args, kwargs = with_stand_ins((tuple(args), kwargs))
        call, tensors = self._bind(args, kwargs), list[Any]()
        if self._input_signature is None:
            structure = describe((call.args, call.kwargs), tensors)
            described = tensors
        else:
            given, call = call, self._bind(with_stand_ins(self._input_signature), {})
            tensors, described = self._match_signature(call, given, exactly), []
            structure = describe((call.args, call.kwargs), described)
        if not exactly and any(isinstance(item, TensorSpec) for item in tensors):
            raise TypeError("A call needs tensors. Give specs to get_concrete_function instead.")
        key = structure, _context.outermost_graph(), _distribution.thread.context
        dims = dims_of(described)
        with self._lock:
            concrete = self._find(key, dims, described if exactly else None)
            if concrete is None:
                for other in self._traces.get(key, ()) if self._reduce_retracing else ():
                    dims = dims if exactly else tuple(map(relax, dims, other._dims))
                concrete = self._trace_checking_variables(key, call, described, dims, tensors)
                self._traces.setdefault(key, []).append(concrete)
                self._forget_shortcuts()
                self._drop_unreachable()
        return concrete, tensors

    def _drop_unreachable(self) -> None:
        """Frees the traces, and so the variables, of arguments that no longer exist."""
        for key, traces in list(self._traces.items()):
            leaves = flatten(traces[0].structured_input_signature) if traces else []
            if any(isinstance(leaf, Identity) and leaf.get() is None for leaf in leaves):
                del self._traces[key]

    def _match_signature(
        self, declared: inspect.BoundArguments, given: inspect.BoundArguments, has_specs: bool
    ) -> list[Any]:
        wanted, values = named_arguments(declared), named_arguments(given)
        try:
            if wanted.keys() != values.keys():
                raise MismatchError(f"the arguments must be {list(wanted)}")
            leniency = Leniency.SPECS if has_specs else Leniency.CASTS
            return [t for key in wanted for t in match(wanted[key], values[key], key, leniency)]
        except MismatchError as error:
            message = f"The call does not fit the input_signature of {self.__name__}: {error}."
            raise TensorMismatchError(None, None, message) from None

    def _find(
        self, key: Hashable, dims: tuple[Dims, ...], specs: list[Any] | None
    ) -> ConcreteFunction | None:
        """The most specific trace that fits; given `specs`, the one that has their very names."""
        traces = self._traces.get(key, [])
        # One that captured the tensors of a graph is of no use outside that graph.
        graph: Any = _context.building_graph()
        traces[:] = [
            trace
            for trace in traces
            if all(
                other is graph or (isinstance(graph, FuncGraph) and graph.can_see(other))
                for other in trace._foreign_graphs
            )
        ]
        best = None
        for trace in traces:
            if specs is not None and (trace._dims != dims or not _has_names(trace, specs)):
                continue
            if all(map(covers, trace._dims, dims)) and (
                best is None or all(map(covers, best._dims, trace._dims))
            ):
                best = trace
        return best

    def _trace_checking_variables(
        self,
        key: Hashable,
        call: inspect.BoundArguments,
        described: list[Any],
        dims: tuple[Dims, ...],
        values: list[Any],
    ) -> ConcreteFunction:
        """Only the first trace may make variables. A second shows that it makes them just once."""
        attempt = key, dims, os.getpid()  # A forked child inherits other threads' attempts.
        if attempt in self._tracing:
            raise RecursionError(
                f"{self.__name__} calls itself with the same types of argument, so tracing it "
                "would never end. Write the recursion as a loop."
            )
        self._tracing.append(attempt)
        try:
            if self._tracing_count == 0:
                with variables.creation_allowed() as created:
                    concrete = self._trace(call, described, dims, values)
                if not created:
                    return concrete
            with variables.creation_forbidden(self.__name__):
                return self._trace(call, described, dims, values)
        finally:
            self._tracing.pop()

    def _trace(
        self,
        call: inspect.BoundArguments,
        described: list[Any],
        dims: tuple[Dims, ...],
        values: list[Any],
    ) -> ConcreteFunction:
        graph = FuncGraph(self.__name__)
        graph.arguments = values
        graph.jit_compile = None if self._jit_compile is None else bool(self._jit_compile)
        specs = []
        for (name, path), item, shape in zip(_tensor_names(call), described, dims, strict=True):
            is_spec = isinstance(item, TensorSpec)
            if is_spec and item.name:
                name = path = item.name
            node_name = re.sub(r"^[^A-Za-z0-9]+|[^\w./-]", "", name, flags=re.ASCII) or "arg"
            graph.add_parameter(item.dtype, shape, node_name, None if is_spec else item)
            specs.append(TensorSpec(shape, item.dtype.base_dtype, path))
        args, kwargs = substitute((call.args, call.kwargs), iter(specs), weakened)
        graph.structured_input_signature = args, kwargs
        traced = self._bind(args, kwargs)
        graph.converts_source, function = False, self.python_function
        if self._autograph:
            function = with_conversion(graph, function)

        def body() -> Any:
            args, kwargs = passed = substitute((call.args, call.kwargs), iter(graph.parameters))
            before = contents(passed)
            result = function(*args, **kwargs)
            after = contents(passed)
            if len(before) != len(after) or not all(map(operator.is_, before, after)):
                raise ValueError(
                    f"{self.__name__} should not modify its Python input arguments: the caller "
                    "would not see the change. Modify a copy, and return it."
                )
            return result

        try:
            definition = run_traced(graph, body)
        finally:
            graph.arguments = ()
        self._tracing_count += 1
        return ConcreteFunction(definition, traced)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        """Each instance has traces of its own, which last as long as it does."""
        if instance is None:
            return self
        method = self._methods.get(id(instance))
        if method is None:
            method = self._methods.setdefault(id(instance), self._method_of(instance))
        return Method(method, instance)

    def _method_of(self, instance: Any) -> Function:
        method = Function.__new__(Function)
        vars(method).update(vars(self))
        vars(method).pop("_signature", None)
        method._reset()
        methods, key = self._methods, id(instance)
        try:
            method._instance = weakref.ref(instance, lambda _: methods.pop(key, None))
        except TypeError:
            method._instance = lambda: instance
        return method

    def __reduce__(self) -> Any:
        """Traces are neither pickled nor copied."""
        found: Any = inspect.getmodule(self._python_function)
        for part in getattr(self, "__qualname__", "<>").split("."):
            found = getattr(found, part, None)
        if found is self:
            return self.__qualname__
        options = self._input_signature, self._autograph, self._jit_compile, self._reduce_retracing
        return Function, (self.python_function, *options)

    def __repr__(self) -> str:
        return f"<tf.function {self.__name__} at 0x{id(self):x}>"


# A `tf.function` bound to an instance, which it keeps alive as any bound method does.
class Method:
    __slots__ = ("__self__", "_function")

    def __init__(self, function: Function, instance: Any) -> None:
        self._function = function
        self.__self__ = instance

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._function.__call__(*args, **kwargs)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        return self._function.get_concrete_function(*args, **kwargs)

    @property
    def __signature__(self) -> inspect.Signature:
        return self._function._signature

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    __doc__ = property(lambda self: self._function.__doc__)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Method) and self._function is other._function

    def __hash__(self) -> int:
        return hash(self._function)

    def __reduce__(self) -> Any:
        return getattr, (self.__self__, self._function.__name__)

    def __repr__(self) -> str:
        return f"<bound tf.function {self._function.__name__}>"


def _is_same_argument(given: Any, passed: Any) -> bool:
    return isinstance(given, Tensor) and (given.dtype, given.shape) == (passed.dtype, passed.shape)


def _has_names(trace: ConcreteFunction, specs: list[Any]) -> bool:
    pairs = zip(specs, trace._specs.values(), strict=True)
    return all(not isinstance(a, TensorSpec) or a.name in (None, b.name) for a, b in pairs)


def _tensor_names(call: inspect.BoundArguments) -> list[tuple[str, str]]:
    """For each tensor, the name of the argument that holds it, and that with its place there."""
    names = []
    for name, value in named_arguments(call).items():
        for path, leaf in _nest.flatten_with_paths(value, (name,)):
            tensors: list[Any] = []
            describe(leaf, tensors)
            names += [(name, "_".join(map(str, path)))] * len(tensors)
    return names


def checked_signature(input_signature: Sequence[Any] | None) -> tuple[Any, ...] | None:
    if input_signature is None:
        return None
    if not isinstance(input_signature, list | tuple):
        raise TypeError(f"input_signature must be a list or tuple, not {input_signature!r}.")
    for leaf in flatten(input_signature):
        if not isinstance(leaf, TypeSpec):
            raise TypeError(f"input_signature may hold only nests of TensorSpec, not {leaf!r}.")
    return tuple(input_signature)
