"""A job that goes wrong ends with an error, and resumes from its checkpoint."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf
from tests.distribute.jobs import launch, run_code

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_distributed.py"

# Runs the example, and lets a rank fail in the middle of the third epoch.
SABOTAGED = """
import itertools, runpy
calls, distribute = itertools.count(), type(strategy).experimental_distribute_dataset

def batches(*arguments):
    for batch in distribute(*arguments):
        if next(calls) == 25 and rank == {rank}:
            {failure}
        yield batch

type(strategy).experimental_distribute_dataset = batches
sys.argv = [{example!r}, "run", "--epochs=4"]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The example's model, trained with no launcher."""
    folder = tmp_path_factory.mktemp("alone")
    subprocess.run([sys.executable, EXAMPLE, folder, "--epochs=4"], check=True)
    return tf.saved_model.load(folder / "model")


@pytest.mark.parametrize(
    ("ranks", "rank", "failure"), [(2, 0, "raise KeyError"), (4, 2, "os.kill(os.getpid(), 9)")]
)
def test_a_job_resumes_after_losing_a_rank(tmp_path, unbroken, ranks, rank, failure):
    code = SABOTAGED.format(rank=rank, failure=failure, example=str(EXAMPLE))
    broken = run_code(ranks, code, cwd=tmp_path)
    assert broken.returncode != 0
    assert tf.train.latest_checkpoint(tmp_path / "run/checkpoints").endswith("-2"), broken.stdout

    resumed = launch(2, EXAMPLE, tmp_path / "run", "--epochs=4")
    assert resumed.returncode == 0, resumed.stdout
    assert [line[:7] for line in resumed.stdout.splitlines()] == ["Epoch 3", "Epoch 4"]
    model = tf.saved_model.load(tmp_path / "run/model")
    pairs = zip([*model.weights, *model.biases], [*unbroken.weights, *unbroken.biases], strict=True)
    for actual, expected in pairs:
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5)


TIMING_OUT = """
options = tf.distribute.experimental.CommunicationOptions(timeout_seconds=0.2)
time.sleep(3600 * rank)
strategy.extended.reduce_to("SUM", 1.0, None, options)
"""
UNEQUAL_STEPS = """
with strategy.scope():
    v, optimizer = tf.Variable(0.0), tf.optimizers.SGD()
optimizer.iterations.assign(rank)
strategy.run(optimizer.apply, ([1.0], [v]))
"""
FAULTS = {
    "leaving": ("rank and sys.exit(0)\nstrategy.reduce('SUM', 1.0, None)", "Rank 1 has ended"),
    "stalling": (TIMING_OUT, "Rank 0 waited more than 0.2 s"),
    "other shapes": ("tf.function(strategy.reduce)('SUM', tf.ones(rank), None)", "float32[1]"),
    "other steps": (UNEQUAL_STEPS, "out of step"),
    "saving alone": ("rank and tf.train.Checkpoint().write('state')", "only rank 0 writes"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_ranks_that_part_ways_get_an_error(tmp_path, fault):
    code, message = FAULTS[fault]
    # Through a file, since the launcher may drop the last output of a job that it ends.
    hook = "sys.excepthook = lambda _, error, __: open(f'error{rank}', 'w').write(str(error))\n"
    job = run_code(2, hook + code, cwd=tmp_path)
    assert job.returncode != 0
    assert message in "".join(file.read_text() for file in tmp_path.glob("error*")), job.stdout


def test_a_rank_that_fails_before_the_strategy_ends_the_job():
    code = "import os\nassert os.environ['PMI_RANK'] == '0'\n"
    code += "import tfcore\ntfcore.distribute.MultiWorkerMirroredStrategy()"
    assert launch(2, "-c", code).returncode != 0


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"PMI_SIZE": "2"}, "tfcore[mpi]"),
        ({"TF_CONFIG": '{"cluster": {"worker": ["a:1", "b:1"]}}'}, "mpiexec -n 2"),
        ({}, "1 replica"),
    ],
)
def test_without_mpi(env, message):
    code = "import sys; sys.modules['mpi4py'] = None; import tfcore as tf\n"
    code += "print(tf.distribute.MultiWorkerMirroredStrategy().num_replicas_in_sync, 'replica')"
    result = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | env, capture_output=True, text=True
    )
    assert message in result.stdout + result.stderr
    assert bool(result.returncode) == bool(env)
