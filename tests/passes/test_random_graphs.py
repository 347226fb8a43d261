"""Seeded random graphs give the same answers optimised and not, NaN and infinity included.

TFCORE_RANDOM_GRAPHS sets how many there are.
"""

import os

import numpy as np
import pytest

import tfcore as tf
from tests.arrays import assert_same
from tests.passes.programs import normal, run_graph

ops = tf.raw_ops
GRAPHS = int(os.environ.get("TFCORE_RANDOM_GRAPHS", "120"))
# Sizes on either side of a vector, a tile, and the longest row that is reduced in one piece.
SHAPES = [
    (),
    (5,),
    (0, 3),
    (3, 24),
    (2, 3, 4),
    (4, 4, 4),
    (700, 3),
    (3, 1500),
    (2, 5, 1, 6),
    (2, 3, 2, 3, 2, 2),
    (2, 20, 20, 24),
    (70, 300),
    (2, 17000),
]
SPECIAL = np.float32([np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 3e38, 1e-40])
UNARY = [
    *(tf.abs, tf.negative, tf.square, tf.sqrt, tf.exp, tf.tanh, tf.sigmoid, tf.sin, tf.sign),
    *(tf.floor, tf.math.log, tf.math.rsqrt, tf.math.erf, tf.math.reciprocal, tf.math.log1p),
    *(tf.nn.relu, tf.nn.relu6, tf.nn.elu, tf.nn.leaky_relu, tf.nn.softplus, tf.nn.silu),
    *(tf.zeros_like, tf.ones_like, tf.atan, tf.nn.softmax, tf.nn.log_softmax, tf.transpose),
    lambda x: tf.negative(-x),
    lambda x: tf.abs(tf.abs(x)),
    lambda x: tf.nn.relu(tf.nn.relu(x)),
    lambda x: tf.reshape(x, [-1]),
    lambda x: x / tf.cast(tf.size(x), tf.float32),
    lambda x: tf.clip_by_value(x, -0.5, 2.0),
]
BINARY = [
    *(tf.add, tf.subtract, tf.multiply, tf.divide, tf.maximum, tf.minimum, tf.add, tf.multiply),
    *(tf.math.squared_difference, tf.math.divide_no_nan, tf.math.multiply_no_nan, tf.math.xdivy),
    lambda x, y: x + -y,
    lambda x, y: x - -y,
    lambda x, y: tf.square(x - y),
    lambda x, y: tf.add_n([x, y, x]),
    lambda x, y: tf.where(x > y, x, 2 * y),
    lambda x, y: tf.where(tf.logical_or(x < 0, ~tf.equal(x, y)), y, 0.5),
    lambda x, y: ops.Select(condition=x > 0, x=y, y=-y),
    lambda x, y: tf.cast(x >= y, tf.float32),
    lambda x, y: tf.broadcast_to(x, tf.shape(y)),
    lambda x, y: tf.reshape(x, tf.shape(y)),
    lambda x, y: tf.fill(tf.shape(x), y),
    lambda x, y: ops.BiasAdd(value=x, bias=y),
    lambda x, y: ops.TanhGrad(y=x, dy=y),
    lambda x, y: ops.RsqrtGrad(y=x, dy=y),
    lambda x, y: ops.ReluGrad(gradients=x, features=y),
]
REDUCTIONS = [tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min]


def pick(rng, items):
    return items[rng.integers(len(items))]


def draw_array(rng, shape, has_special_values):
    array = normal(rng, *shape)
    if has_special_values and array.size:
        count = rng.integers(1, 4)
        array.reshape(-1)[rng.integers(array.size, size=count)] = rng.choice(SPECIAL, count)
    return array


def broadcastable(rng, shape):
    return tuple(size if rng.random() < 0.6 else 1 for size in shape)[rng.integers(3) :]


