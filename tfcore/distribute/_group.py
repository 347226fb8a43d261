"""The processes of an MPI job: what they exchange, and what happens when one does not turn up.

Before every exchange the ranks meet and compare what they are about to do. A rank that differs, or
has reached the end of its program, so causes an error on all of them instead of a hang.
"""

from __future__ import annotations

import atexit
import hashlib
import importlib
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numpy as np

from tfcore import _callbacks, _distribution, errors
from tfcore.distribute._launch import load_mpi

_T = TypeVar("_T")

_END = "the end of its program"
# A rank that has waited this long for the others starts to sleep between looks.
_SPIN_SECONDS = 0.02
_LONGEST_NAP = 0.005
# When rank 0 has waited this long, it lets the others know that it is not going to save first.
_NOTICE_SECONDS = 0.5
_MERGES = {"Add": "SUM", "Mul": "PROD", "Min": "MIN", "Max": "MAX"}
_TYPES = {"float32": "FLOAT", "float64": "DOUBLE", "int32": "INT32_T", "int64": "INT64_T"}


class Group:
    def __init__(self, mpi: Any) -> None:
        self._mpi = mpi
        self._comm = mpi.COMM_WORLD.Dup()  # so that the program's own messages never meet ours
        self.rank: int = self._comm.rank
        self.size: int = self._comm.size
        self._pid = os.getpid()
        self._lock = threading.RLock()
        self._meetings = 0
        self._failure: str | None = None
        # MPI may go on writing to the buffers of an exchange that was given up.
        self._in_flight: Any = None
        self._unsent: list[Any] = []
        atexit.register(self._leave)

    def exchange(
        self, action: str, keys: list[int], timeout: float, source: Any, result: Any
    ) -> None:
        """Does the work of a collective op's kernel, which has made the `result` to fill."""
        kind, _, merge = action.partition(" ")
        name = "broadcast" if kind in ("send", "receive") else action
        what = f"{name} of {source.dtype.name}{list(source._dims)} with keys {keys}"
        with self._lock:
            root = self._meet(what, timeout, kind == "send")
            if name == "broadcast" and root is None:
                self._fail(errors.InvalidArgumentError, f"Exactly one rank must send in a {what}.")
            self._in_flight = source, result
            mpi, comm = self._mpi, self._comm
            given, filled = self._memory_of(source), self._memory_of(result)
            if name == "broadcast":
                request = comm.Ibcast([filled, mpi.BYTE], root)
            elif kind == "gather":
                request = comm.Iallgather([given, mpi.BYTE], [filled, mpi.BYTE])
            else:
                item, op = getattr(mpi, _TYPES[source.dtype.name]), getattr(mpi, _MERGES[merge])
                if kind == "reduce":
                    request = comm.Iallreduce(mpi.IN_PLACE, [filled, item], op)
                else:
                    request = comm.Ireduce_scatter_block([given, item], [filled, item], op)
            # Data moves only while the ranks look, so none may sleep.
            self._wait(request.Test, what, timeout, may_sleep=False)
            self._in_flight = None

    def share(self, what: str, value: _T, timeout: float = 0) -> list[_T]:
        """The Python value of each rank."""
        with self._lock:
            self._meet(what, timeout)
            values: list[_T] = self._comm.allgather(value)
        return values

    def from_chief(self, what: str, value: _T, timeout: float = 0) -> _T:
        """The Python value of rank 0."""
        return self.share(what, value if self.rank == 0 else None, timeout)[0]  # type: ignore[return-value]

    def by_chief(self, action: Callable[[], _T]) -> _T:
        """See `_distribution.by_chief`. Rank 0 does not wait, so it may also call this alone."""
        if self.rank != 0:
            return self._await_outcome()  # type: ignore[no-any-return]
        try:
            result = action()
        except Exception as error:
            self._notify(_callbacks.describe(error))
            raise
        self._notify((errors.OK, result))
        return result

    def _await_outcome(self) -> Any:
        with self._lock:
            self._require_health()
            meetings = -1
            while meetings < self._meetings:  # an older notice is of what rank 0 did alone
                meetings, outcome = self._next_notice()
        if outcome is None:
            problem = f"Rank {self.rank} asked to save, but only rank 0 writes, and it did not."
            raise errors.FailedPreconditionError(None, None, problem)
        code, value = outcome
        if code != errors.OK:
            raise errors._from_code(code, f"Rank 0 failed to save: {value.decode()}")
        return value

    def _notify(self, outcome: tuple[int, Any] | None) -> None:
        """Tells each other rank how a write ended, or with None that no write comes next."""
        if self._failure is not None or os.getpid() != self._pid:
            return
        with self._lock:
            self._unsent = [request for request in self._unsent if not request.Test()]
            notice = self._meetings, outcome
            self._unsent += [self._comm.isend(notice, rank) for rank in range(1, self.size)]

    def _next_notice(self) -> Any:
        self._wait(lambda: self._comm.Iprobe(0), "rank 0 to save", 0)
        return self._comm.recv(source=0)

    def _memory_of(self, tensor: Any) -> Any:
        """A writable view, which tensors do not offer."""
        view = self._mpi.buffer.frombuffer(tensor, readonly=True)
        return self._mpi.buffer.fromaddress(view.address, view.nbytes)

    def _meet(self, what: str, timeout: float, is_sender: bool = False) -> int | None:
        """Waits until all ranks are at the same thing. Returns the sender, if there is just one."""
        self._require_health()
        digest = int.from_bytes(hashlib.blake2b(what.encode(), digest_size=7).digest(), "little")
        senders = (self.rank, -self.rank) if is_sender else (-1, -self.size)
        # The largest of a number and of its negative tell whether all ranks have the same.
        numbers = self._in_flight = np.array([digest, -digest, *senders], np.int64)
        request = self._comm.Iallreduce(self._mpi.IN_PLACE, numbers, self._mpi.MAX)
        self._wait(request.Test, f"all ranks to reach {what}", timeout, notifies=self.rank == 0)
        self._meetings += 1
        highest, lowest, last_sender, first_sender = numbers.tolist()
        if highest != -lowest:
            self._explain(self._comm.allgather(what))
        return int(last_sender) if last_sender == -first_sender else None

    def _explain(self, places: list[str]) -> NoReturn:
        mine = places[self.rank]
        rank = places.index(_END) if _END in places and mine != _END else None
        if rank is not None:
            problem = f"Rank {rank} has ended, while rank {self.rank} needs it for {mine}."
            self._fail(errors.UnavailableError, problem)
        rank = next(rank for rank, place in enumerate(places) if place != mine)
        self._fail(
            errors.InvalidArgumentError,
            f"The ranks are out of step: rank {self.rank} is at {mine}, and rank {rank} at "
            f"{places[rank]}. All must make the same variables and run the same collectives. An "
            "optimizer's keys differ if its step count or its variables do, as when only some "
            "ranks could restore a checkpoint.",
        )

    def _wait(
        self,
        is_done: Callable[[], bool],
        what: str,
        timeout: float,
        may_sleep: bool = True,
        notifies: bool = False,
    ) -> None:
        """MPI's own waits cannot be interrupted, and hold a core that another rank may need."""
        start = time.monotonic()
        try:
            while not is_done():
                waited = time.monotonic() - start
                if 0 < timeout < waited:
                    problem = f"Rank {self.rank} waited more than {timeout:g} s for {what}."
                    self._fail(errors.DeadlineExceededError, problem)
                if notifies and waited > _NOTICE_SECONDS:
                    notifies = False
                    self._notify(None)
                if may_sleep and waited > _SPIN_SECONDS:
                    time.sleep(min(waited / 100, _LONGEST_NAP))
                else:
                    os.sched_yield()
        except BaseException:
            self._failure = self._failure or f"Rank {self.rank} was interrupted waiting for {what}."
            raise

    def _fail(self, kind: Any, problem: str) -> NoReturn:
        self._failure = problem
        raise kind(None, None, problem)

    def _require_health(self) -> None:
        if os.getpid() != self._pid:
            problem = "A process that was forked from a rank cannot take part in collectives."
            raise errors.FailedPreconditionError(None, None, problem)
        if self._failure is not None:
            problem = f"The ranks cannot go on after this failure: {self._failure}"
            raise errors.AbortedError(None, None, problem)

    def _leave(self) -> None:
        """Runs at exit. MPI would then wait for all ranks, unless it is told to end them."""
        if os.getpid() != self._pid or self._mpi.Is_finalized():
            return
        has_raised = getattr(sys, "last_value", None) is not None
        if has_raised or self._failure is not None or not self._lock.acquire(timeout=1):
            importlib.import_module("mpi4py.run").set_abort_status(1)
            return
        try:
            self._meet(_END, 0)
        except errors.OpError:
            return  # The ranks that still need this one raise, and end the job.
        finally:
            self._lock.release()
        # MPI wants every message to have been received.
        self._notify(None)
        while self.rank != 0 and self._next_notice()[0] < self._meetings:
            pass
        self._mpi.Request.Waitall(self._unsent)


def world(timeout: float = 0) -> Group | None:
    """None if this process is the whole job."""
    if _distribution.group is None and (mpi := load_mpi(timeout)) is not None:
        _distribution.group = Group(mpi)
    return _distribution.group


def run_kernel(inputs: list[Any]) -> list[Any]:
    """What csrc/ops/collective calls."""
    action, numbers, timeout, source, result = inputs
    size, *keys = memoryview(numbers).tolist()
    group = world()
    if group is None or group.size != size:
        count = 1 if group is None else group.size
        problem = f"group_size must be 1 or the number of ranks, which is {count}, and not {size}"
        raise errors.InvalidArgumentError(None, None, problem)
    group.exchange(action.numpy().decode(), keys, float(timeout), source, result)
    return []
