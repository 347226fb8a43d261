"""The optimiser must do its rewrites, and leave the answers as they were."""

import numpy as np
import pytest

import tfcore as tf
from tests.passes.programs import check_unchanged, compiled_ops, normal

ops = tf.raw_ops
v1 = tf.compat.v1
CHANNELS = 6


def run_both_ways(build, value):
    return check_unchanged(lambda x: build(x, np.random.default_rng(1)), [value], tolerance=2e-4)


def image():
    return normal(np.random.default_rng(0), 2, 7, 6, CHANNELS)


def convolve(x, rng, padding="SAME"):
    weights = normal(rng, 3, 3, CHANNELS, CHANNELS) / 7
    return ops.Conv2D(input=x, filter=weights, strides=[1] * 4, padding=padding)


def depthwise(x, rng, padding="SAME"):
    weights = normal(rng, 3, 3, CHANNELS, 1)
    return ops.DepthwiseConv2dNative(input=x, filter=weights, strides=[1] * 4, padding=padding)


def batch_norm(x, rng):
    scale, offset, mean = normal(rng, 3, CHANNELS)
    variance = rng.random(CHANNELS, dtype=np.float32) + 0.5
    return ops.FusedBatchNormV3(
        x=x, scale=scale, offset=offset, mean=mean, variance=variance, is_training=False
    )


def pad(x):
    return ops.Pad(input=x, paddings=[[0, 0], [1, 1], [2, 0], [0, 0]])


def test_a_residual_block_becomes_one_instruction():
    def build(x, rng):
        y = ops.BiasAdd(value=convolve(pad(x), rng, "VALID"), bias=normal(rng, CHANNELS))
        return [ops.Relu(features=batch_norm(y, rng)[0] + x)]

    assert run_both_ways(build, image()) == ["_Conv2DFused"]


def test_written_out_batch_norm_and_swish_are_fused():
    def build(x, rng):
        scale = ops.Rsqrt(x=rng.random((1, 1, 1, CHANNELS), dtype=np.float32) + 1)
        y = (depthwise(x, rng) - normal(rng, CHANNELS)) * scale + normal(rng, CHANNELS)
        return [y * ops.Sigmoid(x=1.0 * y)]

    assert run_both_ways(build, image()) == ["_DepthwiseConv2DFused"]


def test_an_intermediate_that_is_fetched_survives():
    def build(x, rng):
        y = convolve(x, rng)
        return [y, ops.Relu(features=y * 2.0)]

    assert run_both_ways(build, image()) == ["Conv2D", "_Fused", "Mul", "Relu"]


def test_batch_norm_whose_statistics_are_fetched_is_left():
    assert "FusedBatchNormV3" in run_both_ways(
        lambda x, rng: [batch_norm(convolve(x, rng), rng)[1]], image()
    )


def test_constants_fold_and_equal_nodes_merge():
    def build(x, rng):
        offset = ops.Exp(x=ops.Transpose(x=normal(rng, 3, 2), perm=[1, 0]))
        return [ops.Sin(x=x + offset) * ops.Sin(x=ops.Identity(input=x) + offset)]

    assert run_both_ways(build, np.float32(2)) == ["_Fused", "AddV2", "Sin", "Mul"]


def test_a_branch_on_a_constant_disappears():
    def build(x, rng):
        testing, training = ops.Switch(data=x, pred=v1.placeholder_with_default(False, []))
        return [ops.Merge(inputs=[ops.Sin(x=testing), ops.Cos(x=training)])[0]]

    assert run_both_ways(build, np.float32(2)) == ["Sin"]


def test_random_ops_are_neither_folded_nor_merged():
    with tf.Graph().as_default(), v1.Session() as session:
        draws = [ops.RandomUniform(shape=[4], dtype=tf.float32) for _ in range(2)]
        assert len(np.unique([session.run(draws) for _ in range(2)])) == 16


def draw_step(x, y, rng):
    shapes = [(), (CHANNELS,), (1, 1, 1, CHANNELS), (6, 1), (7, 6, CHANNELS)]
    constant = normal(rng, *shapes[rng.integers(len(shapes))])
    weights = normal(rng, CHANNELS, CHANNELS) / 2
    steps = [
        lambda: convolve(y, rng),
        lambda: convolve(pad(y), rng, "VALID"),
        lambda: depthwise(pad(y), rng, "VALID") * 0.3,
        lambda: ops.BatchMatMulV2(x=y, y=weights, adj_y=bool(rng.integers(2))),
        lambda: batch_norm(y, rng)[0],
        lambda: ops.BiasAdd(value=y, bias=normal(rng, CHANNELS)),
        lambda: y + constant,
        lambda: ops.Sub(x=constant, y=y),
        lambda: y - constant,
        lambda: ops.Mul(x=constant, y=y),
        lambda: y / (np.abs(constant) + np.float32(1)),
        lambda: y + x,
        lambda: y + y,
        lambda: y * ops.Sigmoid(x=y),
        lambda: ops.Relu6(features=y),
        lambda: ops.LeakyRelu(features=y, alpha=0.3),
        lambda: ops.Tanh(x=y),
        lambda: ops.Elu(features=y),
    ]
    return steps[rng.integers(4) if rng.random() < 0.25 else rng.integers(len(steps))]()


@pytest.mark.parametrize("seed", range(40))
def test_random_chains_keep_their_answers(seed):
    def build(x, _):
        rng = np.random.default_rng(seed)
        values = [x]
        for _ in range(10):
            values.append(draw_step(values[rng.integers(len(values))], values[-1], rng))
        return [values[-1], values[rng.integers(len(values))]]

    run_both_ways(build, image())


@pytest.mark.parametrize("transpose_b", [False, True])
def test_folded_weights_follow_assignments(transpose_b):
    rng = np.random.default_rng(0)
    batch, scale = normal(rng, 3, 20), normal(rng, 20)
    with tf.Graph().as_default(), v1.Session() as session:
        x, update = v1.placeholder(tf.float32), v1.placeholder(tf.float32)
        handle = ops.VarHandleOp(dtype=tf.float32, shape=[20, 20], shared_name="w")
        assign = ops.AssignVariableOp(resource=handle, value=update)
        read = ops.ReadVariableOp(resource=handle, dtype=tf.float32)
        y = ops.MatMul(a=x, b=read, transpose_b=transpose_b) * scale
        with pytest.raises(tf.errors.FailedPreconditionError):
            session.run(y, {x: batch})
        programs = []
        for weights in normal(rng, 5, 20, 20):
            session.run(assign, {update: weights})
            expected = batch @ (weights.T if transpose_b else weights) * scale
            np.testing.assert_allclose(session.run(y, {x: batch}), expected, atol=1e-4)
            programs.append(compiled_ops(session, [x], [y]))
    assert programs[0] == ["_MatMulFused"]
    assert "ReadVariableOp" in programs[-1], "a variable that keeps changing is no longer built in"
