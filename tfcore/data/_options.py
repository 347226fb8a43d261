"""Hints for tuning a pipeline. Code that sets them runs, but only the shard policy is used."""

from __future__ import annotations

import copy
import enum
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any


class AutoShardPolicy(enum.IntEnum):
    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


@dataclass(slots=True)
class ThreadingOptions:
    max_intra_op_parallelism: int | None = None
    private_threadpool_size: int | None = None


@dataclass(slots=True)
class AutotuneOptions:
    enabled: bool | None = None
    cpu_budget: int | None = None
    ram_budget: int | None = None
    initial_parallelism: int | None = None
    min_parallelism: int | None = None


@dataclass(slots=True)
class DistributeOptions:
    auto_shard_policy: AutoShardPolicy | None = None
    num_devices: int | None = None


@dataclass(slots=True)
class OptimizationOptions:
    apply_default_optimizations: bool | None = None
    filter_fusion: bool | None = None
    filter_parallelization: bool | None = None
    inject_prefetch: bool | None = None
    map_and_batch_fusion: bool | None = None
    map_and_filter_fusion: bool | None = None
    map_fusion: bool | None = None
    map_parallelization: bool | None = None
    noop_elimination: bool | None = None
    parallel_batch: bool | None = None
    seq_interleave_prefetch: bool | None = None
    shuffle_and_repeat_fusion: bool | None = None


@dataclass(slots=True)
class Options:
    deterministic: bool | None = None
    experimental_deterministic: bool | None = None
    experimental_slack: bool | None = None
    experimental_symbolic_checkpoint: bool | None = None
    experimental_warm_start: bool | None = None
    dataset_name: str | None = None
    autotune: AutotuneOptions = field(default_factory=AutotuneOptions)
    threading: ThreadingOptions = field(default_factory=ThreadingOptions)
    experimental_threading: ThreadingOptions = field(default_factory=ThreadingOptions)
    experimental_distribute: DistributeOptions = field(default_factory=DistributeOptions)
    experimental_optimization: OptimizationOptions = field(default_factory=OptimizationOptions)

    def merge(self, options: Options) -> Options:
        """A copy, with what is set in `options` in place of its own."""
        merged = copy.deepcopy(self)
        _update(merged, options)
        return merged


def _update(target: Any, source: Any) -> None:
    for entry in fields(source):
        value = getattr(source, entry.name)
        if is_dataclass(value):
            _update(getattr(target, entry.name), value)
        elif value is not None:
            setattr(target, entry.name, value)
