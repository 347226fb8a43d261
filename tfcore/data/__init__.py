"""Input pipelines, which run in C++."""

from tfcore import _missing
from tfcore.data._base import (
    AUTOTUNE as AUTOTUNE,
    INFINITE_CARDINALITY as INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY,
    DatasetSpec as DatasetSpec,
)
from tfcore.data._dataset import Dataset as Dataset
from tfcore.data._iterator import (
    Iterator as Iterator,
    IteratorSpec as IteratorSpec,
    NumpyIterator as NumpyIterator,
)
from tfcore.data._options import Options as Options, ThreadingOptions as ThreadingOptions
from tfcore.data._readers import (
    FixedLengthRecordDataset as FixedLengthRecordDataset,
    TextLineDataset as TextLineDataset,
    TFRecordDataset as TFRecordDataset,
)

# isort: split
from tfcore.data import experimental as experimental

__getattr__ = _missing.module_getattr(__name__)
