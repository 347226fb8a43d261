"""Two ranks of tfcore against two replicas of TensorFlow, which share one process and no socket."""

import json
import subprocess
import sys

import numpy as np


def observe(tf, strategy):
    """Values that are the same on all replicas, by name."""
    seen = {}
    rows = np.arange(42, dtype="f").reshape(14, 3)
    dataset = tf.data.Dataset.from_tensor_slices(rows).batch(6, drop_remainder=True)
    batch = next(iter(strategy.experimental_distribute_dataset(dataset)))
    for op in ("SUM", "MEAN"):
        seen |= {f"{op} {axis}": strategy.reduce(op, batch, axis) for axis in (None, 0, 1)}
    seen |= {f"gather {axis}": strategy.gather(batch, axis) for axis in (0, 1)}

    with strategy.scope():
        generator = tf.random.Generator.from_seed(5)
        weights, optimizer = tf.Variable([0.5, -0.7, -0.4]), tf.keras.optimizers.Adam(0.1)
        totals = {
            f"{when.name} {how.name}": tf.Variable(
                1.0, False, synchronization=when, aggregation=how
            )
            for when in (tf.VariableSynchronization.ON_WRITE, tf.VariableSynchronization.ON_READ)
            for how in list(tf.VariableAggregation)[1:]
        }

    def step(x):
        replica = tf.distribute.get_replica_context()
        for total in totals.values():
            total.assign_add(x[0, 1])
        with tf.GradientTape() as tape:
            centred = x - replica.all_reduce("MEAN", tf.reduce_mean(x * weights, 0))
            loss = tf.nn.compute_average_loss(tf.reduce_sum(tf.square(centred * weights), 1))
            loss += tf.nn.scale_regularization_loss(weights**2)
        gradient = tape.gradient(loss, weights)
        optimizer.apply_gradients([(gradient, weights)])
        own = [total + 0 for total in totals.values()]
        return tf.concat([[loss], gradient, generator.normal([2]), own], 0)[None]

    traced = tf.function(lambda: strategy.gather(strategy.run(step, [batch]), 0))
    seen["first step"] = traced()
    seen |= {name: total.read_value() for name, total in totals.items()}
    for total in totals.values():
        total.assign(3.0)
    seen |= {"second step": traced(), "weights": weights, "drawn": generator.normal([2])}
    return {name: value.numpy().tolist() for name, value in seen.items()}


def test_two_ranks_agree_with_two_replicas(tmp_path):
    from tests.distribute.jobs import launch

    subprocess.run([sys.executable, __file__, "tensorflow", tmp_path / "theirs"], check=True)
    job = launch(2, __file__, "tfcore", tmp_path / "ours")
    assert job.returncode == 0, job.stdout
    ours, theirs = (json.loads((tmp_path / name).read_text()) for name in ("ours", "theirs"))
    for name, expected in theirs.items():
        np.testing.assert_allclose(ours[name], expected, rtol=1e-5, err_msg=name)


if __name__ == "__main__":
    tf = __import__(sys.argv[1])
    if sys.argv[1] == "tensorflow":
        (cpu,) = tf.config.list_physical_devices("CPU")
        tf.config.set_logical_device_configuration(
            cpu, [tf.config.LogicalDeviceConfiguration()] * 2
        )
        strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    else:
        strategy = tf.distribute.MultiWorkerMirroredStrategy()
    results = observe(tf, strategy)
    if strategy.cluster_resolver is None or strategy.cluster_resolver.task_id == 0:
        with open(sys.argv[2], "w") as file:
            json.dump(results, file)
