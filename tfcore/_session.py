"""Runs parts of a graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import Any

import numpy as np

from tfcore import _context, _core, _dtypes, errors
from tfcore._graph import Graph
from tfcore._literals import to_eager
from tfcore._operand import Operand
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import are_compatible
from tfcore._tensor import EagerTensor


class Session:
    """Runs a graph, and holds its variables and tables. Many threads may run it at once.

    `config` takes the place of `tf.config` for placement and the graph optimizer. Its thread counts
    have no effect: threads belong to the process (see `config.threading`).
    """

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        if target:
            message = f"tfcore runs sessions in this process only, not on '{target}'."
            raise errors.UnimplementedError(None, None, message)
        if graph is not None and not isinstance(graph, Graph):
            raise TypeError(f"graph must be a tf.Graph, not {type(graph).__name__}.")
        if config is not None and not hasattr(config, "SerializeToString"):
            raise TypeError(f"config must be a ConfigProto, not {type(config).__name__}.")
        self._graph = graph or _context.get_default_graph()
        self._core: _core.Session | None = _core.Session(
            self._graph._core, None if config is None else config.SerializeToString()
        )
        self._plans: dict[tuple[Any, ...], _Plan] = {}
        self._entered = ExitStack()

    @classmethod
    def _wrap(cls, core: _core.Session) -> Session:
        """A view of a session that the runtime has made."""
        session = cls(graph=Graph._wrap(core.graph()))
        session._core = core
        return session

    @property
    def graph(self) -> Graph:
        return self._graph

    @property
    def graph_def(self) -> Any:
        return self._graph.as_graph_def()

    def as_default(self) -> AbstractContextManager[Session]:
        """In this block, `Tensor.eval` and `Operation.run` use this session."""
        return _context.default_session(self)

    def close(self) -> None:
        """Frees the variables and all that was compiled."""
        self._core = None
        self._plans = {}

    def __enter__(self) -> Session:
        self._entered.enter_context(self._graph.as_default())
        self._entered.enter_context(self.as_default())
        return self

    def __exit__(self, *exception: object) -> None:
        self._entered.close()
        self.close()

    def run(
        self,
        fetches: Any,
        feed_dict: Mapping[Any, Any] | None = None,
        options: Any = None,
        run_metadata: Any = None,
    ) -> Any:
        """Computes `fetches`: tensors, operations or their names, in any lists, tuples and dicts.

        The result has the same structure, with NumPy values for tensors and None for operations.
        `feed_dict` gives values for any tensors of the graph.
        """
        if options is not None or run_metadata is not None:
            raise errors.UnimplementedError(None, None, "tfcore takes no run options or metadata.")
        feeds = list(_flatten_feeds(feed_dict or {}))
        key = (tuple(_key(target) for target, _ in feeds), tuple(map(_key, _leaves(fetches))))
        plan = self._plans.get(key)
        if plan is None:
            plan = self._plans[key] = _Plan(self._open_core(), self._graph, *key)
        return _rebuild(fetches, iter(plan.run([value for _, value in feeds])))

    def _open_core(self) -> _core.Session:
        if self._core is None:
            raise RuntimeError("The session is closed.")
        if not self._graph._core.num_nodes():
            raise RuntimeError("The session's graph is empty. Add operations before running it.")
        return self._core


class _Plan:
    """One choice of feeds and fetches, looked up and compiled."""

    def __init__(
        self, core: _core.Session, graph: Graph, feeds: tuple[Any, ...], fetches: tuple[Any, ...]
    ) -> None:
        self._feeds = [_find_feed(graph, feed) for feed in feeds]
        self._fetches = [_find_fetch(graph, fetch) for fetch in fetches]
        self._callable = core.make_callable(
            [feed._id for feed in self._feeds],
            [fetch._id for fetch in self._fetches if isinstance(fetch, SymbolicTensor)],
            [fetch._id for fetch in self._fetches if isinstance(fetch, Operation)],
        )

    def run(self, values: list[Any]) -> list[Any]:
        results = iter(self._callable.run(list(map(_convert_feed, self._feeds, values))))
        return [None if isinstance(f, Operation) else next(results).numpy() for f in self._fetches]


def _key(element: Any) -> Any:
    if isinstance(element, Operand):
        element = element._as_graph_element()
    if not isinstance(element, str | bytes | SymbolicTensor | Operation):
        raise TypeError(
            f"A fetch or feed must be a graph's tensor or operation, or its name, not {element!r}."
        )
    return element


def _find_feed(graph: Graph, key: Any) -> SymbolicTensor:
    try:
        tensor: SymbolicTensor = graph.as_graph_element(key, allow_operation=False)
    except (KeyError, ValueError, TypeError) as error:
        raise TypeError(f"Cannot feed {key!r}. {error.args[0]}") from None
    return tensor


def _find_fetch(graph: Graph, key: Any) -> Any:
    try:
        return graph.as_graph_element(key)
    except (KeyError, ValueError) as error:
        raise ValueError(f"Cannot fetch {key!r}. {error.args[0]}") from None


def _convert_feed(tensor: SymbolicTensor, value: Any) -> EagerTensor:
    if isinstance(value, Operand):
        raise TypeError(f"The value fed to '{tensor.name}' must be a NumPy or Python value.")
    dtype = tensor.dtype.base_dtype
    try:
        if not isinstance(value, np.ndarray):
            value = np.asarray(value, _dtypes.storage_dtype(dtype))
        converted = to_eager(value, dtype)
    except (OverflowError, TypeError, ValueError) as error:
        error_class = ValueError if isinstance(error, ValueError) else TypeError
        raise error_class(f"Cannot feed '{tensor.name}' of dtype {dtype.name}: {error}") from None
    if not are_compatible(tensor.graph._core.shape_of(tensor._id), value.shape):
        raise ValueError(
            f"Cannot feed a value of shape {value.shape} to '{tensor.name}', "
            f"which has shape {tensor.shape}."
        )
    return converted


def _flatten_feeds(feeds: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    for key, value in feeds.items():
        if isinstance(key, tuple):
            yield from _flatten_feeds(dict(zip(key, value, strict=True)))
        else:
            yield key, value


def _leaves(structure: Any) -> list[Any]:
    if isinstance(structure, str):
        return [structure]
    if isinstance(structure, list | tuple):
        return [leaf for item in structure for leaf in _leaves(item)]
    if isinstance(structure, Mapping):
        return _leaves(list(structure.values()))
    return [structure]


def _rebuild(structure: Any, leaves: Iterator[Any]) -> Any:
    """A copy of the structure, with new leaves in the order of `_leaves`."""
    if isinstance(structure, str):
        return next(leaves)
    cls: Any = type(structure)
    if isinstance(structure, list | tuple):
        items = [_rebuild(item, leaves) for item in structure]
        return cls(*items) if hasattr(structure, "_fields") else cls(items)
    if isinstance(structure, Mapping):
        entries = {key: _rebuild(item, leaves) for key, item in structure.items()}
        if isinstance(structure, defaultdict):
            return cls(structure.default_factory, entries)
        return cls(entries)
    return next(leaves)
