"""The ops and the strategy's methods, against NumPy on all ranks' values."""

import numpy as np
import pytest

import tfcore as tf
from tfcore.distribute._collectives import _buckets

equal = np.testing.assert_array_equal
MERGES = {"Add": np.sum, "Mul": np.prod, "Min": np.min, "Max": np.max}


def values(size, *shape, seed=0):
    """Small integers, with zeros and ties. Row r is rank r's."""
    return np.random.default_rng(seed).integers(-2, 3, (size, *shape)).astype(np.float64)


def group(size):
    return {"group_size": size, "group_key": 1, "instance_key": 0}


def reduce(x, size, merge, final="Id", op=tf.raw_ops.CollectiveReduceV2):
    return op(input=x, **group(size), ordering_token=[], merge_op=merge, final_op=final)


def scatter(*arguments):
    return reduce(*arguments, op=tf.raw_ops.CollectiveReduceScatterV2)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64", "int32", "int64"])
def test_reductions(rank, size, dtype):
    everyone = values(size, 2 * size, 3)
    x = tf.cast(everyone[rank], dtype)
    for merge, function in MERGES.items():
        expected = function(everyone, 0)
        equal(tf.cast(reduce(x, size, merge), tf.float64), expected)
        equal(tf.cast(scatter(x, size, merge), tf.float64), expected[2 * rank : 2 * rank + 2])
    equal(tf.cast(reduce(x * size, size, "Add", "Div"), tf.float64), everyone.sum(0))
    equal(tf.cast(x, tf.float64), everyone[rank])


def test_any_rank_may_broadcast(rank, size, mode):
    sender, sent = size - 1, np.array([[True, False, True]])

    def exchange():
        if rank == sender:
            return tf.raw_ops.CollectiveBcastSendV2(input=sent, **group(size))
        return tf.raw_ops.CollectiveBcastRecvV2(**group(size), shape=[1, 3], T=tf.bool)

    equal(mode(exchange)(), sent)


def test_bad_arguments_are_refused(size):
    for arguments, message in [((size + 1, "Add"), "number of ranks"), ((0, "Add"), "positive")]:
        with pytest.raises(tf.errors.InvalidArgumentError, match=message):
            reduce(1.0, *arguments)
    with pytest.raises(tf.errors.InvalidArgumentError, match="3 rows cannot be shared"):
        scatter([1, 2, 3], 2, "Add")


@pytest.mark.parametrize("merge", MERGES)
@pytest.mark.parametrize("op", [reduce, scatter])
def test_gradients_are_those_of_the_sum_of_all_targets(rank, size, op, merge):
    if tf.config.list_logical_devices("GPU"):
        pytest.skip("raw ops on a GPU need the ranks to have one each")
    everyone, weights = values(size, size, 8), values(size, size, 8, seed=1)
    if op is scatter:
        weights = weights * np.eye(size)[..., None]
    if merge in ("Min", "Max") and size > 2:  # central differences halve a tie, whatever its size
        everyone += np.arange(size)[:, None, None] // 2 / 16

    def total(everyone):
        return (MERGES[merge](everyone, 0) / size * weights).sum()

    expected = np.zeros((size, 8))
    for index in np.ndindex(expected.shape):
        step = np.zeros_like(everyone)
        step[(rank, *index)] = 1e-4
        expected[index] = (total(everyone + step) - total(everyone - step)) / 2e-4
    x = tf.constant(everyone[rank])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = op(x, size, merge, "Div") * (weights[rank] if op is reduce else weights[rank, rank])
    np.testing.assert_allclose(tape.gradient(y, x), expected, atol=1e-8)


def test_all_reduce_of_a_nest(strategy, rank, size, mode):
    everyone = values(size, 40)
    dtypes = [tf.float32, tf.int8, tf.float32, tf.complex64, tf.float64, tf.float32, tf.uint32]
    cuts = [0, 3, 5, 5, 9, 12, 38, 40]
    options = tf.distribute.experimental.CommunicationOptions(bytes_per_pack=64)

    def step(x):
        parts = [tf.cast(x[a:b], t) for a, b, t in zip(cuts, cuts[1:], dtypes, strict=False)]
        replica = tf.distribute.get_replica_context()
        return replica.all_reduce("sum", {"parts": parts}, options), replica.all_reduce("MEAN", x)

    sums, mean = mode(lambda x: strategy.run(step, [x]))(tf.constant(abs(everyone[rank])))
    assert [part.dtype for part in sums["parts"]] == dtypes
    equal(np.concatenate(sums["parts"]), abs(everyone).sum(0))
    np.testing.assert_allclose(mean, abs(everyone).mean(0))


