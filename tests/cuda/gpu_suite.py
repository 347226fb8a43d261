"""What holds for the CUDA backend beyond the suites for any device: on the stand-in, or a GPU."""

import re

import numpy as np
import pytest

import tfcore as tf
from benchmarks import gpu_models
from tests.arrays import assert_same
from tfcore import _core
from tfcore._apply import apply_op

GPU = "/device:GPU:0"
pytestmark = pytest.mark.skipif(
    not tf.config.list_physical_devices("GPU"), reason="there is no GPU"
)


def values(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(np.float32)


def on_both(compute, tolerance=1e-5):
    """Requires that the results are made on the GPU, and are the CPU's."""
    with tf.device("CPU"):
        expected = tf.nest.flatten(compute())
    for ours, theirs in zip(tf.nest.flatten(compute()), expected, strict=True):
        assert ours.device.endswith(GPU)
        assert_same(ours, theirs, tolerance, tolerance)


def with_gradients(function, *arrays):
    inputs = [tf.constant(array) for array in arrays]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        y = function(*inputs)
    return y, tape.gradient(y, inputs, tf.constant(values(*y.shape)))


# Bookkeeping on shapes and handles, which belongs on the host.
HOST_OPS = """
Add AddV2 BroadcastGradientArgs Cast ConcatV2 Const DynamicStitch ExpandDims Fill FloorDiv FloorMod
GatherV2 Identity InvertPermutation Maximum Pack Prod Range Rank Reshape Shape ShapeN Size
StridedSlice Sub VarHandleOp
"""


@pytest.mark.parametrize("is_traced", [False, True], ids=["eager", "traced"])
@pytest.mark.parametrize(
    "model",
    [gpu_models.mlp(6, 40), gpu_models.cnn(2, 8, 3), gpu_models.transformer(2, 5, 8, 11)],
    ids=["mlp", "cnn", "transformer"],
)
def test_training_stays_on_the_gpu(model, is_traced, capfd):
    def train():
        weights = [tf.Variable(array) for array in model.weights]
        optimizer = tf.optimizers.Adam(0.01, epsilon=1e-3)

        def step(x, labels):
            with tf.GradientTape() as tape:
                logits = model.in_tfcore(tf, weights, x)
                loss = tf.reduce_mean(
                    tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
                )
            optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
            return loss

        step = tf.function(step) if is_traced else step
        losses = [step(tf.constant(model.inputs), tf.constant(model.labels)) for _ in range(3)]
        assert losses[-1] < losses[0]
        return losses, [weight.read_value() for weight in weights]

    on_both(train, 1e-4)
    tf.debugging.set_log_device_placement(True)
    try:
        train()
    finally:
        tf.debugging.set_log_device_placement(False)
    placed = re.findall(r"(?:op (\w+) in|\((\w+)\):) .*device:(\w+)", capfd.readouterr().err)
    assert len(placed) > 30
    assert {a or b for a, b, device in placed if device == "CPU"} <= set(HOST_OPS.split())


@pytest.mark.parametrize("axes", [None, 0, 1, 2, (0, 2), (1, 2)])
def test_reductions_of_several_passes(axes):
    x = values(35, 2, 1100)
    for ours, theirs in [(tf.reduce_sum, np.sum), (tf.reduce_min, np.min)]:
        np.testing.assert_allclose(ours(x, axes), theirs(np.float64(x), axes), 1e-5, 1e-4)


def test_the_first_extreme_of_a_long_row_wins():
    x = np.floor(values(3, 1100))
    x[0, 0] = np.nan
    on_both(lambda: [tf.argmax(x, 1), tf.argmin(x, 1), tf.argmax(x.T, 0)])


def test_wide_softmax():
    logits, labels = 30 * values(3, 1100), [0, 1099, 500]
    loss = tf.nn.sparse_softmax_cross_entropy_with_logits
    on_both(lambda: with_gradients(tf.nn.softmax, logits))
    on_both(lambda: with_gradients(lambda x: loss(labels, x), logits))


@pytest.mark.parametrize("seed", range(24))
def test_convolutions_in_every_form(seed):
    rng = np.random.default_rng(seed)
    is_depthwise, is_first = seed % 2, seed // 2 % 2
    groups, strides, rates, taps = rng.integers(1, 3), *rng.integers(1, 4, (3, 2)).tolist()
    amounts = rng.integers(0, 5, (2, 2)).tolist()

    def arrange(batch, channels, height, width):
        return [batch, channels, height, width] if is_first else [batch, height, width, channels]

    attrs = {"strides": arrange(1, 1, *strides), "dilations": arrange(1, 1, *rates)}
    attrs |= {
        "data_format": "".join(arrange(*"NCHW")),
        "padding": ["SAME", "VALID", "EXPLICIT"][seed % 3],
    }
    if attrs["padding"] == "EXPLICIT":
        attrs["explicit_paddings"] = np.ravel(arrange([0, 0], [0, 0], *amounts)).tolist()
    op = tf.raw_ops.DepthwiseConv2dNative if is_depthwise else tf.raw_ops.Conv2D
    x, w = values(*arrange(2, 2 if is_depthwise else 2 * groups, 7, 8)), values(*taps, 2, 4)
    on_both(lambda: with_gradients(lambda x, w: op(input=x, filter=w, **attrs), x, w), 1e-4)


@pytest.mark.parametrize("pool", [tf.nn.max_pool2d, tf.nn.avg_pool2d])
def test_pooling_with_channels_first(pool):
    x = np.round(values(2, 3, 7, 6))  # with ties
    on_both(lambda: with_gradients(lambda x: pool(x, [3, 2], [2, 1], "SAME", "NCHW"), x))


def test_embeddings_with_repeated_indices():
    def look_up_and_update():
        table, indices = tf.Variable(values(5, 3)), [[4, 0], [4, 2]]
        table.scatter_add(tf.IndexedSlices(values(2, 2, 3), indices))
        table.scatter_sub(tf.IndexedSlices(values(2, 3), [1, 1]))
        table.scatter_update(tf.IndexedSlices(values(1, 3), [3]))
        picked = tf.gather(table, [[2], [0], [1], [1], [2]], batch_dims=1)
        return table.read_value(), tf.gather(table, indices), picked

    on_both(look_up_and_update)


def test_an_index_out_of_range_touches_no_other_memory():
    table, bad = tf.Variable([1.0, 2.0]), tf.constant([-1, 2, 2**40, 1], tf.int64)
    assert tf.gather(table, bad).numpy().tolist() == [0, 0, 0, 2]
    assert tf.math.unsorted_segment_sum(tf.ones(4), bad, 2).numpy().tolist() == [0, 1]
    assert table.scatter_add(tf.IndexedSlices(tf.ones(4), bad)).numpy().tolist() == [1, 3]
    loss = tf.nn.sparse_softmax_cross_entropy_with_logits(bad, tf.zeros([4, 2]))
    np.testing.assert_allclose(loss, [np.nan, np.nan, np.nan, np.log(2)], 1e-6)


@pytest.mark.parametrize("name", ["Lion", "RMSprop", "Adagrad"])
def test_optimizers_with_ops_of_our_own(name):
    def step():
        variable, optimizer = tf.Variable(values(7)), getattr(tf.optimizers, name)(0.1)
        for seed in (1, 2):
            optimizer.apply_gradients([(tf.constant(values(7, seed=seed)), variable)])
        return variable.read_value()

    on_both(step)


def test_a_seed_gives_the_cpus_numbers():
    def draw():
        tf.random.set_seed(7)
        samples = [tf.random.uniform, tf.random.normal, tf.random.truncated_normal]
        return [sample([9]) for sample in samples * 2], tf.nn.dropout(tf.ones(50), 0.3)

    on_both(draw)
    assert not np.array_equal(*(tf.raw_ops.RandomUniform(shape=[9], dtype="float32") for _ in "ab"))


def test_running_out_of_memory_is_an_error_that_passes():
    with pytest.raises(tf.errors.ResourceExhaustedError, match="GPU:0 cannot allocate"):
        tf.fill([2**20, 2**20], 1.0)
    assert tf.reduce_sum(tf.fill([3], 1.0)) == 3


def test_nccl_in_a_group_of_one():
    if not any(device == "GPU" for device, _ in _core.op_kernels("_CollectiveJoin")):
        pytest.skip("this is a nonccl build")
    keys = {"group_size": 1, "group_key": 99}
    apply_op("_CollectiveJoin", apply_op("_CollectiveNewId"), 0, *keys.values())
    x, attrs = values(5), {"merge_op": "Add", "final_op": "Id"}
    total = tf.raw_ops.CollectiveReduceV2(
        input=x, instance_key=1, ordering_token=[], **keys, **attrs
    )
    assert total.device.endswith(GPU)
    np.testing.assert_array_equal(total, x)
