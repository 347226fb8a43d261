"""What the rest of the package needs to know of `tf.distribute`, without loading it."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, NamedTuple, ParamSpec, TypeVar

if TYPE_CHECKING:
    from tfcore.distribute._group import Group
    from tfcore.distribute._replica import ReplicaContext
    from tfcore.distribute._strategy import Strategy

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Context(NamedTuple):
    """Where code stands. A `tf.function` is traced anew for each."""

    strategy: Strategy | None
    #: Set inside `strategy.run`.
    replica: ReplicaContext | None = None
    #: Whether a variable is just this process's copy, whatever its aggregation.
    is_local: bool = False


class _ThreadState(threading.local):
    context: Context | None = None


thread = _ThreadState()
#: Whether any thread has had a context. It is quicker to read than `thread`.
is_used = False
#: The processes of the job, once it is known that there are several.
group: Group | None = None


@contextmanager
def within(context: Context | None) -> Iterator[None]:
    global is_used
    is_used |= context is not None
    outer, thread.context = thread.context, context
    try:
        yield
    finally:
        thread.context = outer


def current_strategy() -> Strategy | None:
    return None if thread.context is None else thread.context.strategy


def current_replica() -> ReplicaContext | None:
    return None if thread.context is None else thread.context.replica


def on_own_copies() -> AbstractContextManager[None]:
    """A block for updates that are the same on all replicas, and so need no exchange."""
    return within(thread.context and Context(thread.context.strategy, is_local=True))


def for_export() -> AbstractContextManager[None]:
    """A block in which functions are traced for a single process to run."""
    return within(None if group is None else Context(None, is_local=True))


def is_chief() -> bool:
    return group is None or group.rank == 0


def by_chief(write: Callable[_P, _T]) -> Callable[_P, _T]:
    """Makes a function run on rank 0 alone. Any other waits for its result or its failure."""

    @functools.wraps(write)
    def guarded(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        action = functools.partial(write, *args, **kwargs)
        return action() if group is None else group.by_chief(action)

    return guarded
