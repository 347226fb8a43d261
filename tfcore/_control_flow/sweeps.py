"""Loops over the first axis of tensors: `map_fn`, `scan`, the folds and `vectorized_map`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tfcore as tf
from tfcore import _context, _dtypes, _nest
from tfcore._apply import apply_single
from tfcore._control_flow.blocks import user_code
from tfcore._control_flow.loops import while_loop
from tfcore._control_flow.tensor_array import TensorArray
from tfcore._convert import to_tensor
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore._tracing.graph import FuncGraph


class Rows:
    """A nest of tensors of one length, read a row at a time."""

    def __init__(self, elems: Any) -> None:
        self._structure = elems
        self.tensors = [to_tensor(leaf) for leaf in _nest.flatten(elems)]
        if not self.tensors:
            raise ValueError("elems must have at least one tensor.")
        if any(tensor.shape.rank == 0 for tensor in self.tensors):
            raise ValueError("elems must have at least one dimension, and not be scalars.")
        lengths = {tensor.shape[0] for tensor in self.tensors} - {None}
        if len(lengths) > 1:
            raise ValueError(f"The tensors of elems must have one length, not {sorted(lengths)}.")
        self.length: Any = lengths.pop() if lengths else tf.shape(self.tensors[0])[0]
        self._arrays = [
            TensorArray(tensor.dtype, self.length, clear_after_read=False).unstack(tensor)
            for tensor in self.tensors
        ]

    def __getitem__(self, index: Any) -> Any:
        return _nest.pack_sequence_as(self._structure, [a.read(index) for a in self._arrays])


def _finish(structure: Any, tensors: list[Tensor], back_prop: bool) -> Any:
    if not back_prop:
        tensors = [apply_single("StopGradient", tensor) for tensor in tensors]
    return _nest.pack_sequence_as(structure, tensors)


def _write(arrays: list[TensorArray], index: Any, like: Any, values: Any, hint: str) -> list[Any]:
    _nest.assert_same_structure(like, values, check_types=False)
    leaves = _nest.flatten(values)
    for array, leaf in zip(arrays, leaves, strict=True):
        if isinstance(leaf, Tensor) and leaf.dtype is not array.dtype:
            raise DTypeMismatchError(
                None, None, f"fn returned {leaf.dtype.name}, not {array.dtype.name}. {hint}"
            )
    return [array.write(index, leaf) for array, leaf in zip(arrays, leaves, strict=True)]


class DTypeMismatchError(tf.errors.InvalidArgumentError, ValueError):
    """TensorFlow raises the one in eager mode, and the other in a graph."""


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """Stacks the results of `fn` for each row of `elems`, a tensor or a nest of them.

    If they differ from the rows in dtype or structure, describe them in `fn_output_signature`, a
    nest of dtypes or specs.
    """
    fn, rows = user_code(fn, "fn"), Rows(elems)
    signature = dtype if fn_output_signature is None else fn_output_signature
    if signature is None:
        signature = _nest.pack_sequence_as(elems, [tensor.dtype for tensor in rows.tensors])
    specs = [
        s if isinstance(s, TensorSpec) else TensorSpec(None, s) for s in _nest.flatten(signature)
    ]
    arrays = [
        TensorArray(spec.dtype, rows.length, infer_shape=infer_shape, element_shape=spec.shape)
        for spec in specs
    ]

    def step(index: Any, arrays: list[TensorArray]) -> tuple[Any, ...]:
        hint = "Describe its results in fn_output_signature."
        return index + 1, _write(arrays, index, signature, fn(rows[index]), hint)

    _, arrays = while_loop(lambda i, _: i < rows.length, step, (0, arrays), name=name or "map")
    return _finish(signature, [array.stack() for array in arrays], back_prop)


def _sweep(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any,
    reverse: bool,
    keeps_all: bool,
    name: str,
) -> tuple[Any, list[Tensor]]:
    """The accumulator's structure, and its last tensors or else all of them stacked."""
    fn, rows = user_code(fn, "fn"), Rows(elems)

    def position(index: Any) -> Any:
        return rows.length - 1 - index if reverse else index

    first = rows[position(0)] if initializer is None else initializer
    first = _nest.map_structure(to_tensor, first)
    arrays = [TensorArray(t.dtype, rows.length) for t in _nest.flatten(first)] if keeps_all else []
    hint = "Its results must match its first argument."
    if arrays and initializer is None:
        arrays = _write(arrays, position(0), first, first, hint)

    def step(index: Any, total: Any, arrays: list[TensorArray]) -> tuple[Any, ...]:
        total = fn(total, rows[position(index)])
        return index + 1, total, arrays and _write(arrays, position(index), first, total, hint)

    start = (1 if initializer is None else 0, first, arrays)
    _, total, arrays = while_loop(lambda i, *_: i < rows.length, step, start, name=name)
    return first, [array.stack() for array in arrays] if keeps_all else _nest.flatten(total)


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Stacks each value of `total = fn(total, row)`. The first row is the default initializer."""
    return _finish(*_sweep(fn, elems, initializer, reverse, True, name or "scan"), back_prop)


def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """The last value of `total = fn(total, row)`. The first row is the default initializer."""
    return _finish(*_sweep(fn, elems, initializer, False, False, name or "foldl"), back_prop)


def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """`foldl` from the last row to the first."""
    return _finish(*_sweep(fn, elems, initializer, True, False, name or "foldr"), back_prop)


def vectorized_map(
    fn: Callable[[Any], Any], elems: Any, fallback_to_while_loop: bool = True, warn: bool = True
) -> Any:
    """`map_fn` that needs no output signature, and repeats a tensor that has one row.

    It runs as a loop.
    """
    fn = user_code(fn, "fn")
    tensors = [to_tensor(leaf) for leaf in _nest.flatten(elems)]
    longest = next((t for t in tensors if t.shape[0] != 1), tensors[0])
    for position, tensor in enumerate(tensors):
        if tensor.shape[0] == 1 and tensor is not longest:
            zeros = tf.zeros(tf.shape(longest)[:1], _dtypes.int32)
            tensors[position] = apply_single("GatherV2", tensor, zeros, 0)
    elems = _nest.pack_sequence_as(elems, tensors)
    if _context.executing_eagerly() and (rows := Rows(elems)).length:
        results = [fn(rows[index]) for index in range(rows.length)]
        return _nest.map_structure(lambda *column: apply_single("Pack", list(column)), *results)
    probe = FuncGraph("probe")
    with probe.as_default():
        row = [probe.add_parameter(tensor.dtype, tensor.shape[1:]) for tensor in tensors]
        result = _nest.map_structure(to_tensor, fn(_nest.pack_sequence_as(elems, row)))
    signature = _nest.map_structure(lambda t: TensorSpec(t.shape, t.dtype), result)
    return map_fn(fn, elems, fn_output_signature=signature)
