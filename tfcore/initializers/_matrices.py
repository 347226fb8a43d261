"""Initializers that give a matrix a structure."""

from __future__ import annotations

import importlib
import math
from typing import Any

import numpy as np

import tfcore as tf
from tfcore.initializers._base import Initializer, dtype_or_default
from tfcore.initializers._random import _Random


class Identity(Initializer):
    """An identity matrix, times `gain`."""

    def __init__(self, gain: float = 1.0) -> None:
        self.gain = gain

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        if len(shape) != 2:
            raise ValueError(f"Identity makes matrices, not shape {tuple(shape)}.")
        return self.gain * tf.eye(shape[0], shape[1], dtype=dtype_or_default(dtype))

    def get_config(self) -> dict[str, Any]:
        return {"gain": self.gain}


class Orthogonal(_Random):
    """A random matrix with orthonormal rows or columns, times `gain`.

    The last axis has the columns.
    """

    _config_keys = ("gain",)

    def __init__(self, gain: float = 1.0, seed: int | None = None) -> None:
        super().__init__(seed)
        self.gain = gain

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        dims = [int(dim) for dim in shape]
        if len(dims) < 2:
            raise ValueError(f"Orthogonal needs at least two axes, but the shape is {tuple(dims)}.")
        rows, columns, wanted = math.prod(dims[:-1]), dims[-1], dtype_or_default(dtype)
        precise = tf.float32 if wanted in (tf.float16, tf.bfloat16) else wanted
        q, r = tf.linalg.qr(
            self._draw(
                "StatelessRandomNormal", [max(rows, columns), min(rows, columns)], precise, 1, 0
            )
        )
        # Without the signs, some matrices would be likelier than others.
        q *= tf.sign(tf.linalg.diag_part(r))
        return tf.cast(
            self.gain * tf.reshape(tf.transpose(q) if rows < columns else q, dims), wanted
        )


# The weights of cosines of rising frequency.
_WINDOWS = {
    "boxcar": (1.0,),
    "hann": (0.5, -0.5),
    "hamming": (0.54, -0.46),
    "blackman": (0.42, -0.5, 0.08),
    "blackmanharris": (0.35875, -0.48829, 0.14128, -0.01168),
    "nuttall": (0.3635819, -0.4891775, 0.1365995, -0.0106411),
}


class STFT(Initializer):
    """Filters of shape `(frame_length, 1, fft_length // 2 + 1)` for one side of a spectrum.

    `window` is a name, its values, or None. `scaling` gives it a Euclidean norm of 1 ("density") or
    a sum of 1 ("spectrum"). SciPy is needed for any but the commonest names.
    """

    def __init__(
        self,
        side: str = "real",
        window: Any = "hann",
        scaling: str | None = "density",
        periodic: bool = False,
    ) -> None:
        if side not in ("real", "imag"):
            raise ValueError(f'side must be "real" or "imag", not {side!r}.')
        if scaling not in (None, "density", "spectrum"):
            raise ValueError(f'scaling must be None, "density" or "spectrum", not {scaling!r}.')
        self.side = side
        self.window = window
        self.scaling = scaling
        self.periodic = periodic

    def _window(self, length: int) -> Any:
        if not isinstance(self.window, str):
            values = np.asarray(self.window, float)
            if values.shape != (length,):
                raise ValueError(f"The window must have {length} values, not shape {values.shape}.")
            return values
        if self.window not in _WINDOWS:
            return importlib.import_module("scipy.signal").get_window(
                self.window, length, self.periodic
            )
        angles = (
            np.linspace(0, 2 * math.pi, length, endpoint=not self.periodic)
            if length > 1
            else np.array([math.pi])
        )
        return sum(weight * np.cos(i * angles) for i, weight in enumerate(_WINDOWS[self.window]))

    def __call__(self, shape: Any, dtype: Any = None) -> tf.Tensor:
        length, channels, bins = shape
        angles = np.outer(np.arange(length), np.arange(bins)) * (-math.pi / max(bins - 1, 1))
        filters = np.cos(angles) if self.side == "real" else np.sin(angles)
        if self.window is not None:
            window = self._window(length)
            if self.scaling is not None:
                window = window / np.linalg.norm(window, 2 if self.scaling == "density" else 1)
            filters *= window[:, None]
        return tf.constant(filters[:, None].repeat(channels, 1), dtype_or_default(dtype))

    def get_config(self) -> dict[str, Any]:
        window = np.asarray(self.window).tolist()
        return {
            "side": self.side,
            "window": window,
            "periodic": self.periodic,
            "scaling": self.scaling,
        }
