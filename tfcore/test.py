"""Checking gradients against finite differences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcore import _context, _missing
from tfcore._autodiff.tape import GradientTape
from tfcore._convert import constant, convert_to_tensor, to_tensor
from tfcore.config import _devices  # noqa: F401 (the namespace must load before its module)
from tfcore.config._devices import gpu_device_name, is_gpu_available

__all__ = ["compute_gradient", "gpu_device_name", "is_gpu_available"]

_Array = np.ndarray[Any, Any]


def compute_gradient(
    f: Callable[..., Any], x: Sequence[Any], delta: float | None = None
) -> tuple[tuple[_Array, ...], tuple[_Array, ...]]:
    """The Jacobians of `f(*x)` for each argument: by its gradient, and by central differences.

    Each has a row for each element of the result and a column for each of the argument. A complex
    element counts as two, its real part and then its imaginary part. `delta` is the step, by
    default 1/1024.
    """
    if not isinstance(x, list | tuple):
        raise ValueError(f"`x` must be a list or tuple of the arguments of `f`, not {type(x)}.")
    if not _context.executing_eagerly():
        raise RuntimeError("compute_gradient runs eagerly. Pass it a tf.function instead.")
    values = [np.array(convert_to_tensor(value)) for value in x]
    for value in values:
        if _reals(value).dtype.name not in ("float16", "bfloat16", "float32", "float64"):
            raise ValueError(f"Cannot compute a gradient for an argument of dtype {value.dtype}.")
    step = 1 / 1024 if delta is None else delta
    positions = range(len(values))
    return _theoretical(f, values), tuple(_numerical(f, values, i, step) for i in positions)


def _reals(array: _Array) -> _Array:
    """A flat view with each complex element as two real ones."""
    flat = array.reshape(-1)
    return flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat


def _theoretical(f: Callable[..., Any], values: list[_Array]) -> tuple[_Array, ...]:
    with GradientTape(persistent=True) as tape:
        arguments = [constant(value) for value in values]
        tape.watch(arguments)
        result = to_tensor(f(*arguments))
    seed = np.zeros_like(np.array(result))
    units = _reals(seed)
    jacobians = tuple(np.zeros((units.size, _reals(v).size), _reals(v).dtype) for v in values)
    # An empty result has no rows, but its gradient must still have the right shape.
    for row in range(max(units.size, 1)):
        units[:] = np.arange(units.size) == row
        gradients = tape.gradient(result, arguments, constant(seed), "zero")
        for jacobian, gradient, value in zip(jacobians, gradients, values, strict=True):
            found = np.array(to_tensor(gradient))
            if found.shape != value.shape:
                raise ValueError(f"A gradient has shape {found.shape}, not {value.shape}.")
            jacobian[row : row + 1] = _reals(found)
    return jacobians


def _numerical(f: Callable[..., Any], values: list[_Array], position: int, step: float) -> _Array:
    def evaluate() -> _Array:
        return _reals(np.array(to_tensor(f(*map(constant, values))))).astype(np.float64)

    elements = _reals(values[position])
    jacobian = np.zeros((evaluate().size, elements.size), elements.dtype)
    for column, original in enumerate(elements.copy()):
        elements[column] = float(original) + step
        above, high = float(elements[column]), evaluate()
        elements[column] = float(original) - step
        below, low = float(elements[column]), evaluate()
        elements[column] = original
        # Rounding changes the step, and may even swallow it.
        jacobian[:, column] = (high - low) / ((above - below) or 2 * step)
    return jacobian


__getattr__ = _missing.module_getattr(__name__, ())