def test_small_tensors_share_buckets():
    sizes = [2, 3, 100, 4, 2, 1]
    tensors = [tf.zeros([n], tf.int32 if n == 1 else tf.float32) for n in sizes]
    assert _buckets(tensors, 40) == [[0, 1, 3], [2], [4], [5]]


def test_reduce_weighs_replicas_by_their_rows(strategy, rank, size, mode):
    parts = [values(1, r, 3, seed=r)[0] for r in range(1, size + 1)]
    parts[-1] = parts[-1][: 1 if size == 1 else 0]
    whole = np.concatenate(parts)

    def reductions(x):
        return [strategy.reduce(op, x, axis) for op in ("SUM", "MEAN") for axis in (0, (0, -1))]

    expected = [whole.sum(0), whole.sum(), whole.mean(0), whole.mean()]
    for actual, wanted in zip(mode(reductions)(tf.constant(parts[rank])), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, atol=1e-12)
    assert strategy.reduce(tf.distribute.ReduceOp.SUM, rank + 1, None) == size * (size + 1) // 2


@pytest.mark.parametrize("axis", [0, 2])
def test_gather_and_its_gradient(strategy, rank, size, mode, axis):
    counts = [3, 0, 1, 2][:size]
    shape = [2, 2, 2]
    shape[axis] = sum(counts)
    whole, weights = values(1, *shape)[0], values(size, *shape, seed=1)

    def own(array):
        return np.split(array, np.cumsum(counts), axis)[rank]

    def step(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            joined = tf.distribute.get_replica_context().all_gather(x, axis)
            y = joined * weights[rank]
        return joined, tf.convert_to_tensor(tape.gradient(y, x))

    joined, gradient = mode(lambda x: strategy.run(step, [x]))(tf.constant(own(whole)))
    equal(joined, whole)
    equal(gradient, own(weights.sum(0)))
    equal(strategy.gather(own(whole) > 0, axis), whole > 0)


def test_all_reduce_has_second_derivatives(strategy, rank, size, mode):
    def step(x):
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = tf.distribute.get_replica_context().all_reduce("SUM", x) ** 3
            first = inner.gradient(y, x)
        return first, outer.gradient(first, x)

    total = size * (size + 1) / 2
    first, second = mode(lambda x: strategy.run(step, [x]))(tf.constant(rank + 1.0))
    assert (first, second) == (3 * size * total**2, 6 * size**2 * total)


def test_contexts(strategy, rank, size):
    @tf.function
    def where():
        replica = tf.distribute.get_replica_context()
        if replica is None:
            return -1, tf.distribute.get_strategy().num_replicas_in_sync
        return replica.replica_id_in_sync_group, replica.num_replicas_in_sync

    for _ in range(2):  # the second time, from each function's cache
        equal(where(), (0, 1))
        assert not tf.distribute.has_strategy()
        equal(strategy.run(where), (rank, size))
        with strategy.scope():
            assert tf.distribute.get_strategy() is strategy
            assert tf.distribute.in_cross_replica_context()
            equal(where(), (-1, size))

    def merged():
        return tf.distribute.get_replica_context().merge_call(
            lambda s, x: s.reduce("SUM", x, None), args=(1,)
        )

    assert strategy.run(merged) == size
    with pytest.raises(RuntimeError, match=r"inside strategy\.run"):
        strategy.run(lambda: strategy.reduce("SUM", 1, None))
    with strategy.scope(), pytest.raises(RuntimeError, match="inside the scope"):
        tf.distribute.OneDeviceStrategy("CPU:0").run(print)
    given = strategy.experimental_distribute_values_from_function(lambda context: context)
    assert (given.replica_id_in_sync_group, given.num_replicas_in_sync) == (rank, size)
