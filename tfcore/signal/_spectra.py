"""Spectra over time, and the mel scale."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._convert import to_tensor
from tfcore._static import get_static_value, static_int
from tfcore._tensor import Tensor
from tfcore.signal._fourier import dct, fit_last_axis, irfft, rfft
from tfcore.signal._windows import frame, hann_window, overlap_and_add, vorbis_window

Window = Callable[..., Tensor] | None


def _fft_length(fft_length: Any, frame_length: Any) -> list[Any]:
    """By default, the least power of two that holds a frame."""
    if fft_length is not None:
        return [fft_length]
    known = static_int(frame_length)
    if known is not None:
        return [1 << (known - 1).bit_length()]
    powers = 2 ** tf.range(31)
    return [powers[tf.reduce_sum(tf.cast(powers < frame_length, tf.int32))]]


def _windowed(frames: Tensor, window_fn: Window, length: Any) -> Tensor:
    return frames if window_fn is None else frames * window_fn(length, dtype=frames.dtype)


def stft(
    signals: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """The `rfft` of each windowed frame along the last axis."""
    frames = _windowed(frame(signals, frame_length, frame_step, pad_end), window_fn, frame_length)
    return rfft(frames, _fft_length(fft_length, frame_length), name)


def inverse_stft(
    stfts: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window = hann_window,
    name: str | None = None,
) -> Tensor:
    """Adds up the frames of an `stft`. `inverse_stft_window_fn` makes that an exact inverse."""
    frames = fit_last_axis(irfft(stfts, _fft_length(fft_length, frame_length)), frame_length)
    return overlap_and_add(_windowed(frames, window_fn, frame_length), frame_step, name)


def inverse_stft_window_fn(
    frame_step: Any, forward_window_fn: Callable[..., Tensor] = hann_window, name: str | None = None
) -> Callable[..., Tensor]:
    """The window function with which `inverse_stft` undoes the forward window."""

    def window_fn(frame_length: Any, dtype: Any) -> Tensor:
        forward = forward_window_fn(frame_length, dtype=dtype)
        phases = tf.range(frame_length) % frame_step
        return forward / tf.gather(
            tf.math.unsorted_segment_sum(forward * forward, phases, frame_step), phases
        )

    return window_fn


def _mdct_window(frames: Tensor, window_fn: Window, length: Any) -> Tensor:
    return frames * math.sqrt(0.5) if window_fn is None else _windowed(frames, window_fn, length)


def mdct(
    signals: Any,
    frame_length: Any,
    window_fn: Window = vorbis_window,
    pad_end: bool = False,
    norm: Any = None,
    name: str | None = None,
) -> Tensor:
    """The modified cosine transform of frames that overlap by half."""
    if (static_int(frame_length) or 0) % 4:
        raise ValueError(f"frame_length must be a multiple of 4, not {frame_length}.")
    frames = _mdct_window(
        frame(signals, frame_length, frame_length // 2, pad_end), window_fn, frame_length
    )
    a, b, c, d = tf.split(frames, 4, -1)
    return dct(tf.concat([-c[..., ::-1] - d, a - b[..., ::-1]], -1), 4, norm=norm, name=name)


def inverse_mdct(
    mdcts: Any, window_fn: Window = vorbis_window, norm: Any = None, name: str | None = None
) -> Tensor:
    """The inverse of `mdct`, but for the first and last half frame."""
    terms = to_tensor(mdcts)
    half = dims_of(terms)[-1]
    folded = dct(terms, 4, norm=norm)
    a, b = tf.split(folded if norm else folded / tf.cast(2 * half, terms.dtype), 2, -1)
    frames = tf.concat([b, -b[..., ::-1], -a[..., ::-1], -a], -1)
    return overlap_and_add(_mdct_window(frames, window_fn, 2 * half), half, name)


def _to_mel(hertz: Tensor) -> Tensor:
    return 1127 * tf.math.log1p(hertz / 700)


def linear_to_mel_weight_matrix(
    num_mel_bins: Any = 20,
    num_spectrogram_bins: Any = 129,
    sample_rate: Any = 8000,
    lower_edge_hertz: Any = 125.0,
    upper_edge_hertz: Any = 3800.0,
    dtype: Any = tf.float32,
    name: str | None = None,
) -> Tensor:
    """Triangular filters evenly spaced on the mel scale, as columns to multiply a
    spectrogram by.
    """
    rate = get_static_value(sample_rate)
    if num_mel_bins <= 0 or not 0 <= lower_edge_hertz < upper_edge_hertz <= (
        math.inf if rate is None else rate / 2
    ):
        raise ValueError(
            "There must be at least one mel bin, and 0 <= lower edge < upper edge <= "
            "sample_rate / 2."
        )
    nyquist = tf.cast(sample_rate, tf.float64) / 2
    mels = _to_mel(tf.linspace(0 * nyquist, nyquist, num_spectrogram_bins))[:, None]
    low, high = (
        _to_mel(tf.constant(float(edge), tf.float64))
        for edge in (lower_edge_hertz, upper_edge_hertz)
    )
    centres = tf.linspace(low, high, num_mel_bins + 2)[1:-1]
    weights = tf.nn.relu(1 - tf.abs(mels - centres) / (high - low) * (num_mel_bins + 1))
    return tf.cast(weights, dtype, name)


def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: Any, name: str | None = None) -> Tensor:
    """The cepstral coefficients: a cosine transform, scaled as HTK does."""
    logs = to_tensor(log_mel_spectrograms)
    return tf.multiply(dct(logs), tf.math.rsqrt(tf.cast(2 * dims_of(logs)[-1], logs.dtype)), name)
