"""`tfcore inspect`, `check` and `info`."""

from pathlib import Path

import numpy as np
import pytest

import tfcore.compat.v1 as tf

EXAMPLE = Path(__file__).parents[2] / "examples" / "digits" / "saved_model"


@pytest.mark.parametrize("path", [EXAMPLE, EXAMPLE / "saved_model.pb"])
def test_inspect_a_saved_model(cli, path):
    signature = cli("inspect", path, "--json").json()["signatures"]["serving_default"]
    assert signature["inputs"]["pixels"].items() >= {"dtype": "float32", "optional": False}.items()
    assert signature["outputs"]["digit"]["shape"] == [None]
    assert "input   pixels      float32 [?, 64]" in cli("inspect", path).out


@pytest.mark.parametrize("name", ["graph.pb", "graph.pbtxt"])
def test_inspect_ignores_a_loops_leftovers(cli, fixtures, name):
    report = cli("inspect", fixtures / "tf1_control_flow" / name, "--json").json()
    assert (list(report["inputs"]), list(report["outputs"])) == (["x"], ["sums"])


def test_inspect_ignores_housekeeping(cli, freeze):
    def build(x):
        scale = tf.placeholder_with_default(2.0, [], "scale")
        tf.Variable(tf.zeros([3]))
        tf.constant(1, name="unused")
        tf.nn.top_k(x * scale, name="top")
        return {}

    report = cli("inspect", freeze(build, x=(tf.float32, [None, 5])), "--json").json()
    assert {name: port["optional"] for name, port in report["inputs"].items()} == {
        "x": False,
        "scale": True,
    }
    assert {name: port["shape"] for name, port in report["outputs"].items()} == {
        "top": [None, 1],
        "top:1": [None, 1],
    }


def test_check_passes_a_supported_model(cli):
    outcome = cli("check", EXAMPLE, "--json")
    assert (outcome.status, outcome.json()["missing"]) == (0, [])
    assert "MatMul" in outcome.json()["ops"]


@pytest.fixture
def exotic(freeze):
    """Has two ops that tfcore lacks, and one with a dtype that no kernel takes."""
    path = freeze(
        lambda x, z: {"y": x, "w": tf.nn.relu(z, "relu")}, x=(tf.float32, [1]), z=(tf.float32, [1])
    )
    graph_def = tf.GraphDef.FromString(path.read_bytes())
    graph_def.node.add(name="a", op="Addons>Gelu", input=["y"])
    graph_def.node.add(name="b", op="Mystery", input=["a"])
    graph_def.node.add(name="c", op="Mystery", input=["b"])
    graph_def.node.add(name="q", op="Placeholder").attr["dtype"].type = tf.qint8.as_datatype_enum
    graph_def.node.add(name="axis", op="Placeholder").attr["dtype"].type = tf.int32.as_datatype_enum
    total = graph_def.node.add(name="total", op="Sum", input=["q", "axis"])
    total.attr["T"].type = tf.qint8.as_datatype_enum
    path.write_bytes(graph_def.SerializeToString())
    return path


def test_check_lists_everything_at_once(cli, exotic):
    outcome = cli("check", exotic, "--json")
    gelu, mystery, total = outcome.json()["missing"]
    assert (outcome.status, outcome.json()["supported"]) == (1, False)
    assert (gelu["provider"], mystery["op"], mystery["nodes"]) == (
        "tensorflow-addons",
        "Mystery",
        2,
    )
    assert total["op"] == "Sum" and "qint8" in total["reason"]
    assert "it comes from tensorflow-addons" in cli("check", exotic).out
    assert cli("check", exotic, "--fetch", "w").status == 0


def test_other_commands_cope_with_missing_ops(cli, exotic):
    assert cli("inspect", exotic, "--json").json()["outputs"]["c"]["dtype"] is None
    np.save("in.npy", [1])
    message = cli("run", exotic, "-i", "x=in.npy", "--fetch", "c").refusal()
    assert "Addons>Gelu" in message and "Mystery" in message


@pytest.mark.parametrize("command", ["inspect", "check", "run", "compare"])
def test_a_damaged_model(cli, tmp_path, command):
    (tmp_path / "saved_model.pb").write_bytes((EXAMPLE / "saved_model.pb").read_bytes()[:999])
    assert "damaged" in cli(command, tmp_path).refusal()


def test_info(cli):
    report = cli("info", "--json").json()
    assert (report["version"], report["devices"]) == (tf.__version__, ["/physical_device:CPU:0"])
    assert report["instruction_set"] in ("baseline", "avx2", "avx512", "neon")
    assert report["threads"] >= 1
    assert report["build"] == tf.sysconfig.get_build_info()
    assert report["instruction_set"] in cli("info").out
