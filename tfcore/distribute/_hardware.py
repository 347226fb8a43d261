"""Sharing a host's cores and accelerators among its ranks, and connecting the accelerators."""

from __future__ import annotations

import functools
import os
import platform
from typing import NamedTuple

import tfcore as tf
from tfcore import _core, errors
from tfcore._apply import apply_op
from tfcore.distribute._group import Group

#: The `group_key` of all that strategies do.
GROUP_KEY = 1


class Seat(NamedTuple):
    """The accelerator of a rank."""

    #: Its name here, as `tf.device` takes it.
    device: str
    #: Whether ops run there without being told to.
    is_default: bool
    #: Equal for two ranks that use the same one.
    identity: tuple[str, ...]


def _share_cores(neighbours: list[frozenset[int]], own: frozenset[int]) -> None:
    chosen = "TFCORE_NUM_THREADS" in os.environ or "OMP_NUM_THREADS" in os.environ
    if not chosen and not tf.config.threading.get_intra_op_parallelism_threads():
        sharers = sum(bool(cores & own) for cores in neighbours)
        tf.config.threading.set_intra_op_parallelism_threads(max(1, _core.num_threads() // sharers))


def _choose_accelerator(host: str, local_rank: int) -> Seat | None:
    from tfcore.config import _devices

    visible = sorted(
        (a for a in _devices.accelerators() if a.logical_index >= 0), key=lambda a: a.logical_index
    )
    if not visible:
        return None
    kind = visible[0].physical.device_type
    alike = [entry.physical for entry in visible if entry.physical.device_type == kind]
    index = local_rank % len(alike)
    identity = host, os.environ.get("CUDA_VISIBLE_DEVICES", ""), alike[index].name
    if index > 0:
        try:
            tf.config.set_visible_devices(alike[index:] + alike[:index], kind)
        except RuntimeError:  # one has been used, so they keep their numbers
            return Seat(f"/device:{kind}:{index}", False, identity)
    return Seat(f"/device:{kind}:0", True, identity)


@functools.cache
def take_seat(group: Group | None) -> Seat | None:
    """Takes this rank's part of the cores, and returns its accelerator, if there are any."""
    host = platform.node()
    if group is None:
        return _choose_accelerator(host, 0)
    own = frozenset(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0})
    ranks = group.share("making a strategy", (host, own))
    _share_cores([cores for name, cores in ranks if name == host], own)
    return _choose_accelerator(host, sum(name == host for name, _ in ranks[: group.rank]))


def _has_kernels(seat: Seat | None) -> bool:
    kinds = {kind for kind, _ in _core.op_kernels("_CollectiveJoin")}
    return seat is not None and tf.DeviceSpec.from_string(seat.device).device_type in kinds


@functools.cache
def connect(group: Group | None, seat: Seat | None) -> str | None:
    """Lets the accelerators exchange tensors directly. Returns None, or why they cannot."""

    def share(value: object) -> list[object]:
        return [value] if group is None else group.share("connecting the accelerators", value)

    def attempt(op: str, *inputs: object) -> tuple[str | None, object]:
        """The first failure on any rank, and rank 0's result."""
        try:
            with tf.device(seat and seat.device):
                result = apply_op(op, *inputs)
            outcomes = share(None if result is None else result.numpy())
        except errors.OpError as error:
            outcomes = share(error.message)
        failures = (f"on rank {r}, {o}" for r, o in enumerate(outcomes) if isinstance(o, str))
        return next(failures, None), outcomes[0]

    identities = share(seat.identity if seat and _has_kernels(seat) else None)
    if None in identities:
        return f"rank {identities.index(None)} has no accelerator with kernels for collectives"
    if len(set(identities)) < len(identities):
        return "two ranks share one accelerator"
    failure, identifier = attempt("_CollectiveNewId")
    rank = 0 if group is None else group.rank
    return failure or attempt("_CollectiveJoin", identifier, rank, len(identities), GROUP_KEY)[0]
