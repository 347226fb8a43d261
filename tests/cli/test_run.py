"""`tfcore run`: models, outputs, batches and mistakes."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf

COLUMN = (tf.float32, [None])
CASES = sorted((Path(__file__).parents[1] / "fixtures").glob("*/case.json"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.parent.name)
def test_models_give_tensorflows_answers(cli, path):
    case, folder = json.loads(path.read_text()), path.parent
    options = ["--signature", case["signature"]] if "signature" in case else []
    with np.load(folder / "inputs.npz") as inputs:
        for key, name in case["feeds"].items():
            np.save(f"{key}.npy", inputs[key])
            options += ["--input", f"{name}={key}.npy"]
    outcome = cli("run", folder / case["model"], *options, "--output", "out.npz")
    assert outcome.status == 0, outcome.err
    with np.load("out.npz") as outputs, np.load(folder / "expected.npz") as expected:
        for key, name in case["fetches"].items():
            actual = outputs[name.removesuffix(":0")]
            if actual.dtype.kind == "f":
                np.testing.assert_allclose(actual, expected[key], case["rtol"], case["atol"])
            else:
                np.testing.assert_array_equal(actual, expected[key], strict=True)


def test_python_dash_m_runs_the_example():
    example = Path(__file__).parents[2] / "examples" / "digits"
    arguments = ["run", example / "saved_model", "--input", example / "images.csv"]
    result = subprocess.run(
        [sys.executable, "-m", "tfcore", *arguments], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "digit: int64 [10]\n[0 1 2 3 4 5 6 7 8 9]" in result.stdout


def test_every_output_format(cli, freeze):
    model = freeze(lambda x: {"file": x / 10, "top": tf.argmax(x, 1)}, x=(tf.float32, [None, 2]))
    np.save("in.npy", [[1, 2], [np.inf, 3]])
    for name in ("out.csv", "out.json", "out.npz"):
        assert cli("run", model, "-i", "in.npy", "-o", name).status == 0
    assert cli("run", model, "-i", "x=in.npy", "-o", "OUT.NPY", "--fetch", "top").status == 0
    assert Path("out.csv").read_text() == "file_0,file_1,top\n0.1,0.2,1\ninf,0.3,0\n"
    assert json.loads(Path("out.json").read_text()) == {
        "file": [[0.1, 0.2], ["Infinity", 0.3]],
        "top": [1, 0],
    }
    with np.load("out.npz") as archive:
        assert (archive["file"].dtype, archive["top"].tolist()) == (np.float32, [1, 0])
    assert np.load("OUT.NPY").tolist() == [1, 0]


def test_strings_stay_text_in_a_spreadsheet(echo):
    risky = ["=1+1", "+1", "-1", "@A1", "\t=1", " =1", "007", "1/2", "TRUE", "Mar 1", "'x"]
    safe = ["cat", 'a,"b"\nc', "a;=1", "é", "", "market"]
    assert (
        echo("in.json", json.dumps(risky + safe), "-o", "out.csv", x=(tf.string, [None])).status
        == 0
    )
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["x_out", *("'" + text for text in risky), *safe]


@pytest.mark.parametrize(("name", "b64"), [("out.csv", "/w=="), ("out.npy", "YQA=")])
def test_a_failed_write_leaves_the_old_file(echo, tmp_path, name, b64):
    (tmp_path / name).write_text("old")
    outcome = echo("in.json", json.dumps([{"b64": b64}]), "-o", name, x=(tf.string, [None]))
    assert "Use .json" in outcome.refusal()
    assert (tmp_path / name).read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {name, "in.json", "graph.pb"}


def test_a_long_input_shows_progress(cli, freeze):
    np.save("in.npy", np.arange(20_001.0))
    arguments = ["run", freeze(lambda x: {"y": x * 2}, x=COLUMN), "-i", "in.npy", "-o", "out.npy"]
    assert "running: 20,001 of 20,001 rows (100%)" in cli(*arguments).err
    np.testing.assert_array_equal(np.load("out.npy"), np.arange(20_001.0) * 2)
    assert cli(*arguments, "--quiet").err == ""


@pytest.mark.parametrize(
    ("model", "reference"),
    [
        (lambda x: x - tf.reduce_mean(x), lambda x: x - x.mean()),
        (lambda x: x[::-1], lambda x: x[::-1]),
        (tf.reduce_sum, np.sum),
        (lambda x: tf.reshape(x, [10, 10]), lambda x: x.reshape(10, 10)),
    ],
)
def test_rows_that_depend_on_each_other_run_together(cli, freeze, model, reference):
    values = np.arange(100.0)
    np.save("in.npy", values)
    outcome = cli("run", freeze(lambda x: {"y": model(x)}, x=COLUMN), "-i", "in.npy", "--json")
    np.testing.assert_array_equal(outcome.json()["y"], reference(values))


def test_a_given_batch_size_is_obeyed(cli, freeze):
    np.save("in.npy", np.arange(5.0))
    model = freeze(lambda x: {"y": x[::-1], "sum": tf.reduce_sum(x)}, x=COLUMN)
    arguments = ["run", model, "-i", "in.npy", "--json", "--batch-size", 2]
    assert cli(*arguments, "--fetch", "y").json() == {"y": [1, 0, 3, 2, 4]}
    assert "'sum' does not have a row" in cli(*arguments).refusal()


def test_inner_tensors_may_be_fed_and_fetched(cli, freeze):
    model = freeze(lambda x: {"y": tf.square(tf.negative(x, "a"), "b") + 1}, x=COLUMN)
    np.save("in.npy", [3])
    assert cli("run", model, "-i", "a:0=in.npy", "--fetch", "b", "--json").json() == {"b": [9]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing", "no model at nothing"),
        (".", "no SavedModel at ."),
        ("in.npy", "in.npy"),
        ("graph.pb", "no value was given for 'first' (float32 [?]), 'second'"),
        (
            "graph.pb -i frist=in.npy",
            "no input 'frist'. Its inputs are: 'first', 'second'. Did you mean 'first'?",
        ),
        ("graph.pb -i first=gone.npy", "no input file gone.npy"),
        ("graph.pb -i first=", "is a folder"),
        ("graph.pb -i in.npy", "--input NAME=in.npy"),
        ("graph.pb -i first=in.npy -i first=in.npy", "given twice"),
        ("graph.pb -i first=in.npy -i second=short.npy", "[3]"),
        ("graph.pb --fetch z", "no output 'z'"),
        ("graph.pb --signature s", "no signature 's'"),
        ("graph.pb --tags serve", "--tags is for SavedModels"),
        ("graph.pb -o out.txt", "must end in"),
        ("graph.pb -o out.npy", "holds one array"),
        ("graph.pb -o gone/out.npz", "no folder gone"),
        ("graph.pb -i first=in.npy --fetch a -o in.npy", "is an input too"),
        ("graph.pb -i first=in.npy -i second=in.npy -o out.csv", "number of rows"),
    ],
)
def test_mistakes(cli, freeze, arguments, message):
    freeze(
        lambda first, second: {"a": first + second, "b": tf.size(first)},
        first=COLUMN,
        second=COLUMN,
    )
    np.save("in.npy", [1, 2, 3])
    np.save("short.npy", [1, 2])
    assert message in cli("run", *arguments.split()).refusal()


def test_a_wrong_signature_or_tag_lists_the_right_ones(cli, fixtures):
    model = fixtures / "tf2_module" / "saved_model"
    assert "'serving_default'" in cli("run", model, "--signature", "predict").refusal()
    assert "may be: 'serve'" in cli("run", model, "--tags", "train").refusal()
