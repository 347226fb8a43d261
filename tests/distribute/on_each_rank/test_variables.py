import numpy as np
import pytest

import tfcore as tf

equal = np.testing.assert_array_equal
ON_READ = tf.VariableSynchronization.ON_READ


def test_variables_start_from_rank_0(strategy, rank):
    made = []

    @tf.function
    def make_late():
        if not made:
            made.append(tf.Variable(rank + 0.5))
        return made[0] + 0

    dtypes = [tf.float32, tf.bfloat16, tf.uint64, tf.complex128, tf.int8]
    with strategy.scope():
        numbers = [tf.Variable(tf.cast([rank + 7, 1], dtype)) for dtype in dtypes]
        text, flag = tf.Variable([f"rank {rank}"]), tf.Variable(rank == 0)
        growing = tf.Variable(tf.ones([rank + 1]), shape=[None])
    assert strategy.run(make_late) == 0.5
    equal([tf.cast(number, tf.float32) for number in numbers], [[7, 1]] * len(dtypes))
    assert (text.numpy().tolist(), bool(flag), growing.numpy().tolist()) == ([b"rank 0"], True, [1])
    assert strategy.extended.variable_created_in_scope(flag)
    outside = tf.Variable(rank)
    assert outside == rank
    assert not strategy.extended.variable_created_in_scope(outside)


@pytest.mark.parametrize("name", ["SUM", "MEAN", "ONLY_FIRST_REPLICA"])
def test_aggregation(strategy, rank, size, mode, name):
    combined = {"SUM": size * (size + 1) / 2, "MEAN": (size + 1) / 2}.get(name, 1)
    aggregation = tf.VariableAggregation[name]
    with strategy.scope():
        mirrored = tf.Variable([0.0], aggregation=aggregation)
        metric = tf.Variable([0.0], synchronization=ON_READ, aggregation=aggregation)

    def step():
        mirrored.assign_add([rank + 1.0])
        metric.assign_add([rank + 1.0])
        return mirrored + 0, metric + 0

    equal(mode(lambda: strategy.run(step))(), [[combined], [rank + 1]])
    read = mode(lambda: [metric + 0, tf.square(metric) / metric, tf.gather(metric, [0])])
    equal(read(), [[combined]] * 3)
    assert not metric.trainable
    for variable in (mirrored, metric):
        equal(variable.assign([6.0]), [6])
        equal(variable.assign_sub([2.0]).numpy(), [4])


def test_an_integer_total_is_assigned_exactly(strategy):
    with strategy.scope():
        count = tf.Variable(0, synchronization=ON_READ, aggregation=tf.VariableAggregation.SUM)
    assert [int(count.assign(n)) for n in (7, -5)] == [7, -5]


@pytest.mark.parametrize("when", [ON_READ, tf.VariableSynchronization.ON_WRITE])
def test_a_variable_made_in_run_gets_its_saved_value(strategy, folder, when):
    path = tf.train.Checkpoint(v=tf.Variable(8.0)).write(f"{folder}/state")
    late = tf.train.Checkpoint()
    late.read(path)

    def make():
        late.v = tf.Variable(0.0, synchronization=when, aggregation=tf.VariableAggregation.SUM)

    strategy.run(make)
    assert late.v == 8


def test_a_generator_gives_each_replica_its_own_stream(strategy, size, mode):
    with strategy.scope():
        generator = tf.random.Generator.from_non_deterministic_state()
    drawn = mode(lambda: strategy.run(lambda: generator.uniform_full_int([1], tf.int64)))()
    assert len(set(strategy.gather(drawn, 0).numpy())) == size
    assert len(set(strategy.gather(generator.uniform_full_int([1], tf.int64), 0).numpy())) == 1
