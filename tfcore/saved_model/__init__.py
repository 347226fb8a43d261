"""Loading and saving SavedModels."""

from typing import TYPE_CHECKING, Any

from tfcore import _missing
from tfcore.saved_model._constants import *  # noqa: F403
from tfcore.saved_model._load import (
    LoadOptions as LoadOptions,
    contains_saved_model as contains_saved_model,
    load as load,
)
from tfcore.saved_model._objects import Asset as Asset

if TYPE_CHECKING:
    from tfcore.saved_model._save import SaveOptions as SaveOptions, save as save
else:
    _SAVING = ("SaveOptions", "save")

    def __getattr__(name: str) -> Any:
        """A program that only loads does without the tracer."""
        if name not in _SAVING:
            raise _missing.attribute_error(__name__, name)
        from tfcore.saved_model import _save

        return getattr(_save, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_SAVING} - {"Any", "TYPE_CHECKING"})
