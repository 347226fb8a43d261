"""Checkpoints, and the `Example` messages."""

from typing import Any

from tfcore import _missing, _protos
from tfcore.train import experimental as experimental
from tfcore.train._checkpoint import (
    Checkpoint as Checkpoint,
    CheckpointOptions as CheckpointOptions,
)
from tfcore.train._checkpoints import (
    get_checkpoint_state as get_checkpoint_state,
    latest_checkpoint as latest_checkpoint,
    list_variables as list_variables,
    load_checkpoint as load_checkpoint,
    load_variable as load_variable,
)
from tfcore.train._manager import CheckpointManager as CheckpointManager

_MESSAGES = (
    "BytesList",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "SequenceExample",
)


def __getattr__(name: str) -> Any:
    if name not in _MESSAGES:
        raise _missing.attribute_error(__name__, name)
    return _protos.message_class(name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MESSAGES} - {"Any"})
