"""The options of collectives, and older spellings."""

from typing import Any as _Any

from tfcore import _missing
from tfcore.distribute import _strategy
from tfcore.distribute._options import (
    CommunicationImplementation as CommunicationImplementation,
    CommunicationOptions as CommunicationOptions,
    ValueContext as ValueContext,
)

CollectiveCommunication = CommunicationImplementation


class MultiWorkerMirroredStrategy(_strategy.MultiWorkerMirroredStrategy):
    """Takes the implementation by itself, and first."""

    def __init__(
        self, communication: _Any = CommunicationImplementation.AUTO, cluster_resolver: _Any = None
    ) -> None:
        super().__init__(cluster_resolver, CommunicationOptions(implementation=communication))


__getattr__ = _missing.module_getattr(__name__)
