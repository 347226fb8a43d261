import numpy as np
import pytest

import tfcore as tf

Dataset = tf.data.Dataset


def joined(strategy, dataset):
    return [strategy.gather(batch, 0).numpy().tolist() for batch in dataset]


def test_each_global_batch_is_shared_in_order(strategy, size):
    dataset = strategy.experimental_distribute_dataset(Dataset.range(13).batch(6))
    assert joined(strategy, dataset) == [[*range(6)], [*range(6, 12)], [12]]
    assert all(abs(len(batch) - 6 / size) < 1 for batch in dataset.take(2))
    assert isinstance(dataset, tf.distribute.DistributedDataset)
    pairs = Dataset.range(8).map(lambda x: ({"a": x, "b": None}, [x, x])).batch(4, True)
    spec = strategy.experimental_distribute_dataset(pairs).element_spec
    assert (spec[0]["a"].shape, spec[1].shape) == ([4 // size], [4 // size, 2])


@pytest.mark.parametrize("seeded", [False, True])
def test_ranks_shuffle_alike_and_anew_in_each_epoch(strategy, rank, seeded):
    shuffled = Dataset.range(40).shuffle(40, seed=rank if seeded else None)
    dataset = Dataset.zip(shuffled, Dataset.random()).map(lambda x, _: x).batch(8).prefetch(1)
    first, second = (
        np.concatenate(joined(strategy, strategy.experimental_distribute_dataset(dataset))).tolist()
        for _ in range(2)
    )
    assert sorted(first) == sorted(second) == [*range(40)]
    assert first != second


def test_a_dataset_made_in_a_function_is_shuffled_in_each_call(strategy):
    @tf.function
    def order():
        dataset = strategy.experimental_distribute_dataset(Dataset.range(40).shuffle(40).batch(40))
        return strategy.gather(next(iter(dataset)), 0)

    first, second = order().numpy().tolist(), order().numpy().tolist()
    assert first != second
    assert sorted(first) == [*range(40)]


def test_without_sharding_each_replica_gets_all_rows(strategy, size):
    options = tf.data.Options()
    options.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy.OFF
    dataset = Dataset.range(8).batch(4).with_options(options)
    batches = list(strategy.experimental_distribute_dataset(dataset))
    np.testing.assert_array_equal(batches, np.arange(8).reshape(-1, 4 // size))


@pytest.mark.parametrize("width", [3, None])
def test_a_replica_that_runs_out_gets_empty_batches(strategy, size, mode, width):
    def make(context):
        rows = [np.full(3, i) for i in range(2 * size + 1)]
        spec = tf.TensorSpec([width], tf.int64)
        whole = Dataset.from_generator(lambda: iter(rows), output_signature=spec)
        own = whole.shard(context.num_input_pipelines, context.input_pipeline_id)
        return own.batch(context.get_per_replica_batch_size(2 * size))

    def consume(dataset):
        steps, total = 0, tf.zeros([3], tf.int64)
        for batch in dataset:
            steps += 1
            total += tf.ensure_shape(strategy.reduce("SUM", batch, 0), [3])
        return steps, total

    steps, total = mode(consume)(strategy.distribute_datasets_from_function(make))
    assert (int(steps), total.numpy().tolist()) == (2, [sum(range(2 * size + 1))] * 3)
