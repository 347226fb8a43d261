"""The small types that strategies take and give."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any, NamedTuple


class ReduceOp(enum.Enum):
    """How the values of replicas are combined."""

    SUM = "SUM"
    MEAN = "MEAN"


def as_reduce_op(value: ReduceOp | str) -> ReduceOp:
    return ReduceOp(value.upper() if isinstance(value, str) else value)


class CommunicationImplementation(enum.Enum):
    """NCCL insists on the accelerators' own collectives, RING on MPI's, and AUTO takes either."""

    AUTO = "AUTO"
    RING = "RING"
    NCCL = "NCCL"


@dataclass
class CommunicationOptions:
    """`bytes_per_pack` is the size of the buckets in which small tensors travel together; 0 leaves
    it to tfcore. A rank that waits longer than `timeout_seconds` raises DeadlineExceededError.
    """

    bytes_per_pack: int = 0
    timeout_seconds: float | None = None
    implementation: Any = CommunicationImplementation.AUTO

    def __post_init__(self) -> None:
        for name in ("bytes_per_pack", "timeout_seconds"):
            if (getattr(self, name) or 0) < 0:
                raise ValueError(f"{name} must not be negative, but is {getattr(self, name)}.")
        given = self.implementation
        self.implementation = CommunicationImplementation(
            given.upper() if isinstance(given, str) else given
        )

    def merge(self, options: CommunicationOptions | None) -> CommunicationOptions:
        """A copy, with what is set in `options` in place of its own."""
        options = options or self
        is_auto = options.implementation is CommunicationImplementation.AUTO
        return CommunicationOptions(
            options.bytes_per_pack or self.bytes_per_pack,
            self.timeout_seconds if options.timeout_seconds is None else options.timeout_seconds,
            self.implementation if is_auto else options.implementation,
        )


@dataclass(frozen=True)
class ValueContext:
    """What `experimental_distribute_values_from_function` gives its function."""

    replica_id_in_sync_group: int = 0
    num_replicas_in_sync: int = 1


@dataclass(frozen=True)
class InputContext:
    """What `distribute_datasets_from_function` gives its function. Each rank is one pipeline."""

    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        size, rest = divmod(global_batch_size, self.num_replicas_in_sync)
        if rest:
            raise ValueError(
                f"A global batch of {global_batch_size} cannot be shared equally by "
                f"{self.num_replicas_in_sync} replicas."
            )
        return size


class InputReplicationMode(enum.Enum):
    """The two are the same, since a worker has one replica."""

    PER_WORKER = "PER_WORKER"
    PER_REPLICA = "PER_REPLICA"


class InputOptions(NamedTuple):
    """Accepted, and not used."""

    experimental_fetch_to_device: bool | None = None
    experimental_replication_mode: InputReplicationMode = InputReplicationMode.PER_WORKER
    experimental_place_dataset_on_device: bool = False
    experimental_per_replica_buffer_size: int = 1


class RunOptions(NamedTuple):
    """Accepted, and not used."""

    experimental_enable_dynamic_batch_size: bool = True
    experimental_bucketizing_dynamic_shape: bool = False
    experimental_xla_options: Any = None


@dataclass(frozen=True)
class Task:
    """What `strategy.cluster_resolver` tells. The worker whose id is 0 is the chief."""

    task_id: int
    task_type: str = "worker"
