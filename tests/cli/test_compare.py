"""`tfcore compare`. For a known parting, tfcore with one op swapped stands in for TensorFlow."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf

STAND_IN = """
import pathlib, shutil, tempfile
import tfcore
from tfcore import Graph, compat
from tfcore._protos import message_class

__version__ = "0.0"

def swap(graph_def):
    for owner in [graph_def.node, *(function.node_def for function in graph_def.library.function)]:
        for node in owner:
            if node.op == {old!r}:
                node.op = {new!r}
    return graph_def

def import_graph_def(graph_def, name):
    tfcore.import_graph_def(swap(graph_def), name=name)

def load(session, tags, folder, real_load=compat.v1.saved_model.load, **options):
    file = pathlib.Path(shutil.copytree(folder, tempfile.mkdtemp(dir=".") + "/m"), "saved_model.pb")
    model = message_class("SavedModel").FromString(file.read_bytes())
    swap(model.meta_graphs[0].graph_def)
    file.write_bytes(model.SerializeToString())
    real_load(session, tags, file.parent)

compat.v1.saved_model.load = load
"""


@pytest.fixture
def tensorflow_is(tmp_path, monkeypatch):
    def install(source):
        (tmp_path / "site").mkdir()
        (tmp_path / "site" / "tensorflow.py").write_text(source)
        monkeypatch.setenv(
            "PYTHONPATH", os.pathsep.join([str(tmp_path / "site"), *filter(None, sys.path)])
        )

    return install


def case_arguments(folder):
    case = json.loads((folder / "case.json").read_text())
    with np.load(folder / "inputs.npz") as inputs:
        np.savez("in.npz", **{name: inputs[key] for key, name in case["feeds"].items()})
    return [folder / case["model"], "--input", "in.npz", "--json"]


@pytest.mark.parametrize("name", ["tf1_control_flow", "tf2_control_flow", "tf2_tables"])
def test_equal_runtimes_agree_on_every_node(cli, fixtures, tensorflow_is, name):
    tensorflow_is(STAND_IN.format(old="", new=""))
    outcome = cli("compare", *case_arguments(fixtures / name), "--all-nodes")
    assert (outcome.status, outcome.json()["agree"]) == (0, True)
    assert outcome.json()["tensors_in_agreement"] > 1


def test_the_first_node_to_part_in_a_graph(cli, freeze, tensorflow_is):
    tensorflow_is(STAND_IN.format(old="Tanh", new="Sigmoid"))
    model = freeze(
        lambda x: {"y": tf.tanh(tf.tanh(x * 2, "early"), "late"), "z": -x}, x=(tf.float32, [2])
    )
    np.save("in.npy", [0, 1])
    outcome = cli("compare", model, "-i", "in.npy")
    assert outcome.status == 1
    assert "first part at node 'early' (Tanh)" in outcome.out
    assert "at [0], 0.0 against 0.5" in outcome.out
    assert "z  agrees" in outcome.out
    assert cli("compare", model, "-i", "in.npy", "--atol", 1).status == 0


def test_the_first_node_to_part_in_a_function(cli, fixtures, tensorflow_is):
    tensorflow_is(STAND_IN.format(old="Relu", new="Elu"))
    first = cli("compare", *case_arguments(fixtures / "keras_cnn")).json()["first_difference"]
    assert first["op"] == "Relu"
    assert first["function"].startswith("__inference")
    assert first["node"].endswith("/" + first["name_in_function"])


def test_the_first_node_to_part_in_a_branch_of_a_loop(cli, fixtures, tensorflow_is):
    tensorflow_is(STAND_IN.format(old="FloorDiv", new="FloorMod"))
    report = cli("compare", *case_arguments(fixtures / "tf2_control_flow")).json()
    assert report["first_difference"]["op"] == "FloorDiv"
    assert "/iteration_" in report["first_difference"]["node"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise ImportError('broken')", "cannot import TensorFlow (broken)"),
        ("import sys; sys.exit('gave up')", "status 1 while running TensorFlow: gave up"),
        (STAND_IN.format(old="Identity", new="Unheard"), "TensorFlow cannot run the model"),
    ],
    ids=["absent", "exits", "refuses"],
)
def test_trouble_with_tensorflow(cli, freeze, tensorflow_is, source, message):
    tensorflow_is(source)
    Path("in.json").write_text("1")
    assert message in cli("compare", freeze(x=(tf.int32, [])), "-i", "in.json").refusal()


def test_a_python_that_is_not_there(cli, freeze):
    outcome = cli("compare", freeze(lambda: {"y": tf.constant(1)}), "--python", "./nowhere")
    assert "cannot start the Python ./nowhere" in outcome.refusal()
