"""Fourier and cosine transforms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    all_axes,
    dims_of,
    known_rank,
    positive_axis,
)
from tfcore._convert import to_tensor
from tfcore._static import get_static_value, static_int
from tfcore._tensor import Tensor


def fft(input: Any, name: str | None = None) -> Tensor:
    """The Fourier transform along the last axis."""
    return apply_single("FFT", input, name=name)


def fft2d(input: Any, name: str | None = None) -> Tensor:
    """The Fourier transform over the last two axes."""
    return apply_single("FFT2D", input, name=name)


def fft3d(input: Any, name: str | None = None) -> Tensor:
    """The Fourier transform over the last three axes."""
    return apply_single("FFT3D", input, name=name)


def ifft(input: Any, name: str | None = None) -> Tensor:
    """The inverse of `fft`."""
    return apply_single("IFFT", input, name=name)


def ifft2d(input: Any, name: str | None = None) -> Tensor:
    """The inverse of `fft2d`."""
    return apply_single("IFFT2D", input, name=name)


def ifft3d(input: Any, name: str | None = None) -> Tensor:
    """The inverse of `fft3d`."""
    return apply_single("IFFT3D", input, name=name)


def fit_last_axis(tensor: Tensor, length: Any) -> Tensor:
    """Crops the last axis, or pads it with zeros."""
    have, known = dims_of(tensor)[-1], static_int(length)
    if isinstance(have, int) and known is not None:
        missing: Any = known - have
        if missing <= 0:
            return tensor if missing == 0 else tensor[..., :known]
    else:
        tensor, missing = tensor[..., :length], tf.maximum(length - have, 0)
    return tf.pad(tensor, [[0, 0]] * (known_rank(tensor) - 1) + [[0, missing]])


def _padded_to(tensor: Tensor, lengths: Tensor, count: int) -> Tensor:
    wanted, have = get_static_value(lengths), tensor.shape[-count:]
    if wanted is not None and have.is_fully_defined() and all(wanted <= have.as_list()):
        return tensor
    missing = tf.maximum(lengths - tf.shape(tensor)[-count:], 0)
    return tf.pad(tensor, tf.pad(missing[:, None], [[tf.rank(tensor) - count, 0], [1, 0]]))


def _last_dims(tensor: Tensor, count: int) -> Tensor:
    have = tensor.shape[-count:]
    return to_tensor(have.as_list()) if have.is_fully_defined() else tf.shape(tensor)[-count:]


def _real_forward(
    op: str, count: int, input_tensor: Any, fft_length: Any, name: str | None
) -> Tensor:
    tensor = to_tensor(input_tensor, hint=tf.float32)
    if tensor.dtype not in (tf.float32, tf.float64):
        raise ValueError(f"{op} needs float32 or float64, not {tensor.dtype.name}.")
    tensor.shape.with_rank_at_least(count)
    lengths = _last_dims(tensor, count) if fft_length is None else tf.cast(fft_length, tf.int32)
    result_type = tf.complex64 if tensor.dtype is tf.float32 else tf.complex128
    return apply_single(
        op, _padded_to(tensor, lengths, count), lengths, Tcomplex=result_type, name=name
    )


def _real_inverse(
    op: str, count: int, input_tensor: Any, fft_length: Any, name: str | None
) -> Tensor:
    tensor = to_tensor(input_tensor, hint=tf.complex64)
    if not tensor.dtype.is_complex:
        raise ValueError(f"{op} needs complex numbers, not {tensor.dtype.name}.")
    tensor.shape.with_rank_at_least(count)
    is_last = np.eye(count, dtype=np.int32)[-1]
    if fft_length is None:
        lengths = tf.maximum((_last_dims(tensor, count) - is_last) * (is_last + 1), 0)
    else:
        lengths = tf.cast(fft_length, tf.int32)
    needed = lengths // (is_last + 1) + is_last
    return apply_single(
        op, _padded_to(tensor, needed, count), lengths, Treal=tensor.dtype.real_dtype, name=name
    )


def rfft(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """`fft` of real numbers, cropped or padded to `fft_length`, without the redundant half."""
    return _real_forward("RFFT", 1, input_tensor, fft_length, name)


def rfft2d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """`rfft` over the last two axes."""
    return _real_forward("RFFT2D", 2, input_tensor, fft_length, name)


def rfft3d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """`rfft` over the last three axes."""
    return _real_forward("RFFT3D", 3, input_tensor, fft_length, name)


def irfft(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """The inverse of `rfft`. The result's length is even unless `fft_length` says otherwise."""
    return _real_inverse("IRFFT", 1, input_tensor, fft_length, name)


def irfft2d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """The inverse of `rfft2d`."""
    return _real_inverse("IRFFT2D", 2, input_tensor, fft_length, name)


def irfft3d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """The inverse of `rfft3d`."""
    return _real_inverse("IRFFT3D", 3, input_tensor, fft_length, name)