def draw_movement(rng, shape):
    axis = int(rng.integers(len(shape)))
    size, order = shape[axis], rng.permutation(len(shape))
    parts = int(pick(rng, [n for n in (1, 2, 3, 4) if size % n == 0]))
    part, cut = int(rng.integers(parts)), int(rng.integers(size + 1))
    item = pick(rng, [slice(cut, None), slice(None, None, -1), slice(0, None, 2), cut - 1, None])
    begin = [cut // 2 * (i == axis) for i in range(len(shape))]
    regrouped = [*shape[:axis], parts, size // parts, *shape[axis + 1 :]]
    return pick(
        rng,
        [
            lambda x: tf.split(x, parts, axis)[part],
            lambda x: tf.split(x, [cut, -1], axis)[part % 2],
            lambda x: x[(slice(None),) * axis + (item,)],
            lambda x: tf.slice(x, begin, [-1] * len(shape)),
            lambda x: tf.reshape(x, regrouped),
            lambda x: tf.reshape(tf.reshape(x, [-1]), [tf.shape(x)[0], -1]),
            lambda x: tf.tile(x, [2 if i == axis else 1 for i in range(len(shape))]),
            lambda x: tf.transpose(x, order),
            lambda x: tf.transpose(tf.nn.relu(tf.transpose(x, order)), np.argsort(order)),
            lambda x: ops.BiasAddGrad(out_backprop=x),
        ],
    )


def draw_reduction(rng, rank):
    cut = int(rng.integers(rank + 1))
    chosen = [axis for axis in range(rank) if rng.random() < 0.5]
    axes = pick(rng, [[-1], [-1], list(range(cut, rank)), list(range(cut)), chosen, None])
    reduce, keeps = pick(rng, REDUCTIONS), bool(rng.random() < 0.7)
    return lambda x: reduce(x, axes, keepdims=keeps)


def draw_step(rng, values, has_special_values):
    """Return a function, and the positions of the values that it takes."""
    first, second = (max(0, len(values) - int(rng.geometric(p))) for p in (0.5, 0.25))
    shape, kind = tuple(values[first].shape), rng.random()
    if kind < 0.22:
        return pick(rng, UNARY), [first]
    if kind < 0.37:
        return draw_reduction(rng, len(shape)), [first]
    if kind < 0.49 and shape:
        return draw_movement(rng, shape), [first]
    combine = pick(rng, BINARY)
    if kind < 0.8:
        return combine, [first, second][:: pick(rng, [1, -1])]
    constant = draw_array(rng, broadcastable(rng, shape), has_special_values)
    if rng.random() < 0.5:
        constant, combine = pick(rng, [0.0, -0.0, 1.0, -1.0, 2.0]), pick(rng, BINARY[:4])
    if rng.random() < 0.5:
        return lambda x: combine(tf.constant(constant), x), [first]
    return lambda x: combine(x, tf.constant(constant)), [first]


def draw_graph(seed):
    """Return a function that builds it, and its inputs. Eager ops weed out what makes no sense."""
    rng = np.random.default_rng(seed)
    shape, has_special_values = pick(rng, SHAPES), bool(seed % 2)
    shapes = [broadcastable(rng, shape), shape, shape]
    inputs = [draw_array(rng, own, has_special_values) for own in shapes]
    values, steps = [tf.constant(array) for array in inputs], []
    while len(steps) < 14:
        function, operands = draw_step(rng, values, has_special_values)
        try:
            value = function(*(values[i] for i in operands))
        except (tf.errors.InvalidArgumentError, ValueError):
            continue
        if np.prod(value.shape) <= 100_000:
            values.append(value)
            steps.append((function, operands))
    wanted = [-1, *rng.integers(len(inputs), len(values), size=rng.integers(4))]
    differentiates = seed % 3 == 0

    def build(*feeds):
        nodes = list(feeds)
        for function, operands in steps:
            nodes.append(function(*(nodes[i] for i in operands)))
        fetches = [nodes[i] for i in wanted]
        if differentiates:
            fetches += [dx for dx in tf.gradients(nodes[-1], list(feeds)) if dx is not None]
        return fetches

    return build, inputs


@pytest.mark.parametrize("first_seed", range(0, GRAPHS, 20))
def test_random_graphs_keep_their_answers(first_seed):
    fused = 0
    for seed in range(first_seed, first_seed + 20):
        build, inputs = draw_graph(seed)
        untouched = [array.copy() for array in inputs]
        (expected,), _ = run_graph(build, inputs, optimized=False)
        runs, program = run_graph(build, inputs, inputs)
        fused += "_Fused" in program
        for actual in runs:
            for ours, theirs in zip([*actual, *inputs], [*expected, *untouched], strict=True):
                # Only the order of a long sum may differ, and that is kept in float64.
                assert_same(ours, theirs, 1e-6, err_msg=f"seed {seed}")
    assert fused >= 10
