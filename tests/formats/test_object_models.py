"""SavedModels of TensorFlow 2. scripts/fixture_models defines them."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfcore as tf
from tests.formats.support import FIXTURES, arrays, assert_same, copy_model, load, model_path

WEIGHTS = np.float32([[1, 2], [3, 4], [5, 6]])


@pytest.fixture
def module():
    return load("tf2_module")


def vector(*values):
    return np.float32(values)


@pytest.mark.parametrize(
    "name", sorted(path.parent.name for path in FIXTURES.glob("*/saved_model"))
)
def test_default_signature_gives_tensorflows_answer(name):
    outputs = load(name).signatures["serving_default"](**arrays(name, "inputs.npz"))
    expected = arrays(name)
    assert outputs.keys() == expected.keys()
    for key, value in expected.items():
        assert (outputs[key].dtype, outputs[key].shape) == (value.dtype, value.shape)
        np.testing.assert_allclose(outputs[key], value, rtol=1e-5, atol=1e-6)


def test_example_reads_its_digits():
    folder = FIXTURES.parents[1] / "examples" / "digits"
    pixels = np.loadtxt(folder / "images.csv", delimiter=",")
    assert_same(tf.saved_model.load(folder / "saved_model").serve(pixels)["digit"], np.arange(10))


def test_loading_imports_no_protobuf():
    code = "import sys, tfcore as t; [*map(t.saved_model.load, sys.argv[1:])]; print(*sys.modules)"
    paths = [model_path("legacy_optimizer"), model_path("tf1_text_model")]
    modules = subprocess.check_output([sys.executable, "-c", code, *paths], text=True).split()
    assert "tfcore.saved_model" in modules and "google.protobuf" not in modules


def test_variables_and_containers(module):
    assert_same(module.weights, WEIGHTS)
    assert module.weights.name == "weights:0"
    assert module.by_name["same"] is module.weights
    assert module.by_name["title"].numpy() == b"tfcore"
    assert module.pair[1] is module.layers[1].bias
    assert sorted(v.name for v in module.trainable_variables) == ["bias:0", "weights:0"]
    assert len(module.variables) == 4
    assert module.tensorflow_version.startswith("2.")


def test_calls_see_assignments(module):
    x = np.float32([[1, 0, 2]])
    assert_same(module(x), x @ WEIGHTS + vector(100.5, 199.5))
    module.weights.assign(-WEIGHTS)
    assert_same(module(x=[[1, 0, 2]]), x @ -WEIGHTS + vector(100.5, 199.5))


def test_state_lasts_and_is_the_models_own(module):
    assert int(module.count_up(2)["count"]) == 7
    assert int(module.signatures["count_up"](step=3)["count"]) == 10
    assert int(module.count) == 10
    assert int(load("tf2_module").count) == 5


def test_first_calls_from_many_threads(module):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(module.count_up, [1] * 200))
    assert int(module.count) == 205


def test_the_trace_is_chosen_by_the_arguments(module):
    x = vector(1, 2)
    assert_same(module.scale(x), x * 2)
    assert_same(module.scale([1.0, 2.0], negate=True), x * -2)
    assert_same(module.scale(factor=5.0, x=x), x * 5)
    assert_same(module.scale(np.int32([1, 2]), 3), np.int32([3, 6]))
    assert_same(module.scale.concrete_functions[0](x), x * 2)
    with pytest.raises(ValueError, match=r"none of the saved traces of scale(.|\n)*not float64"):
        module.scale(np.zeros(2))
    with pytest.raises(TypeError, match="unexpected keyword argument 'gain'"):
        module.scale(x, gain=1)


def test_nested_arguments_and_results(module):
    parts = {"a": vector(1, 2), "b": [vector(3, 4), vector(5, 6)]}
    result = module.nested(parts, vector(7, 8), y=vector(1), z=vector(10))
    assert_same(result["total"], vector(7531, 8642))
    extremes, nothing, (difference,) = result["more"]
    assert (float(extremes.low), float(extremes.high), nothing) == (7531, 8642, None)
    assert_same(difference, vector(9))
    with pytest.raises(ValueError, match=r"parts\['b'\] must be a list or tuple of 2"):
        module.nested(parts | {"b": []}, vector(7, 8), y=vector(1), z=vector(10))


def test_sparse_ragged_and_variable_arguments(module):
    sparse = module.sparsify([0, 3, 0, 4])
    assert_same(sparse.indices, np.int64([[1], [3]]))
    assert_same(sparse.dense_shape, np.int64([4]))
    assert_same(module.sparse_values(sparse), vector(6, 8))
    ragged = module.split([1, 2, 3])
    assert_same(ragged.flat_values, vector(1, 2, 3))
    assert_same(ragged.nested_row_splits[0], np.int64([0, 1, 3]))
    variable = tf.Variable(4.0)
    module.bump(variable)
    assert float(variable) == 5


def test_concrete_function_takes_positions_and_names(module):
    assert_same(module.subtract(vector(5), b=vector(2)), vector(3))
    assert_same(module.signatures["subtract"](b=vector(2), a=vector(5))["output_0"], vector(3))


def test_signature_describes_itself(module):
    serve = module.signatures["serving_default"]
    assert serve.structured_input_signature == ((), {"x": tf.TensorSpec([None, 3], name="x")})
    assert serve.structured_outputs == {"output_0": tf.TensorSpec([None, 2], name="output_0")}
    assert serve.output_shapes == {"output_0": tf.TensorShape([None, 2])}
    assert serve.output_dtypes == {"output_0": tf.float32}
    assert [(item.name, item.shape) for item in serve.inputs] == [("x:0", [None, 3])]
    assert [item.dtype for item in serve.outputs] == [tf.float32]
    assert [variable.name for variable in serve.variables] == ["weights:0", "bias:0"]
    assert serve(np.zeros((1, 3)))["output_0"].dtype == tf.float32


@pytest.mark.parametrize(
    ("key", "args", "kwargs", "error", "message"),
    [
        (
            "serving_default",
            [],
            {"y": 1},
            TypeError,
            r"unexpected input 'y' and is missing 'x'.*x: float32 \(None, 3\)",
        ),
        ("serving_default", [WEIGHTS.T], {"x": WEIGHTS.T}, TypeError, "two values for 'x'"),
        ("subtract", [1, 2], {}, TypeError, "takes 0 of its inputs by position"),
        (
            "serving_default",
            [WEIGHTS],
            {},
            tf.errors.InvalidArgumentError,
            r"x must have shape \(None, 3\), not \(3, 2\)",
        ),
        (
            "serving_default",
            [tf.constant([[1, 2, 3]])],
            {},
            tf.errors.InvalidArgumentError,
            "x must be float32, not int32",
        ),
        ("count_up", [np.float32(1.5)], {}, tf.errors.InvalidArgumentError, "cannot hold"),
        ("count_up", ["one"], {}, tf.errors.InvalidArgumentError, "step is not a valid tensor"),
        ("other", [], {}, KeyError, "It has: .*count_up"),
    ],
)
def test_wrong_calls_of_a_signature(module, key, args, kwargs, error, message):
    with pytest.raises(error, match=message):
        module.signatures[key](*args, **kwargs)


def test_tables_and_assets(tmp_path, monkeypatch):
    copy_model("tf2_tables", tmp_path).rename(tmp_path / "a [b]*")
    monkeypatch.chdir(tmp_path)
    first, second = tf.saved_model.load("a [b]*"), tf.saved_model.load("a [b]*")
    monkeypatch.chdir(FIXTURES)
    assert first.read().numpy() == b"red\ngreen\nblue\n"
    assert first.file.asset_path.numpy() == bytes(tmp_path / "a [b]*" / "assets" / "words.txt")
    assert first.vote(["pink", "red"]) is None
    assert_same(first.look_up(["pink", "red"])["votes"], np.int64([10, 1]))
    assert_same(second.look_up(["pink", "red"])["votes"], np.int64([9, 0]))


@pytest.mark.parametrize("name", ["keras2_optimizer", "legacy_optimizer"])
def test_optimizer_goes_on_where_keras_stopped(name):
    model, step = load(name), arrays(name, "next_step.npz")
    assert isinstance(model.optimizer, tf.optimizers.Adam)
    assert int(model.optimizer.iterations) == 3
    kernel, bias = model.trainable_variables
    model.optimizer.apply_gradients(
        [(step["kernel_gradient"], kernel), (step["bias_gradient"], bias)]
    )
    x = arrays(name, "inputs.npz")["x"]
    np.testing.assert_allclose(model(x), x @ step["kernel"] + step["bias"], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("name", ["keras3_optimizer", "keras2_optimizer", "legacy_optimizer"])
def test_optimizer_state_without_metadata(name, tmp_path):
    folder = copy_model(name, tmp_path)
    (folder / "keras_metadata.pb").unlink(missing_ok=True)
    optimizer, saved = tf.saved_model.load(folder).optimizer, arrays(name, "next_step.npz")
    assert int(optimizer.iterations) == 3
    assert float(optimizer.learning_rate) == pytest.approx(0.05)
    assert len(optimizer.variables) == sum(key.startswith("state_") for key in saved)
    for index, variable in enumerate(optimizer.variables):
        assert_same(variable, saved[f"state_{index}"])


def test_legacy_slots():
    model, saved = load("legacy_optimizer"), arrays("legacy_optimizer", "next_step.npz")
    assert model.optimizer.get_slot_names() == ["m", "v"]
    assert_same(model.optimizer.get_slot(model.variables[1], "v"), saved["state_4"])
