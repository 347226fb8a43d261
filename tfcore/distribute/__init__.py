"""Data-parallel training on the processes that `mpiexec` starts."""

from tfcore import _missing
from tfcore.data import Iterator as _Iterator
from tfcore.distribute import experimental as experimental
from tfcore.distribute._extended import StrategyExtended as StrategyExtended
from tfcore.distribute._input import DistributedDataset as DistributedDataset
from tfcore.distribute._options import (
    InputContext as InputContext,
    InputOptions as InputOptions,
    InputReplicationMode as InputReplicationMode,
    ReduceOp as ReduceOp,
    RunOptions as RunOptions,
)
from tfcore.distribute._replica import ReplicaContext as ReplicaContext
from tfcore.distribute._strategy import (
    MirroredStrategy as MirroredStrategy,
    MultiWorkerMirroredStrategy as MultiWorkerMirroredStrategy,
    OneDeviceStrategy as OneDeviceStrategy,
    Strategy as Strategy,
    experimental_set_strategy as experimental_set_strategy,
    get_replica_context as get_replica_context,
    get_strategy as get_strategy,
    has_strategy as has_strategy,
    in_cross_replica_context as in_cross_replica_context,
)

DistributedIterator = _Iterator

__getattr__ = _missing.module_getattr(__name__)
