"""Several ranks reach the weights of one process that trains on the whole batches."""

import os

import numpy as np
import pytest

import tfcore as tf

OPTIMIZERS = {
    "sgd": lambda: tf.optimizers.SGD(0.1, momentum=0.9, global_clipnorm=0.5),
    "adam": lambda: tf.optimizers.AdamW(0.01, use_ema=True, gradient_accumulation_steps=2),
}


class Model(tf.Module):
    """A convolution, an embedding with sparse gradients, and a dense layer."""

    def __init__(self, seed):
        super().__init__()
        draw = tf.initializers.RandomNormal(stddev=0.3, seed=seed)
        self.filters = tf.Variable(draw([3, 3, 2, 4]), aggregation=tf.VariableAggregation.SUM)
        self.table = tf.Variable(draw([5, 4]))
        self.weights, self.bias = tf.Variable(draw([4, 3])), tf.Variable(draw([3]))
        self.seen = tf.Variable(
            0.0,
            synchronization=tf.VariableSynchronization.ON_READ,
            aggregation=tf.VariableAggregation.SUM,
        )

    @tf.function
    def __call__(self, images, words):
        maps = tf.nn.max_pool2d(tf.nn.conv2d(images, self.filters, 1, "SAME"), 2, 2, "VALID")
        features = tf.tanh(tf.reduce_mean(maps, [1, 2]) + tf.gather(self.table, words))
        return tf.nn.bias_add(features @ self.weights, self.bias)

    @tf.function(input_signature=[])
    def count(self):
        return self.seen + 0


def batches():
    """The last has one row, so all ranks but one get none."""
    rng = np.random.default_rng(0)
    images = rng.normal(size=(21, 4, 4, 2)).astype(np.float32)
    columns = images, rng.integers(5, size=21), rng.integers(3, size=21)
    return tf.data.Dataset.from_tensor_slices(columns).shuffle(21, seed=1).batch(10).repeat(2)


def train(strategy, mode, make_optimizer, seed=0):
    with strategy.scope():
        model, optimizer = Model(seed), make_optimizer()

    def step(images, words, labels):
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(images, words))
            loss = tf.nn.compute_average_loss(losses)
            loss += tf.nn.scale_regularization_loss(0.01 * tf.nn.l2_loss(model.weights))
        variables = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        model.seen.assign_add(tf.cast(tf.size(labels), tf.float32))
        return loss

    def epoch(dataset):
        total = 0.0
        for batch in dataset:
            total += strategy.reduce("SUM", strategy.run(step, batch), None)
        return total

    return model, optimizer, mode(epoch)(strategy.experimental_distribute_dataset(batches()))


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_the_weights_are_those_of_one_process(strategy, rank, size, mode, name):
    model, optimizer, loss = train(strategy, mode, OPTIMIZERS[name], seed=rank)
    alone, own_optimizer, own_loss = train(tf.distribute.get_strategy(), mode, OPTIMIZERS[name])
    np.testing.assert_allclose(loss, own_loss, atol=1e-5)
    assert model.seen == 42
    assert np.abs(alone.filters - Model(0).filters).max() > 0.01
    ours = [*model.trainable_variables, *optimizer.variables]
    for v, w in zip(ours, [*alone.trainable_variables, *own_optimizer.variables], strict=True):
        np.testing.assert_allclose(v, w, rtol=0, atol=1e-5)
        np.testing.assert_array_equal(strategy.gather(v[None], 0), [v] * size)


def test_gradients_that_are_summed_already(strategy, size):
    with strategy.scope():
        v, optimizer = tf.Variable(0.0), tf.optimizers.SGD(1.0)
    strategy.run(lambda: optimizer.apply_gradients([(1.0, v)], skip_gradients_aggregation=True))
    assert v == -1
    strategy.run(lambda: optimizer.apply([1.0], [v]))
    assert v == -1 - size


def test_a_variable_from_outside_the_scope_is_refused(strategy, size):
    if size == 1:
        pytest.skip("one replica cannot disagree with itself")
    with pytest.raises(ValueError, match=r"outside strategy\.scope"):
        strategy.run(tf.optimizers.SGD().apply, ([1.0], [tf.Variable(0.0)]))


def test_rank_0_writes_and_all_read(strategy, rank, folder):
    model, optimizer, _ = train(strategy, lambda function: function, OPTIMIZERS["sgd"])
    checkpoint = tf.train.Checkpoint(model=model, optimizer=optimizer)
    manager = tf.train.CheckpointManager(checkpoint, f"{folder}/run", max_to_keep=1)
    paths = [manager.save(), manager.save()]
    assert paths[1] == tf.train.latest_checkpoint(f"{folder}/run") == manager.latest_checkpoint
    assert checkpoint.write(f"{folder}/by-{rank}/state") == f"{folder}/by-0/state"
    tf.function(lambda: checkpoint.write(f"{folder}/by-{rank}/traced"))()
    with strategy.scope():
        tf.saved_model.save(model, f"{folder}/model")
        fresh = Model(seed=9)
        tf.train.Checkpoint(model=fresh).restore(paths[1]).expect_partial()
    assert sorted(os.listdir(folder)) == ["by-0", "model", "run"]
    assert not os.path.exists(f"{paths[0]}.index")
    np.testing.assert_array_equal(fresh.filters, model.filters)
    assert fresh.seen == 42

    # The saved functions need no other rank.
    if rank == 0:
        loaded = tf.saved_model.load(f"{folder}/model")
        images, words, _ = next(iter(batches()))
        rows = -(-10 // strategy.num_replicas_in_sync)
        inputs = images[:rows], words[:rows]
        np.testing.assert_allclose(loaded(*inputs), model(*inputs), atol=1e-6)
        assert loaded.count() == 42


def test_rank_0_may_save_alone(strategy, rank, folder):
    with strategy.scope():
        checkpoint = tf.train.Checkpoint(v=tf.Variable(1.0))
        if rank == 0:
            checkpoint.save(f"{folder}/alone")
    strategy.reduce("SUM", 0, None)
    assert checkpoint.write(f"{folder}/all") == f"{folder}/all"
    assert os.path.exists(f"{folder}/all.index")
    assert tf.train.latest_checkpoint(folder) == f"{folder}/alone-1"


def test_a_failed_write_raises_on_every_rank(strategy, folder):
    checkpoint = tf.train.Checkpoint(v=tf.Variable(1.0))
    file = checkpoint.write(f"{folder}/state") + ".index"
    with pytest.raises(tf.errors.OpError, match=r"state\.index"):
        checkpoint.save(f"{file}/state")
    assert checkpoint.save_counter == 0