def _over_axes(
    input_tensor: Any, fft_length: Any, axes: Any, norm: Any, is_inverse: bool, is_real: bool
) -> Tensor:
    """Transforms one axis after another."""
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'norm must be "backward", "ortho" or "forward", not {norm!r}.')
    tensor = to_tensor(
        input_tensor, hint=tf.float32 if is_real and not is_inverse else tf.complex64
    )
    rank = known_rank(tensor)
    if axes is None:
        axes = range(0 if fft_length is None else rank - len(fft_length), rank)
    axes = [positive_axis(axis, rank) for axis in get_static_value(axes)]
    lengths = [None] * len(axes) if fft_length is None else tf.unstack(fft_length)
    steps = list(enumerate(zip(axes, lengths, strict=True)))
    for position, (axis, length) in steps if is_inverse else steps[::-1]:
        swap = list(range(rank))
        swap[axis], swap[-1] = swap[-1], swap[axis]
        rows = tf.transpose(tensor, swap)
        if is_real and position == len(axes) - 1:
            result = (irfft if is_inverse else rfft)(rows, None if length is None else [length])
        else:
            rows = rows if length is None else fit_last_axis(rows, length)
            result = ifft(rows) if is_inverse else fft(rows)
        if norm in ("ortho", "forward"):
            size = tf.shape(result if is_inverse else rows)[-1] if length is None else length
            power = (0.5 if norm == "ortho" else 1) * (1 if is_inverse else -1)
            result *= tf.cast(tf.cast(size, tf.float64) ** power, result.dtype)
        tensor = tf.transpose(result, swap)
    return tensor


def fftnd(
    input_tensor: Any,
    fft_length: Any = None,
    axes: Any = None,
    norm: Any = None,
    name: str | None = None,
) -> Tensor:
    """`fft` over any axes, by default all."""
    return _over_axes(input_tensor, fft_length, axes, norm, False, False)


def ifftnd(
    input_tensor: Any,
    fft_length: Any = None,
    axes: Any = None,
    norm: Any = None,
    name: str | None = None,
) -> Tensor:
    """The inverse of `fftnd`."""
    return _over_axes(input_tensor, fft_length, axes, norm, True, False)


def rfftnd(
    input_tensor: Any,
    fft_length: Any = None,
    axes: Any = None,
    norm: Any = None,
    name: str | None = None,
) -> Tensor:
    """`rfft` over any axes, by default all."""
    return _over_axes(input_tensor, fft_length, axes, norm, False, True)


def irfftnd(
    input_tensor: Any,
    fft_length: Any = None,
    axes: Any = None,
    norm: Any = None,
    name: str | None = None,
) -> Tensor:
    """The inverse of `rfftnd`."""
    return _over_axes(input_tensor, fft_length, axes, norm, True, True)


def _shift(x: Any, axes: Any, sign: int, name: str | None) -> Tensor:
    tensor = to_tensor(x)
    axes = all_axes(tensor) if axes is None else tf.reshape(axes, [-1]) % tf.rank(tensor)
    return tf.roll(tensor, tf.gather(tf.shape(tensor), axes) // 2 * sign, axes, name)


def fftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """Moves frequency zero to the middle."""
    return _shift(x, axes, 1, name)


def ifftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """The inverse of `fftshift`."""
    return _shift(x, axes, -1, name)


def _phases(angles: Tensor) -> Tensor:
    return tf.complex(tf.cos(angles), tf.sin(angles))


def dct(
    input: Any,
    type: int = 2,
    n: Any = None,
    axis: int = -1,
    norm: Any = None,
    name: str | None = None,
) -> Tensor:
    """The cosine transform of type 1 to 4 along the last axis, as SciPy defines it."""
    if type not in (1, 2, 3, 4) or norm not in (None, "ortho") or (type == 1 and norm):
        raise ValueError(f"There is no cosine transform of type {type} with norm {norm!r}.")
    if axis != -1:
        raise NotImplementedError("The cosine transform works along axis -1 only.")
    if n is not None and n < 1:
        raise ValueError(f"n must be positive, not {n}.")
    x = to_tensor(input) if n is None else fit_last_axis(to_tensor(input), n)
    count = dims_of(x)[-1]
    if type == 1:
        if isinstance(count, int) and count < 2:
            raise ValueError("A cosine transform of type 1 needs at least two elements.")
        return tf.math.real(rfft(tf.concat([x, x[..., -2:0:-1]], -1)), name)
    size, k = tf.cast(count, x.dtype), tf.range(count, dtype=x.dtype)
    # What makes the transform orthonormal; term zero has a factor of its own.
    scale = tf.math.rsqrt(2 * size) if norm else tf.ones([], x.dtype)
    weights = tf.where(tf.equal(k, 0), scale * math.sqrt(0.5), scale) if norm else scale
    if type == 2:
        spectrum = rfft(x, [2 * count])[..., :count] * _phases(k * (-math.pi / 2) / size)
        return tf.multiply(2 * tf.math.real(spectrum), weights, name)
    if type == 3:
        x = x * (2 * size) * (scale * scale / weights)
        spectrum = tf.complex(x, tf.zeros_like(x)) * _phases(k * (math.pi / 2) / size)
        return irfft(spectrum, [2 * count])[..., :count]
    return tf.multiply(_odd_terms(x, count), scale, name)


def _odd_terms(x: Tensor, count: Any) -> Tensor:
    """Type 4 is the odd terms of type 2 at twice the length."""
    return dct(fit_last_axis(x, 2 * count), 2)[..., 1::2]


def idct(
    input: Any,
    type: int = 2,
    n: Any = None,
    axis: int = -1,
    norm: Any = None,
    name: str | None = None,
) -> Tensor:
    """The inverse of `dct`: exactly with norm "ortho", and otherwise up to a factor."""
    return dct(input, {2: 3, 3: 2}.get(type, type), n, axis, norm, name)
