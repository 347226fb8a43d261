import csv
import pathlib
import re
import subprocess
import sys

import numpy as np
import pytest

import tfcore as tf
from tests.training.networks import NETWORKS, Trainer

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("network", NETWORKS)
def test_a_function_trains_as_eager_code_does(network):
    traced, eager = (Trainer(tf, network, mode).losses(range(12)) for mode in (True, False))
    np.testing.assert_allclose(traced, eager, rtol=1e-4)
    assert min(traced[-3:]) < 0.8 * traced[0]


@pytest.mark.parametrize("network", NETWORKS)
def test_resuming_continues_the_run_exactly(network, tmp_path):
    whole = Trainer(tf, network, noise=0.1)
    whole.losses(range(5))
    path = whole.checkpoint.save(tmp_path / "run")
    resumed = Trainer(tf, network, noise=0.1)
    status = resumed.checkpoint.restore(path)
    assert resumed.losses(range(5, 12)) == whole.losses(range(5, 12))
    status.assert_consumed()
    for a, b in zip(*(t.checkpoint.model.variables for t in (resumed, whole)), strict=True):
        np.testing.assert_array_equal(a, b)


def test_the_example_trains_a_model_that_the_command_line_serves(tmp_path):
    pytest.importorskip("sklearn")

    def run(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)

    trained = run(EXAMPLES / "train_digits.py", "model")
    assert "100%" in trained.stderr
    assert float(re.search(r"accuracy: ([\d.]+)%", trained.stdout)[1]) > 95
    run(
        "-m",
        "tfcore",
        "run",
        "model",
        "--input",
        "pixels=model/held_out.csv",
        "--output",
        "out.csv",
    )
    with open(tmp_path / "out.csv") as file:
        digits = [int(row["digit"]) for row in csv.DictReader(file)]
    assert np.mean(digits == np.loadtxt(tmp_path / "model" / "held_out_labels.csv")) > 0.95
