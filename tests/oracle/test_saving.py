"""Each runtime reads what the other writes."""

import numpy as np
import pytest
import tensorflow

import tfcore
from tests.saving.models import CASES, X, assert_same, check_round_trip, numeric, textual

DIRECTIONS = pytest.mark.parametrize(
    ("writer", "reader"), [(tfcore, tensorflow), (tensorflow, tfcore)], ids=["to", "from"]
)


@DIRECTIONS
@pytest.mark.parametrize("case", CASES)
def test_saved_models_there_and_back(case, writer, reader, tmp_path):
    check_round_trip(case, tmp_path, writer, reader, writer)


@DIRECTIONS
def test_a_loaded_model_can_be_fine_tuned(writer, reader, tmp_path):
    def gradients(tf, model):
        with tf.GradientTape() as tape:
            x = tf.constant(X)
            loss = tf.reduce_sum(model.serve(x)["wide"]) + model.repeat(x, tf.constant(3)).total
        return [g.numpy() for g in tape.gradient(loss, [layer.w for layer in model.layers])]

    model, signatures = numeric(writer, tmp_path)
    writer.saved_model.save(model, str(tmp_path), signatures)
    assert_same(gradients(reader, reader.saved_model.load(str(tmp_path))), gradients(writer, model))


@DIRECTIONS
def test_checkpoints_with_tables_and_a_manager(writer, reader, tmp_path):
    def make(tf):
        parts = {"numeric": numeric(tf, tmp_path)[0], "textual": textual(tf, tmp_path)[0]}
        checkpoint = tf.train.Checkpoint(**parts)
        return checkpoint, tf.train.CheckpointManager(checkpoint, str(tmp_path / "run"), 2)

    first, manager = make(writer)
    first.numeric.layers[1].w.assign(np.eye(3, dtype="f"))
    first.textual.counts.insert(["new"], writer.constant([9], writer.int64))
    paths = [manager.save() for _ in range(2)]
    second, manager = make(reader)
    second.restore(manager.latest_checkpoint).assert_consumed()
    np.testing.assert_array_equal(second.numeric.layers[1].w.numpy(), np.eye(3))
    assert int(second.textual.counts.lookup(reader.constant("new"))) == 9
    assert manager.save().endswith("ckpt-3")
    assert manager.checkpoints[0] == paths[1]
    listings = [tensorflow.train.list_variables(path) for path in manager.checkpoints]
    assert listings[0] == listings[1]


@DIRECTIONS
@pytest.mark.parametrize("name", ["SGD", "Adam", "RMSprop", "Nadam", "Ftrl"])
def test_training_resumes_in_the_other_runtime(name, writer, reader, tmp_path):
    def make(tf):
        options = {"momentum": 0.9} if name == "SGD" else {}
        optimizer = getattr(tf.keras.optimizers, name)(0.1, **options)
        return tf.train.Checkpoint(w=tf.Variable(X), optimizer=optimizer)

    def train(state):
        for _ in range(3):
            state.optimizer.apply_gradients([(state.w * state.w - 0.5, state.w)])
        return [state.w.numpy()]

    first, second = make(writer), make(reader)
    train(first)
    status = second.restore(first.save(str(tmp_path / "c")))
    assert_same(train(second), train(first))
    status.assert_consumed()


@pytest.mark.parametrize("is_writing", [True, False])
def test_training_resumes_in_keras_2_and_from_it(is_writing, tmp_path, monkeypatch):
    keras = pytest.importorskip("tf_keras")
    if is_writing:
        monkeypatch.setenv("TF_USE_LEGACY_KERAS", "1")
    states = [
        tf.train.Checkpoint(w=tf.Variable(X), optimizer=optimizers.Adam(0.1))
        for tf, optimizers in [(tfcore, tfcore.optimizers), (tensorflow, keras.optimizers)]
    ]
    first, second = states if is_writing else states[::-1]

    def step(state):
        state.optimizer.apply_gradients([(state.w * state.w, state.w)])
        return [state.w.numpy()]

    step(first)
    second.optimizer.build([second.w])
    second.restore(first.save(str(tmp_path / "c"))).assert_existing_objects_matched()
    assert_same(step(second), step(first))
