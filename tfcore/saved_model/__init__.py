"""Loading SavedModels."""

from tfcore import _missing
from tfcore.saved_model._constants import *  # noqa: F403
from tfcore.saved_model._load import contains_saved_model as contains_saved_model, load as load
from tfcore.saved_model._objects import Asset as Asset

__getattr__ = _missing.module_getattr(__name__)
