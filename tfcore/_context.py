"""Whether ops run at once or join a graph, and which graph and session are the default."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from tfcore import _core

if TYPE_CHECKING:
    from tfcore._graph import Graph
    from tfcore._session import Session


class _ThreadState(threading.local):
    graph: Graph | None = None
    session: Session | None = None
    is_kept_eager = False


_thread = _ThreadState()
_global_graph: Graph | None = None
_is_eager_by_default = True
functions_are_eager = False


def building_graph() -> Graph | None:
    """The graph that ops join, or None if they run at once."""
    if _is_eager_by_default or _thread.is_kept_eager:
        return _thread.graph
    return get_default_graph()


def executing_eagerly() -> bool:
    """Whether ops run at once, as they do unless a graph is the default."""
    return building_graph() is None


def run_functions_eagerly(run_eagerly: bool) -> None:
    """Makes every `tf.function` call its Python function directly, for debugging."""
    global functions_are_eager
    functions_are_eager = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    return functions_are_eager


def inside_function() -> bool:
    """Whether a `tf.function` is being traced."""
    return _thread.graph is not None and _thread.graph.building_function


def outermost_graph() -> Graph | None:
    """The graph around all functions that are being traced, or None for eager execution."""
    graph: Any = building_graph()
    while graph is not None and graph.building_function:
        graph = graph.outer_graph
    return graph  # type: ignore[no-any-return]


@contextmanager
def init_scope() -> Iterator[None]:
    """Leaves all functions that are being traced, so that ops run now, and only this once."""
    inner, outer = _thread.graph, outermost_graph()
    _thread.graph = outer
    try:
        with nullcontext() if outer is None else outer.control_dependencies(None):
            yield
    finally:
        _thread.graph = inner


@contextmanager
def eager_mode() -> Iterator[None]:
    """Leaves every graph, that of `disable_eager_execution` included."""
    outer = _thread.graph, _thread.is_kept_eager
    _thread.graph, _thread.is_kept_eager = None, True
    try:
        yield
    finally:
        _thread.graph, _thread.is_kept_eager = outer


def disable_eager_execution() -> None:
    """Makes ops join the default graph from now on, as in TensorFlow 1."""
    global _is_eager_by_default
    if _is_eager_by_default:
        _is_eager_by_default = False
        _core.divert_operators(1)


def get_default_graph() -> Graph:
    """The graph of the innermost `as_default` block, or else the one that the process shares."""
    global _global_graph
    if _thread.graph is not None:
        return _thread.graph
    if _global_graph is None:
        from tfcore._graph import Graph

        _global_graph = Graph()
    return _global_graph


def reset_default_graph() -> None:
    """Replaces the graph that the process shares with an empty one."""
    global _global_graph
    if _thread.graph is not None:
        raise AssertionError("reset_default_graph cannot be called in a `with` block.")
    _global_graph = None


def get_default_session() -> Session | None:
    """The session of this thread's innermost `with` block, if there is one."""
    return _thread.session


@contextmanager
def default_graph(graph: Graph) -> Iterator[Graph]:
    outer, _thread.graph = _thread.graph, graph
    _core.divert_operators(1)
    try:
        yield graph
    finally:
        _core.divert_operators(-1)
        _thread.graph = outer


@contextmanager
def default_session(session: Session) -> Iterator[Session]:
    outer, _thread.session = _thread.session, session
    try:
        yield session
    finally:
        _thread.session = outer
