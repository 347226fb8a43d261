"""Trains a classifier of three spirals on any number of processes, and resumes if it was stopped.

pip install 'tfcore[mpi]'
mpiexec -n 2 python examples/train_distributed.py spirals
"""

import argparse
import itertools
import pathlib

import numpy as np

import tfcore as tf

POINTS = 1000
GLOBAL_BATCH = 96


def spirals() -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    labels, radii = rng.integers(3, size=POINTS), rng.uniform(0.2, 2, POINTS)
    angles = 2 * radii + labels * 2 * np.pi / 3 + rng.normal(0, 0.15, POINTS)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles)], 1).astype("f"), labels


class Classifier(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        shapes = list(itertools.pairwise([2, 32, 32, 3]))
        self.weights = [tf.Variable(tf.initializers.HeNormal(seed=0)(shape)) for shape in shapes]
        self.biases = [tf.Variable(tf.zeros(width)) for _, width in shapes]

    @tf.function(input_signature=[tf.TensorSpec([None, 2], tf.float32)])
    def __call__(self, points: tf.Tensor) -> tf.Tensor:
        x = points @ self.weights[0] + self.biases[0]
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            x = tf.tanh(x) @ weights + bias
        return x


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a classifier on several processes.")
    parser.add_argument("folder", type=pathlib.Path, help="one that all hosts share")
    parser.add_argument("--epochs", type=int, default=20)
    options = parser.parse_args()

    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    with strategy.scope():
        model, optimizer, epoch = Classifier(), tf.optimizers.Adam(0.01), tf.Variable(0)
    checkpoint = tf.train.Checkpoint(model=model, optimizer=optimizer, epoch=epoch)
    manager = tf.train.CheckpointManager(checkpoint, options.folder / "checkpoints", max_to_keep=2)
    checkpoint.restore(manager.latest_checkpoint)

    def on_replica(points: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = model(points)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
            loss = tf.nn.compute_average_loss(losses)
        variables = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        return tf.cast(tf.argmax(logits, 1) == labels, tf.int32)

    @tf.function(reduce_retracing=True)
    def step(batch: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        return strategy.reduce("SUM", strategy.run(on_replica, batch), axis=0)

    rows = tf.data.Dataset.from_tensor_slices(spirals())
    while epoch < options.epochs:
        # With a seed for each epoch, a resumed run sees the same batches as an unbroken one.
        batches = rows.shuffle(POINTS, seed=int(epoch)).batch(GLOBAL_BATCH)
        correct = sum(int(step(b)) for b in strategy.experimental_distribute_dataset(batches))
        epoch.assign_add(1)
        manager.save()
        if strategy.cluster_resolver.task_id == 0:
            print(f"Epoch {int(epoch)}: {correct / POINTS:.1%} correct", flush=True)
    tf.saved_model.save(model, options.folder / "model")


if __name__ == "__main__":
    main()
