"""Finding the op at which a NaN or an infinity first appears."""

from __future__ import annotations

from collections.abc import Sequence

import tfcore as tf
from tfcore import _apply, _core

# These only pass on values that were checked where they were computed.
_UNCHECKED = ("CheckNumerics", "CheckNumericsV2", "Const", "Identity", "Placeholder")
_CHECKED_DTYPES = (tf.float16, tf.bfloat16, tf.float32, tf.float64)


def _check(op: str, outputs: Sequence[tf.Tensor]) -> None:
    for index, output in enumerate(() if op in _UNCHECKED else outputs):
        if output.dtype in _CHECKED_DTYPES:
            message = f"Detected infinity or NaN in output {index} of {op}, of shape {output.shape}"
            _apply.apply_op("CheckNumerics", output, message=message)


def enable_check_numerics(stack_height_limit: int = 30, path_length_limit: int = 50) -> None:
    """Makes any op that gives a NaN or an infinity raise InvalidArgumentError.

    It holds for the ops that Python applies from now on, eagerly or in a function that it traces.
    The ops inside a built-in gradient are not among them.
    """
    if _apply.inspect_outputs is None:
        _apply.inspect_outputs = _check
        _apply._shortcuts.clear()
        _core.divert_operators(1)


def disable_check_numerics() -> None:
    """Undoes `enable_check_numerics`. Functions that were traced meanwhile keep their checks."""
    if _apply.inspect_outputs is not None:
        _apply.inspect_outputs = None
        _core.divert_operators(-1)
