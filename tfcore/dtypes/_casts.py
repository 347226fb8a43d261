"""From one dtype to another."""

from __future__ import annotations

from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._tensor import EagerTensor, Tensor


def cast(x: Any, dtype: Any, name: str | None = None) -> Tensor:
    """Converts the elements to another dtype. Floats become integers by truncation."""
    if type(x) is EagerTensor and x.dtype is dtype:
        return tf.convert_to_tensor(x)
    wanted = tf.as_dtype(dtype).base_dtype
    if hasattr(x, "indices") and hasattr(x, "dense_shape"):
        slices: Tensor = type(x)(cast(x.values, wanted, name), x.indices, x.dense_shape)
        return slices
    tensor = to_tensor(x)
    if tensor.dtype.base_dtype is wanted:
        return tf.convert_to_tensor(tensor)
    return apply_single("Cast", tensor, DstT=wanted, name=name)


def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Tensor:
    """`cast` that first limits the elements to the range of the new dtype."""
    tensor, wanted = to_tensor(value), tf.as_dtype(dtype).base_dtype
    if tensor.dtype.is_complex:
        real = saturate_cast(tf.math.real(tensor), wanted.real_dtype)
        if not wanted.is_complex:
            return real
        return complex(real, saturate_cast(tf.math.imag(tensor), wanted.real_dtype), name)
    source, target = tensor.dtype.base_dtype, wanted.real_dtype
    if source.is_bool or target.is_bool:
        return cast(tensor, wanted, name)
    exact = [int if dtype.is_integer else float for dtype in (source, target)]
    limits = []
    for own, other, inner in ((source.min, target.min, max), (source.max, target.max, min)):
        limit = inner(exact[0](own), exact[1](other))
        rounded = np.array(exact[0](limit)).astype(source.as_numpy_dtype)
        # The nearest value of the old dtype may lie just outside of the new one's range.
        if abs(exact[0](rounded)) > abs(limit):
            rounded = np.nextafter(rounded, np.zeros_like(rounded))
        limits.append(rounded)
    return cast(tf.clip_by_value(tensor, limits[0], limits[1]), wanted, name)


def bitcast(input: Any, type: Any, name: str | None = None) -> Tensor:
    """Reads the same bytes as another dtype. A last axis makes up for a difference in size."""
    return apply_single("Bitcast", input, type=type, name=name)


def complex(real: Any, imag: Any, name: str | None = None) -> Tensor:
    """Complex numbers from their parts, which are both float32 or both float64."""
    real, imag = to_matching_tensors([real, imag])
    if real.dtype not in (tf.float32, tf.float64) or imag.dtype != real.dtype:
        raise TypeError(
            f"real and imag must both be float32 or float64, not {real.dtype.name} and "
            f"{imag.dtype.name}."
        )
    return apply_single(
        "Complex",
        real,
        imag,
        Tout=tf.complex64 if real.dtype is tf.float32 else tf.complex128,
        name=name,
    )
