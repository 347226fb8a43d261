"""Loading SavedModels into a session."""

from tfcore import _missing
from tfcore.compat.v1.saved_model import (
    loader as loader,
    signature_constants as signature_constants,
    tag_constants as tag_constants,
)
from tfcore.compat.v1.saved_model.loader import (
    load as load,
    maybe_saved_model_directory as maybe_saved_model_directory,
)
from tfcore.saved_model import _load, contains_saved_model as contains_saved_model
from tfcore.saved_model._constants import *  # noqa: F403

load_v2 = _load.load

LEGACY_INIT_OP_KEY = "legacy_init_op"
MAIN_OP_KEY = "saved_model_main_op"

__getattr__ = _missing.module_getattr(__name__)
