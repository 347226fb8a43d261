"""How many threads tfcore uses. A setting of 0 leaves the choice to tfcore."""

import operator

from tfcore import _core, _missing

__all__ = [
    "get_inter_op_parallelism_threads",
    "get_intra_op_parallelism_threads",
    "set_inter_op_parallelism_threads",
    "set_intra_op_parallelism_threads",
]

_settings = {"intra": 0, "inter": 0}


def _checked(num_threads: int) -> int:
    count = operator.index(num_threads)
    if not 0 <= count < 2**31:
        raise ValueError(f"The number of threads must be positive or 0, not {count}.")
    return count


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Sets the most threads that one op uses. It may be changed at any time."""
    _settings["intra"] = _checked(num_threads)
    _core.set_num_threads(_settings["intra"])


def get_intra_op_parallelism_threads() -> int:
    return _settings["intra"]


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Sets the most ops that one call runs at once. tfcore runs one at a time whatever it is."""
    _settings["inter"] = _checked(num_threads)


def get_inter_op_parallelism_threads() -> int:
    return _settings["inter"]


__getattr__ = _missing.module_getattr(__name__)
