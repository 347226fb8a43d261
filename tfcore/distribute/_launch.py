"""Finding out whether a launcher started this process, and loading MPI only if so."""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from tfcore import errors

# What launchers set: the number of processes, or with PMIx alone just a rank.
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_RANKS = ("PMI_RANK", "PMI_ID", "PMIX_RANK", "PALS_RANKID")
_START_SECONDS = 1800
_LOOKS = 4


def _announced_size() -> int | None:
    values = (os.environ.get(name, "") for name in _SIZES)
    return next((int(value) for value in values if value.isdecimal()), None)


def _workers_in_tf_config() -> int:
    try:
        cluster = json.loads(os.environ["TF_CONFIG"])["cluster"]
        return sum(len(cluster.get(job, ())) for job in ("chief", "worker"))
    except (AttributeError, KeyError, TypeError, ValueError):
        return 0


def _import_mpi() -> Any:
    try:
        settings = importlib.import_module("mpi4py").rc
        if "mpi4py.MPI" not in sys.modules:
            settings(initialize=False, finalize=True)
        return importlib.import_module("mpi4py.MPI")
    except (ImportError, RuntimeError) as error:
        raise ImportError(
            f"A launcher started this process as one of several, but MPI cannot be loaded: {error}"
            "\nInstall it with `pip install 'tfcore[mpi]'`, or for a cluster's own MPI with "
            "`pip install mpi4py`."
        ) from error


def _missing_neighbours() -> int:
    """How many of the ranks that MPICH's mpiexec started on this host have ended, on Linux."""
    try:
        expected = int(os.environ["MPI_LOCALNRANKS"])
        with socket.socket(fileno=os.dup(int(os.environ["PMI_FD"]))) as channel:
            peer = channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    except (AttributeError, KeyError, OSError, ValueError):
        return 0
    launcher, living = int.from_bytes(peer[:4], sys.byteorder), 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = file.read_bytes().rpartition(b")")[2].split()[:2]
            living += int(parent) == launcher and state != b"Z"
    # None at all means that the launcher cannot be seen from here, as from a container.
    return max(expected - living, 0) if living and launcher else 0


def _watch(is_started: threading.Event, patience: float) -> None:
    """Ends this process, and so the job, if another is never going to join."""
    deadline, counts = time.monotonic() + patience, [0]
    while not is_started.wait(0.5):
        counts.append(_missing_neighbours())
        # While the launcher is still starting ranks, the count changes.
        if counts[-1] and counts[-_LOOKS:] == counts[-1:] * _LOOKS:
            problem = "a rank ended before it made its strategy"
        elif time.monotonic() > deadline:
            problem = f"some rank has not made its strategy within {patience:g} s"
        else:
            continue
        print(f"tfcore: the job cannot start, because {problem}.", file=sys.stderr, flush=True)
        sys.stdout.flush()
        os._exit(1)


def _start(mpi: Any, patience: float) -> None:
    """MPI waits for all ranks here. It cannot be interrupted, and MPICH never gives up."""
    is_started = threading.Event()
    threading.Thread(target=_watch, args=(is_started, patience), daemon=True).start()
    try:
        # mpi4py's own call would keep the watching thread from running.
        start = getattr(ctypes.CDLL(mpi.__file__), "MPI_Init_thread", None)
        level = ctypes.c_int()
        if start is None or start(None, None, mpi.THREAD_MULTIPLE, ctypes.byref(level)) != 0:
            mpi.Init_thread()
    finally:
        is_started.set()


def load_mpi(timeout: float) -> Any:
    """The module `mpi4py.MPI`, or None if this process is the whole job."""
    announced = _announced_size()
    is_launched = any(name in os.environ for name in _RANKS) if announced is None else announced > 1
    mpi = _import_mpi() if is_launched or "mpi4py.MPI" in sys.modules else None
    if mpi is not None and not mpi.Is_initialized():
        _start(mpi, max(timeout, _START_SECONDS))
    if mpi is not None and mpi.COMM_WORLD.size > 1:
        return mpi
    # In both cases each process would train by itself, and all would write the same files.
    if (announced or 1) > 1:
        problem = (
            f"The launcher started {announced} processes, but MPI sees only this one. Use the "
            f"mpiexec of the MPI that mpi4py loads, which is {mpi and mpi.get_vendor()[0]}."
        )
        raise errors.FailedPreconditionError(None, None, problem)
    if (count := _workers_in_tf_config()) > 1:
        problem = (
            f"TF_CONFIG names {count} workers, but tfcore finds its workers through MPI. Start "
            f"the program with `mpiexec -n {count} python ...`, or unset TF_CONFIG."
        )
        raise errors.FailedPreconditionError(None, None, problem)
    return None
