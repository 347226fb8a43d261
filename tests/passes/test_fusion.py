"""Clusters: their answers, what they leave alone, and their switches."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfcore as tf
from tests.passes.programs import check_unchanged, normal, run_graph, traced_ops

ops = tf.raw_ops
v1 = tf.compat.v1


def gelu(x, tanh=tf.tanh):
    return 0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x**3)))


def layer_norm(x, gain, offset):
    mean = tf.reduce_mean(x, -1, keepdims=True)
    variance = tf.reduce_mean(tf.square(x - mean), -1, keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5) * gain + offset


def is_one_cluster(program):
    return program[0] == "_Fused" and program.count("_Fused") == 1


@pytest.mark.parametrize("size", [0, 1, 16, 1025, 300_001])
def test_gelu_written_out(size):
    x = normal(np.random.default_rng(0), size)
    ((actual,),), program = run_graph(lambda x: [gelu(x)], [x])
    assert is_one_cluster(program)
    np.testing.assert_allclose(actual, gelu(x.astype(np.float64), np.tanh), atol=1e-6)


@pytest.mark.parametrize("shape", [(3,), (900, 2), (2, 50, 24), (7, 768), (2, 20_000)])
def test_layer_norm_written_out(shape):
    rng = np.random.default_rng(0)
    x, gain, offset = normal(rng, *shape), normal(rng, shape[-1]), normal(rng, shape[-1])
    ((actual,),), program = run_graph(lambda *x: [layer_norm(*x)], [x, gain, offset])
    assert is_one_cluster(program)
    centred = x - x.mean(-1, keepdims=True, dtype=np.float64)
    expected = centred / np.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5) * gain + offset
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_a_backward_graph_of_unknown_shapes_is_one_cluster():
    def build(*inputs):
        for tensor in inputs:
            tensor.set_shape([None, None])
        return tf.gradients(tf.reduce_mean(gelu(layer_norm(*inputs))), list(inputs))

    rng = np.random.default_rng(0)
    shapes = [[(600, 40), (1, 40), (1, 40)], [(3, 5), (3, 1), (1, 1)], [(1, 5), (4, 5), (1, 1)]]
    batches = [[normal(rng, *shape) for shape in batch] for batch in shapes]
    assert is_one_cluster(check_unchanged(build, *batches, tolerance=1e-7))


@pytest.mark.parametrize("axis", [None, 0])
@pytest.mark.parametrize("name", ["sum", "mean", "max", "min"])
def test_a_long_reduction_is_a_tail(name, axis):
    x = normal(np.random.default_rng(0), 3001, 35)
    holed = np.where(np.arange(x.size).reshape(x.shape) == 70_000, np.nan, x)
    results, _ = run_graph(lambda x: [getattr(tf, f"reduce_{name}")(x * x, axis)], [x], [holed])
    for (actual,), given in zip(results, [x, holed], strict=True):
        expected = getattr(np, name)((given * given).astype(np.float64), axis)
        np.testing.assert_allclose(actual, expected, rtol=1e-7)


def test_more_shapes_than_a_cluster_keeps_on_many_threads():
    function = tf.function(
        lambda x: layer_norm(x, 2.0, 1.0), input_signature=[tf.TensorSpec([None, 5])]
    )

    def check(rows):
        x = tf.constant(normal(np.random.default_rng(rows), rows, 5))
        np.testing.assert_array_equal(function(x), layer_norm(x, 2.0, 1.0))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, [*range(50), *range(50), 5000]))


def test_an_error_names_the_member_that_failed():
    def build(x, y):
        return [tf.tanh(tf.add(tf.exp(x), y, name="culprit"))]

    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[node 'culprit', op AddV2\]$"):
        run_graph(build, [np.ones(2, "f"), np.ones(2, "f")], [np.ones(2, "f"), np.ones(3, "f")])


def test_no_cluster_spans_a_step_that_needs_it():
    def build(x):
        inner = tf.tanh(x + 1)
        return [tf.exp(tf.cumsum(inner) + inner)]

    program = check_unchanged(build, [np.arange(5, dtype="f")])
    assert program == ["_Fused", "AddV2", "Tanh", "Cumsum", "_Fused", "AddV2", "Exp"]


def test_a_failure_stops_the_effects_that_wait_for_it():
    with tf.Graph().as_default(), v1.Session() as session:
        count, x = tf.Variable(0), v1.placeholder(tf.float32)
        checked = tf.add(tf.exp(x), [1.0, 2.0])
        with tf.control_dependencies([checked]):
            counted = count.assign_add(1)
        with tf.control_dependencies([counted]):
            result = tf.tanh(checked)
        session.run(count.initializer)
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(result, {x: np.ones(3)})
        assert session.run(count) == 0


def test_the_arms_of_a_switch_are_fused_apart():
    def build(x, predicate):
        shared = tf.exp(x) + 1
        low, high = ops.Switch(data=shared, pred=predicate)
        return [ops.Merge(inputs=[tf.sin(low * shared), tf.cos(high + shared)])[0], shared * 2]

    x = np.arange(3, dtype="f")
    program = check_unchanged(build, [x, np.array(True)], [x, np.array(False)])
    assert program.count("_Fused") == 3


@pytest.mark.parametrize("counter", [tf.int32, tf.int64])
def test_a_loop_overwrites_only_what_is_its_own(counter):
    @tf.function
    def iterate(i, x):
        def body(i, x, previous):
            return i + 1, tf.tanh(x * 0.9 + 0.1), x

        return tf.while_loop(lambda i, *_: (i < 20) & (i != 15), body, [i, x, x])

    start, x = tf.constant(3, counter), tf.range(16.0)
    expected = [x.numpy().copy()]
    for _ in range(12):
        expected.append(np.tanh(expected[-1] * 0.9 + 0.1))
    i, last, previous = iterate(start, x)
    assert (i, start) == (15, 3)
    np.testing.assert_allclose([x, previous, last], np.take(expected, [0, -2, -1], 0), rtol=1e-5)


LOOP_BODIES = {
    "recurrence": lambda i, n, x, y: (i + 1, n, x * 0.9 + y, y),
    "coupled": lambda i, n, x, y: (i + 2, n - 1, tf.tanh(x + y), x * 0.5 - tf.tanh(x + y)),
    "normalised": lambda i, n, x, y: (i + 1, n, tf.nn.softmax(x + y), y),
    "swapped": lambda i, n, x, y: (i + 1, n, y * 0.5 + x, x),
    "twice": lambda i, n, x, y: (i + 1, n, *[x * 0.5 + y] * 2),
    "counted": lambda i, n, x, y: (i + 1, n, x * 0.5 + tf.cast(i, tf.float32), y),
    "counters": lambda i, n, x, y: (i * 2 + 1, n + i - i, x, y),
    "shrinking": lambda i, n, x, y: (i + 1, n, x[1:] * 2.0, y),
}


@pytest.mark.parametrize("name", LOOP_BODIES)
def test_light_loops_give_what_eager_ones_do(name):
    def iterate(*variables):
        shapes = [tf.TensorShape(None)] * 4
        return tf.while_loop(lambda i, n, *_: i < n, LOOP_BODIES[name], variables, shapes)

    traced = tf.function(iterate)
    x, y = map(tf.constant, normal(np.random.default_rng(0), 2, 16))
    for steps in (0, 2, 3, 20, 21):
        arguments = tf.constant(0), tf.constant(steps), x, y
        for actual, expected in zip(traced(*arguments), iterate(*arguments), strict=True):
            np.testing.assert_array_equal(actual, expected, strict=True)


def test_counters_wrap_and_need_not_be_scalars():
    step = tf.function(lambda i: tf.while_loop(lambda i: i > 0, lambda i: [i * 3 + 1], [i])[0])
    assert step(tf.constant(2**30)) == 3 * 2**30 + 1 - 2**32
    compare = tf.function(
        lambda i: (i + 1 < 3, i - 1), input_signature=[tf.TensorSpec(None, "int32")]
    )
    assert [x.numpy().tolist() for x in compare([1, 2])] == [[True, False], [0, 1]]


@pytest.fixture
def set_jit():
    yield tf.config.optimizer.set_jit
    tf.config._settings.update(jit=None)


@pytest.mark.parametrize(
    ("jit", "jit_compile", "is_fused"),
    [
        (None, None, True),
        (None, False, False),
        (True, False, False),
        (False, None, False),
        (False, True, True),
    ],
)
def test_jit_compile_overrules_set_jit(set_jit, jit, jit_compile, is_fused):
    inner = tf.function(lambda x: gelu(x), jit_compile=jit_compile)
    outer = tf.function(lambda x: inner(x))

    @tf.function
    def differentiate(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = inner(x)
        return tape.gradient(y, x)

    x = tf.range(3.0)
    outer(x)
    if jit is not None:
        set_jit(jit)
    for function in (inner, outer, differentiate):
        assert ("_Fused" in traced_ops(function, x)) == is_fused
    np.testing.assert_array_equal(outer(x), gelu(x))


def test_jit_compile_is_saved(tmp_path):
    module = tf.Module()
    module.f = tf.function(lambda x: gelu(x), [tf.TensorSpec([3])], jit_compile=False)
    tf.saved_model.save(module, str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    assert "_Fused" not in traced_ops(tf.function(lambda x: loaded.f(x)), tf.range(3.0))


@pytest.mark.parametrize(("level", "is_fused"), [(-1, False), (0, True), (2, True)])
def test_a_config_proto_switches_the_fuser(level, is_fused):
    config = v1.ConfigProto()
    config.graph_options.optimizer_options.global_jit_level = level
    _, program = run_graph(lambda x: [gelu(x)], [np.ones(3, "f")], config=config)
    assert ("_Fused" in program) == is_fused


def test_a_small_graph_is_not_optimised():
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.min_graph_nodes = 10
    for depth, expected in [(1, ["Mul", "Sin"]), (4, ["_Fused", *["Sin"] * 4])]:

        def build(x, depth=depth):
            for _ in range(depth):
                x = tf.sin(x * 1.0)
            return [x]

        assert run_graph(build, [np.ones(3, "f")], config=config)[1] == expected
