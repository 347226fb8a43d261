"""The gradient of a `py_function` node: a second such node, which asks an eager tape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcore import _callbacks
from tfcore._apply import apply_op
from tfcore._autodiff.tape import GradientTape
from tfcore._autodiff.values import INEXACT, dense, dtype_number
from tfcore._operation import Operation


class _Taped:
    """Stands in for a callback, and remembers its latest run.

    The gradient of any other run, as in a loop, calls the function again.
    """

    def __init__(self, callback: _callbacks.Callback) -> None:
        self._callback = callback
        self._latest: tuple[list[Any], list[Any], GradientTape] | None = None

    def _run(self, inputs: Sequence[Any]) -> tuple[list[Any], list[Any], GradientTape]:
        with GradientTape(persistent=True) as tape:
            tape.watch([x for x in inputs if dtype_number(x) in INEXACT])
            return list(inputs), self._callback(list(inputs)), tape

    def __call__(self, inputs: list[Any]) -> list[Any]:
        self._latest = run = self._run(inputs)
        return run[1]

    def gradient(
        self, inputs: Sequence[Any], seeds: dict[int, Any], asked: Sequence[int], afresh: bool
    ) -> list[Any]:
        run = self._latest
        if afresh or run is None or not all(map(_equal, inputs, run[0])):
            run = self._run(inputs)
        arguments, outputs, tape = run
        targets, sources = [outputs[i] for i in seeds], [arguments[i] for i in asked]
        return [dense(g) for g in tape.gradient(targets, sources, list(seeds.values()), "zero")]


def _equal(a: Any, b: Any) -> bool:
    return bool(a.dtype.is_numpy_compatible) and np.array_equal(a, b)


def py_function_gradient(
    operation: Operation, gradients: list[Any], wanted: list[bool]
) -> list[Any]:
    token, inputs = operation.get_attr("token").decode(), operation.inputs
    callback = _callbacks._callbacks.get(token)
    if callback is None:
        raise LookupError(f"The Python function of '{operation.name}' is not in this process.")
    if not isinstance(callback, _Taped):
        _callbacks._callbacks[token] = callback = _Taped(callback)
        # The table is weak, and the stand-in must last as long as the original does.
        callback._callback.stand_in = callback  # type: ignore[attr-defined]
    seeded = [i for i, gradient in enumerate(gradients) if gradient is not None]
    asked = [i for i, x in enumerate(inputs) if wanted[i] and dtype_number(x) in INEXACT]

    def backward(tensors: list[Any]) -> list[Any]:
        seeds = dict(zip(seeded, tensors[len(inputs) :], strict=True))
        # If this node is differentiated in turn, that tape must see the function run.
        is_taped = hasattr(backward, "stand_in")
        return callback.gradient(tensors[: len(inputs)], seeds, asked, is_taped)

    found = apply_op(
        "EagerPyFunc",
        [*inputs, *(gradients[i] for i in seeded)],
        token=_callbacks.register(backward),
        Tout=[inputs[i].dtype for i in asked],
    )
    by_input = dict(zip(asked, found, strict=True))
    for i, gradient in by_input.items():
        gradient.set_shape(inputs[i].shape)
    return [by_input.get(i) for i in range(len(inputs))]
