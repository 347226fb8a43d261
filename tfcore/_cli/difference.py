"""Whether two arrays agree, and if not, how they differ."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfcore import _dtypes
from tfcore._cli.common import Array, format_dims

# A few units in the last place, below which no tolerance makes sense.
_LEAST_RTOL = {"float16": 4e-3, "bfloat16": 3e-2}


class Tolerance(NamedTuple):
    rtol: float
    atol: float


def _close(actual: Array, expected: Array, tolerance: Tolerance) -> Array:
    """Rounding errors follow the size of the terms summed, which an element near 0 hides. So the
    relative tolerance applies to the array's root mean square where that is the larger."""
    rtol = max(tolerance.rtol, _LEAST_RTOL.get(expected.dtype.name, 0))
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    actual, expected = actual.astype(wide), expected.astype(wide)
    with np.errstate(all="ignore"):
        size = np.where(np.isfinite(expected), np.abs(expected), 0)
        scale = np.maximum(size, np.sqrt(np.mean(np.square(size))))
        near = np.abs(actual - expected) <= tolerance.atol + rtol * scale
    close: Array = near | (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    return close


def find_difference(actual: Array, expected: Array, tolerance: Tolerance) -> str | None:
    """A clause that puts the actual value before the expected one, or None if they agree."""
    if actual.dtype != expected.dtype:
        return f"dtype {actual.dtype} against {expected.dtype}"
    if actual.shape != expected.shape:
        return f"shape {format_dims(actual.shape)} against {format_dims(expected.shape)}"
    if not expected.size:
        return None
    dtype = _dtypes.as_dtype(expected.dtype)
    is_inexact = dtype.is_floating or dtype.is_complex
    wrong = np.flatnonzero(
        ~_close(actual, expected, tolerance) if is_inexact else actual != expected
    )
    if not wrong.size:
        return None
    first = int(wrong[0])
    values = f"{actual.flat[first]!s:.60} against {expected.flat[first]!s:.60}"
    if not expected.ndim:
        return values
    index = format_dims(map(int, np.unravel_index(first, expected.shape)))
    return f"{wrong.size:,} of {expected.size:,} values differ; at {index}, {values}"
