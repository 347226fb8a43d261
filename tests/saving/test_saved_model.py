import pathlib

import numpy as np
import pytest

import tfcore as tf
from tests.saving.models import CASES, X, assert_same, check_round_trip, numeric, values_of

FIXTURES = pathlib.Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("case", CASES)
def test_saving_and_saving_again(case, tmp_path):
    check_round_trip(case, tmp_path, tf, tf, tf)


@pytest.mark.parametrize(
    "name", ["keras_cnn", "keras2_optimizer", "tf2_control_flow", "tf2_module", "tf2_tables"]
)
def test_tensorflows_models_can_be_saved_again(name, tmp_path):
    loaded = tf.saved_model.load(FIXTURES / name / "saved_model")
    tf.saved_model.save(loaded, tmp_path)
    again = tf.saved_model.load(tmp_path)
    assert list(again.signatures) == list(loaded.signatures)
    for key, signature in loaded.signatures.items():
        inputs = {
            name: tf.fill(
                [d or 2 for d in spec.shape],
                "a" if spec.dtype == tf.string else tf.ones([], spec.dtype),
            )
            for name, spec in signature.structured_input_signature[1].items()
        }
        assert_same(
            values_of(tf, again.signatures[key](**inputs)), values_of(tf, signature(**inputs))
        )


def test_two_loaded_models_with_the_same_function_names_work_in_one_function(tmp_path):
    model, _ = numeric(tf, tmp_path)
    tf.saved_model.save(model, tmp_path / "a")
    path = tmp_path / "a" / "saved_model.pb"
    first = tf.saved_model.load(tmp_path / "a")
    path.write_bytes(path.read_bytes().replace(b"Tanh", b"Sinh"))
    second = tf.saved_model.load(tmp_path / "a")
    both = tf.Module()
    both.parts = first, second
    both.run = tf.function(lambda x: [m.serve(x)["y"] for m in both.parts], [tf.TensorSpec([2, 3])])
    expected = [part.serve(X)["y"].numpy() for part in both.parts]
    assert not np.allclose(*expected)
    tf.saved_model.save(both, tmp_path / "b")
    assert_same(values_of(tf, tf.saved_model.load(tmp_path / "b").run(X)), expected)


def test_a_signature_of_tensorflow_1_works_in_a_function():
    signature = tf.saved_model.load(FIXTURES / "tf1_model" / "saved_model", ["serve"]).signatures[
        "serving_default"
    ]
    inputs = dict(np.load(FIXTURES / "tf1_model" / "inputs.npz"))
    inputs = {name: inputs[name] for name in signature.structured_input_signature[1]}
    traced = tf.function(lambda **values: signature(**values))
    assert_same(values_of(tf, traced(**inputs)), values_of(tf, signature(**inputs)))


def test_names_of_inputs_and_outputs(tmp_path):
    model = tf.Module()
    function = tf.function(lambda pair, scale, k=3: (pair[0] * scale, pair[1] * k))
    spec = tf.TensorSpec([])
    concrete = function.get_concrete_function((spec, spec), tf.TensorSpec([], name="Scale"))
    model.concrete = concrete
    tf.saved_model.save(model, tmp_path, {"other": concrete})
    loaded = tf.saved_model.load(tmp_path)
    outputs = loaded.signatures["other"](pair=1.0, pair_1=2.0, Scale=5.0)
    assert {key: float(value) for key, value in outputs.items()} == {"output_0": 5, "output_1": 6}
    assert float(loaded.concrete((tf.ones([]), tf.ones([])), tf.constant(4.0))[0]) == 4


def test_a_refused_model_leaves_the_folder_as_it_was(tmp_path):
    model, _ = numeric(tf, tmp_path)
    tf.saved_model.save(model, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(ValueError, match="input_signature"):
        tf.saved_model.save(model, tmp_path, model.repeat)
    with pytest.raises(ValueError, match="must return a tensor"):
        tf.saved_model.save(model, tmp_path, tf.function(lambda: {"a": [1, 2]}, []))
    with pytest.raises(ValueError, match=r"tf\.Module"):
        tf.saved_model.save(model.serve, tmp_path)
    model.file = tf.saved_model.Asset(tmp_path / "absent")
    with pytest.raises(tf.errors.NotFoundError, match="absent"):
        tf.saved_model.save(model, tmp_path)
    stray = tf.Variable(1.0, name="stray")
    model.f = tf.function(lambda: stray + 1, [])
    with pytest.raises(AssertionError, match=r"'f' uses .* 'untracked' resource"):
        tf.saved_model.save(model, tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_saving_to_another_filesystem(tmp_path):
    model, signatures = CASES["textual"][0](tf, tmp_path)
    tf.saved_model.save(model, "ram://saving/model", signatures)
    assert tf.saved_model.load("ram://saving/model").serve(["dog"])["ids"].numpy().tolist() == [1]
    tf.io.gfile.rmtree("ram://saving")


def test_a_model_that_is_loaded_in_a_graph_runs_in_its_session(tmp_path):
    model, _ = CASES["textual"][0](tf, tmp_path)
    model.inner, _ = numeric(tf, tmp_path)
    tf.saved_model.save(model, tmp_path)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        loaded = tf.saved_model.load(tmp_path)
        x = tf.compat.v1.placeholder(tf.float32, [None, 3])
        ids, y = session.run([loaded.serve(["dog"])["ids"], loaded.inner.serve(x)["y"]], {x: X})
        with pytest.raises(tf.errors.OpError, match="resource"):
            session.graph.as_graph_def()
    assert_same([ids, y], [[1], model.inner.serve(X)["y"].numpy()])
