"""Times the Adam step of a small CNN on one single-thread rank and on several, and an all-reduce.

It needs `tfcore[mpi]` and an idle core for each rank. All traffic stays on this machine.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import tfcore as tf

BATCH = 64
SHAPES = [(3, 3, 3, 32), (32,), (3, 3, 32, 64), (64,), (8 * 8 * 64, 10), (10,)]
TARGET = 1.6
WARM_UP = 5
MESSAGES = {"4 B": 1, "256 KiB": 1 << 16, "16 MiB": 1 << 22}
ENVIRONMENT = {
    "TFCORE_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "UCX_TLS": "self,sm",
    "UCX_NET_DEVICES": "lo",
    "FI_PROVIDER": "shm",
}


def cnn_step(strategy: Any, batch: int) -> Callable[[], Any]:
    """A step on a global batch, which gives the global loss."""
    rng = np.random.default_rng(0)
    with strategy.scope():
        starts = (rng.normal(0, 0.05, shape).astype(np.float32) for shape in SHAPES)
        p, optimizer = [tf.Variable(start) for start in starts], tf.optimizers.Adam()
    data = rng.standard_normal((batch, 32, 32, 3), np.float32), rng.integers(10, size=batch)
    own = next(iter(strategy.experimental_distribute_dataset(tf.data.Dataset.from_tensors(data))))

    def on_replica(x: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            for filters, bias in (p[0:2], p[2:4]):
                x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, filters, 1, "SAME"), bias))
                x = tf.nn.max_pool2d(x, 2, 2, "VALID")
            logits = tf.reshape(x, [-1, 8 * 8 * 64]) @ p[4] + p[5]
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
            loss = tf.nn.compute_average_loss(losses, global_batch_size=batch)
        optimizer.apply_gradients(zip(tape.gradient(loss, p), p, strict=True))
        return loss

    step = tf.function(lambda *own: strategy.reduce("SUM", strategy.run(on_replica, own), None))
    return lambda: step(*own)


def measure(call: Callable[[], Any], count: int) -> dict[str, float]:
    first = [call() for _ in range(WARM_UP)][-1]
    start, cpu_start = time.perf_counter(), time.process_time()
    for _ in range(count):
        call()
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    return {"wall": wall / count, "cpu": cpu / count, "result": float(tf.reduce_sum(first))}


def work(steps: int) -> None:
    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    size = strategy.num_replicas_in_sync
    results = {"shared": measure(cnn_step(strategy, BATCH), steps)}
    if size > 1:
        results["grown"] = measure(cnn_step(strategy, BATCH * size), steps)
        results["apart"] = measure(cnn_step(tf.distribute.get_strategy(), BATCH), steps)
        total = tf.function(lambda x: strategy.reduce("SUM", x, None))
        for name, count in MESSAGES.items():
            x = tf.ones([count])
            results[name] = measure(lambda x=x: total(x), max(20, 2000 // (1 + count // 2**13)))
    if strategy.cluster_resolver.task_id == 0:
        print(json.dumps(results))


def run_job(ranks: int, steps: int) -> dict[str, dict[str, float]]:
    mpiexec = os.path.join(sysconfig.get_path("scripts"), "mpiexec")
    if not os.path.exists(mpiexec):
        sys.exit("This needs mpiexec: pip install 'tfcore[mpi]'")
    command = [mpiexec, "-launcher", "fork", "-iface", "lo", "-hosts", "127.0.0.1"]
    command += ["-n", str(ranks), sys.executable, __file__, "--work", f"--steps={steps}"]
    output = subprocess.check_output(command, env=os.environ | ENVIRONMENT, timeout=1800)
    return json.loads(output.splitlines()[-1])


def report(jobs: list[tuple[Any, Any]], ranks: int) -> None:
    def median(side: int, name: str, key: str = "wall") -> float:
        return statistics.median(pair[side][name][key] for pair in jobs)

    losses = [median(side, "shared", "result") for side in (0, 1)]
    if not np.isclose(*losses, rtol=1e-3):
        sys.exit(f"The loss of step {WARM_UP} differs between 1 rank and {ranks}: {losses}")
    rows = [
        (f"1 rank, batch {BATCH}", 0, "shared", BATCH),
        (f"{ranks} ranks share a batch of {BATCH}", 1, "shared", BATCH),
        (f"{ranks} ranks, {BATCH} each", 1, "grown", BATCH * ranks),
        (f"{ranks} unconnected processes, {BATCH} each", 1, "apart", BATCH * ranks),
    ]
    print("| CNN step | ms | CPU ms of rank 0 | Images/s | Times 1 rank |")
    print("| --- | --- | --- | --- | --- |")
    for title, side, name, images in rows:
        wall, cpu = median(side, name), median(side, name, "cpu")
        ratio = images / wall / (BATCH / median(0, "shared"))
        cells = f"{wall * 1e3:.2f} | {cpu * 1e3:.2f} | {images / wall:.0f} | {ratio:.2f}"
        print(f"| {title} | {cells} |")
    print(f"\nThe target for 2 ranks is {TARGET}. Unconnected processes show the machine's limit.")
    print(f"\n| All-reduce on {ranks} ranks | µs | CPU µs of rank 0 |\n| --- | --- | --- |")
    for name in MESSAGES:
        print(f"| {name} | {median(1, name) * 1e6:.0f} | {median(1, name, 'cpu') * 1e6:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2, choices=range(2, 65), metavar="N")
    parser.add_argument("--steps", type=int, default=40, help="timed in each round")
    parser.add_argument("--rounds", type=int, default=5, help="the tables show their medians")
    parser.add_argument("--work", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        return work(options.steps)
    sizes = 1, options.ranks
    jobs = [tuple(run_job(n, options.steps) for n in sizes) for _ in range(options.rounds)]
    report(jobs, options.ranks)


if __name__ == "__main__":
    main()
