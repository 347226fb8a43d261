"""Older names of the functions in `random`, and a stateless shuffle."""

from tfcore import _missing
from tfcore.random._generator import (
    Generator as Generator,
    create_rng_state as create_rng_state,
    get_global_generator as get_global_generator,
    set_global_generator as set_global_generator,
)
from tfcore.random._stateless import (
    Algorithm as Algorithm,
    stateless_fold_in as stateless_fold_in,
    stateless_shuffle as stateless_shuffle,
    stateless_split as stateless_split,
)

__getattr__ = _missing.module_getattr(__name__)
