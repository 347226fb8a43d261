"""The functions whose parameters were named or ordered differently in TensorFlow 1."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import tfcore as v2
from tfcore._apply import apply_single
from tfcore._tensor import Tensor

__all__ = [
    "argmax",
    "argmin",
    "assign",
    "assign_add",
    "assign_sub",
    "cond",
    "convert_to_tensor",
    "expand_dims",
    "gather",
    "gradients",
    "name_scope",
    "ones_like",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "shape",
    "size",
    "squeeze",
    "transpose",
    "where",
    "while_loop",
    "zeros_like",
]


def _either(value: Any, old_value: Any, old_name: str) -> Any:
    if value is not None and old_value is not None:
        raise ValueError(f"Pass either {old_name} or the argument that replaced it, not both.")
    return old_value if value is None else value


def _old_reduction(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def reduce(
        input_tensor: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        axis = _either(axis, reduction_indices, "reduction_indices")
        return function(input_tensor, axis, _either(keepdims, keep_dims, "keep_dims"), name)

    reduce.__doc__ = function.__doc__
    return reduce


def _old_arg_extreme(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def find(
        input: Any,
        axis: Any = None,
        name: str | None = None,
        dimension: Any = None,
        output_type: Any = v2.int64,
    ) -> Tensor:
        return function(input, _either(axis, dimension, "dimension"), output_type, name)

    find.__doc__ = function.__doc__
    return find


reduce_all = _old_reduction(v2.reduce_all)
reduce_any = _old_reduction(v2.reduce_any)
reduce_max = _old_reduction(v2.reduce_max)
reduce_mean = _old_reduction(v2.reduce_mean)
reduce_min = _old_reduction(v2.reduce_min)
reduce_prod = _old_reduction(v2.reduce_prod)
reduce_sum = _old_reduction(v2.reduce_sum)
argmax = _old_arg_extreme(v2.argmax)
argmin = _old_arg_extreme(v2.argmin)


def convert_to_tensor(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> Tensor:
    hint = _either(dtype_hint, preferred_dtype, "preferred_dtype")
    return v2.convert_to_tensor(value, dtype, hint, name)


def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    return v2.expand_dims(input, _either(axis, dim, "dim"), name)


def squeeze(
    input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> Tensor:
    return v2.squeeze(input, _either(axis, squeeze_dims, "squeeze_dims"), name)


def transpose(a: Any, perm: Any = None, name: str = "transpose", conjugate: bool = False) -> Tensor:
    return v2.transpose(a, perm, conjugate, name)


def shape(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    return v2.shape(input, out_type, name)


def size(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    return v2.size(input, out_type, name)


def zeros_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    return v2.zeros_like(tensor, dtype, name)


def ones_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    return v2.ones_like(tensor, dtype, name)


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    return v2.gather(params, indices, validate_indices, axis, batch_dims, name)


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = "none",
) -> list[Any]:
    return v2.gradients(ys, xs, grad_ys, name, False, None, stop_gradients, unconnected_gradients)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Unlike TensorFlow 2's, it does not broadcast: a vector of conditions picks whole rows."""
    if x is None or y is None:
        return v2.where(condition, x, y, name)
    return apply_single("Select", condition, x, y, name=name)


def name_scope(
    name: str | None, default_name: str | None = None, values: Any = None
) -> AbstractContextManager[str]:
    return v2.name_scope((default_name if name is None else name) or "")


def assign(
    ref: Any, value: Any, validate_shape: Any = None, use_locking: Any = None, name: Any = None
) -> Any:
    return ref.assign(value, name=name)


def assign_add(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return ref.assign_add(value, name=name)


def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return ref.assign_sub(value, name=name)


def _unpacked(result: Any) -> Any:
    return result[0] if isinstance(result, list | tuple) and len(result) == 1 else result


def cond(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """Unless `strict` is set, a result that is a list of one item is unpacked."""
    result = v2.cond(pred, _either(true_fn, fn1, "fn1"), _either(false_fn, fn2, "fn2"), name)
    return result if strict else _unpacked(result)


def while_loop(
    cond: Any,
    body: Any,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    """Unless `return_same_structure` is set, a single loop variable is returned by itself."""
    options = shape_invariants, parallel_iterations, back_prop, swap_memory, maximum_iterations
    result = v2.while_loop(cond, body, loop_vars, *options, name)
    return result if return_same_structure else _unpacked(result)
