"""Every gradient rule against finite differences: in reverse and forward mode, to the second order,
eagerly and in a function."""

import numpy as np
import pytest

import tfcore as tf
from tests.autodiff.op_cases import CASES
from tfcore import _core

# Finite differences cannot check these; test_special_ops.py and test_functions.py do.
CHECKED_ELSEWHERE = {
    *("ReadVariableOp", "ResourceGather", "ResourceGatherNd", "PreventGradient"),
    *("Switch", "Merge", "RefSwitch", "RefMerge", "RefIdentity", "DestroyTemporaryVariable"),
    *("FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel"),
    *("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4"),
    *("RandomGamma", "StatelessRandomGammaV2", "StatelessRandomGammaV3"),
    # These need several ranks: see tests/distribute.
    *("CollectiveGatherV2", "CollectiveReduceScatterV2", "CollectiveReduceV2"),
}


def builtin_ops(kind):
    names = [op for op in _core.op_names() if _core.op_family(op) and not op.startswith("_")]
    return {op for op in names if _core.describe_gradient(op)[0] == kind}


def test_every_float_op_has_a_gradient_or_a_mark():
    assert builtin_ops("missing") == set()


def test_every_gradient_has_a_case():
    assert builtin_ops("rule") - CHECKED_ELSEWHERE == {op for c in CASES for op in c.ops.split()}


def as_reals(tensor):
    if tensor.dtype.is_complex:
        tensor = tf.stack([tf.math.real(tensor), tf.math.imag(tensor)], -1)
    return tf.cast(tf.reshape(tensor, [-1]), tf.float64)


def flattened(function):
    """The function with all of its float results in one real vector."""

    def flat(*arguments):
        results = tf.nest.flatten(function(*arguments))
        inexact = [y for y in results if y.dtype.is_floating or y.dtype.is_complex]
        return tf.concat([as_reals(y) for y in inexact], 0)

    return flat


def reverse(function, arguments, weights):
    with tf.GradientTape() as tape:
        tape.watch(arguments)
        result = function(*arguments)
    gradients = tape.gradient(result, arguments, weights, unconnected_gradients="zero")
    return tf.concat([as_reals(tf.convert_to_tensor(g)) for g in gradients], 0)


def forward(function, arguments, directions):
    with tf.autodiff.ForwardAccumulator(arguments, directions) as accumulator:
        result = function(*arguments)
    return accumulator.jvp(result, unconnected_gradients="zero")


def direction_like(array, rng):
    values = rng.uniform(-1, 1, (2, *array.shape))
    return np.asarray(
        values[0] + 1j * values[1] if array.dtype.kind == "c" else values[0], array.dtype
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.ops.split()[0])
def test_gradient(case):
    is_single = any(array.dtype == np.float32 for array in case.arguments)
    delta, tolerance = (1 / 256, 2e-3) if is_single else (1e-6, 1e-6)
    function, rng = flattened(case.function), np.random.default_rng(0)

    def check(actual, expected):
        assert np.all(np.isfinite(expected))
        scale = max(1, np.abs(expected).max())
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)

    theoretical, numerical = map(
        np.hstack, tf.test.compute_gradient(function, case.arguments, delta)
    )
    assert np.any(numerical) or case.ops == "Sign"
    check(theoretical, numerical)

    arguments = [tf.constant(array) for array in case.arguments]
    directions = [tf.constant(direction_like(array, rng)) for array in case.arguments]
    direction = np.concatenate([as_reals(d) for d in directions])
    weights = tf.constant(rng.uniform(-1, 1, len(numerical)))
    expected = weights.numpy() @ numerical, numerical @ direction
    # A tape that serves once keeps only what the rule says that it reads.
    check(reverse(function, arguments, weights), expected[0])
    check(forward(function, arguments, directions), expected[1])

    def both_modes(*xs):
        return reverse(function, list(xs), weights), forward(function, list(xs), directions)

    shapes = [[None] * x.ndim if case.any_size else x.shape for x in arguments]
    specs = [tf.TensorSpec(shape, x.dtype) for shape, x in zip(shapes, arguments, strict=True)]
    traced = tf.function(both_modes, input_signature=specs, autograph=False)
    for actual, wanted in zip(traced(*arguments), expected, strict=True):
        check(actual, wanted)

    if case.twice:

        def gradient(*xs):
            return reverse(function, list(xs), weights)

        def moved(sign):
            return gradient(
                *(x + d * (sign * delta) for x, d in zip(arguments, directions, strict=True))
            )

        curvature = (moved(1) - moved(-1)).numpy() / (2 * delta)
        check(reverse(gradient, arguments, tf.constant(direction)), curvature)
