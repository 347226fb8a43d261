"""Hash tables."""

from tfcore import _missing
from tfcore.lookup import experimental as experimental
from tfcore.lookup._initializers import (
    KeyValueTensorInitializer as KeyValueTensorInitializer,
    TextFileIndex as TextFileIndex,
    TextFileInitializer as TextFileInitializer,
)
from tfcore.lookup._tables import (
    StaticHashTable as StaticHashTable,
    StaticVocabularyTable as StaticVocabularyTable,
)

__getattr__ = _missing.module_getattr(__name__)
