"""What a worker does with its module, which is `tensorflow` or `tfcore`."""

from typing import NamedTuple

import numpy as np

from tests.compat.declare import CASES
from tests.compat.draw import Draw, dtype_name

_MAX_ELEMENTS = 1 << 22


class Value(NamedTuple):
    """A result. `array` is None if it is a handle, or too large to compare."""

    dtype: str
    shape: tuple[int, ...]
    array: np.ndarray | None


def is_tensor(value):
    return isinstance(value, np.ndarray | np.generic)


def refusals(tf):
    """The exceptions by which a runtime turns arguments down."""
    return tf.errors.OpError, ValueError, TypeError, OverflowError


def attempt(tf, action):
    """For scenarios: the result of `action()`, or "refused"."""
    try:
        return action()
    except refusals(tf):
        return "refused"


def _to_module(tf, value, knowledge="value"):
    if isinstance(value, np.dtype):
        return tf.as_dtype(dtype_name(value))
    if isinstance(value, list | tuple):
        known = knowledge if isinstance(knowledge, list) else [knowledge] * len(value)
        return [_to_module(tf, *pair) for pair in zip(value, known, strict=True)]
    if not is_tensor(value):
        return value
    array = np.asarray(value)
    dtype = _to_module(tf, array.dtype)
    if knowledge != "value":
        return tf.compat.v1.placeholder(dtype, knowledge)
    if array.dtype.names:
        return tf.raw_ops.Bitcast(input=tf.constant(array.view(array.dtype[0])), type=dtype)
    return tf.constant(array, dtype)


def _leaves(result):
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result)]
    if isinstance(result, list | tuple):
        return [leaf for item in result for leaf in _leaves(item)]
    return [] if result is None or hasattr(result, "control_inputs") else [result]


def _value_of(leaf):
    if not hasattr(leaf, "numpy"):
        array = np.asarray(leaf, object if isinstance(leaf, bytes | str) else None)
        return Value(dtype_name(array.dtype), array.shape, array)
    name, shape = leaf.dtype.name, tuple(leaf.shape.as_list())
    volume = np.prod([max(dim, 1) for dim in shape], dtype=object)
    if name in ("resource", "variant") or volume > _MAX_ELEMENTS:
        return Value(name, shape, None)
    array = np.asarray(leaf.numpy(), object if name == "string" else None)
    return Value(name, shape, array.view(array.dtype[0]) if array.dtype.names else array)


def run_op(tf, op, arguments):
    given = {name: _to_module(tf, value) for name, value in arguments.items()}
    return [_value_of(leaf) for leaf in _leaves(getattr(tf.raw_ops, op)(**given))]


def infer_shapes(tf, op, arguments, knowledge):
    with tf.Graph().as_default():
        given = {
            name: _to_module(tf, value, knowledge.get(name, "value"))
            for name, value in arguments.items()
        }
        shapes = [leaf.shape for leaf in _leaves(getattr(tf.raw_ops, op)(**given))]
        return [None if shape.rank is None else tuple(shape.as_list()) for shape in shapes]


def run_scenario(tf, index, seed, round_, kernel_dtypes):
    """Also gives the number of rounds that the scenario needs to cover its dtypes."""
    g = Draw(CASES[index].name, seed, round_, kernel_dtypes)
    values = [_value_of(leaf) for leaf in _leaves(CASES[index].function(tf, g))]
    return values, g.period
