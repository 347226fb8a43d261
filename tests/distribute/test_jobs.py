"""Real jobs of two and four ranks."""

import os
import re
from pathlib import Path

import pytest

from tests.distribute.jobs import launch, run_code
from tests.plugins.support import EXAMPLES, Site

ROOT = Path(__file__).parents[2]
SUITE = Path(__file__).with_name("on_each_rank")
DEVICE = EXAMPLES / "example_device" / "example_device.c"


def run_suite(ranks, tmp_path, *selection, **env):
    options = ["-qx", "-p", "no:cacheprovider", "--assert=plain", *selection]
    env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "TMPDIR": tmp_path}
    job = launch(ranks, "-m", "pytest", *options, SUITE, cwd=tmp_path, **env)
    assert job.returncode == 0, job.stdout
    assert len(re.findall(r"\d+ passed", job.stdout)) == ranks, job.stdout


def test_the_suite_passes_on_two_ranks(tmp_path):
    run_suite(2, tmp_path)


def test_what_depends_on_the_number_of_ranks_passes_on_four(tmp_path):
    chosen = "weights_are or reductions or broadcast or targets or gather or runs_out or exactly"
    run_suite(4, tmp_path, "-k", f"({chosen}) and not eager-adam and not traced-sgd")


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def with_plugins(site):
    paths = [*map(str, site.paths), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {"PYTHONPATH": os.pathsep.join(paths), "XDG_CACHE_HOME": site.root / "cache"}


def test_a_device_without_collectives_goes_through_the_host(site):
    site.build(DEVICE, "device")
    selection = "weights_are and sgd or gather or start_from or second_derivatives"
    run_suite(2, site.root, "-k", selection, **with_plugins(site))


def test_each_rank_takes_an_accelerator_and_connects_it(site):
    site.build(Path(__file__).with_name("connecting_device.c"), "device", f"-I{DEVICE.parent}")
    code = """
x = tf.constant([1.0]) * (rank + 1)
(own,) = (entry.physical.name for entry in tf.config._devices.accelerators() if entry.is_used)
total = strategy.reduce("SUM", x, None).numpy()
os.write(1, f"{rank} has {own}, {x.device[-9:]}: {total}\\n".encode())
"""
    lines = run_code(2, code, **with_plugins(site)).stdout.splitlines()
    joins = sorted(line.split() for line in lines if line.startswith("join"))
    identifier = joins[0][1]
    assert joins == [["join", identifier, rank, "2"] for rank in "01"], lines
    assert f"made {identifier}" in lines
    # The device's kernel only returns its input, which shows that it was the one to run.
    assert "0 has /physical_device:EXAMPLE:0, EXAMPLE:0: [1.]" in lines
    assert "1 has /physical_device:EXAMPLE:1, EXAMPLE:0: [2.]" in lines

    code += """
options = tf.distribute.experimental.CommunicationOptions(implementation="NCCL")
try:
    tf.distribute.MultiWorkerMirroredStrategy(communication_options=options)
except tf.errors.FailedPreconditionError as error:
    os.write(1, f"{error.message}\\n".encode())
"""
    output = run_code(2, code, FAILING_RANK=1, **with_plugins(site)).stdout
    assert output.count(": [3.]") == 2, output
    assert len(re.findall("NCCL .* on rank 1, .*no cable", output)) == 2, output
