import copy
import gc
import os

import numpy as np
import pytest

import tfcore as tf


class Lazy(tf.Module):
    """Makes its variables when first called: one as an attribute, and others as items."""

    def __init__(self):
        super().__init__()
        self.scale = None
        self.offsets = []
        self.named = {}

    def __call__(self, x):
        if self.scale is None:
            self.scale = tf.Variable(tf.ones_like(x))
            self.offsets.append(tf.Variable(0.0))
            self.named["inner"] = tf.train.Checkpoint(bias=tf.Variable(0.0))
        return x * self.scale + self.offsets[0] + self.named["inner"].bias


@pytest.fixture
def saved(tmp_path):
    model = Lazy()
    model(tf.ones([2]))
    model.scale.assign([2, 3])
    model.offsets[0].assign(10)
    model.named["inner"].bias.assign(100)
    return tf.train.Checkpoint(model=model).save(tmp_path / "ckpt")


def test_keys_follow_the_attributes(saved):
    keys = [
        key.removesuffix("/.ATTRIBUTES/VARIABLE_VALUE") for key, _ in tf.train.list_variables(saved)
    ]
    assert keys == [
        "_CHECKPOINTABLE_OBJECT_GRAPH",
        "model/named/inner/bias",
        "model/offsets/0",
        "model/scale",
        "save_counter",
    ]
    assert tf.train.latest_checkpoint(os.path.dirname(saved)) == saved


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_variables_made_later_are_restored_before_their_first_use(saved, wrap):
    model = Lazy()
    status = tf.train.Checkpoint(model=model).restore(saved)
    status.assert_existing_objects_matched()
    with pytest.raises(AssertionError, match="model/scale"):
        status.assert_consumed()
    del status
    gc.collect()
    assert wrap(model)(tf.ones([2])).numpy().tolist() == [112, 113]
    model.scale.assign([0, 0])
    model.other = tf.Variable(1.0)
    assert model(tf.ones([2])).numpy().tolist() == [110, 110]


def test_assertions(saved):
    model = Lazy()
    model(tf.ones([2]))
    tf.train.Checkpoint(model=model).restore(saved).assert_consumed().assert_nontrivial_match()
    model.extra = tf.Variable(1)
    with pytest.raises(AssertionError, match="model/extra"):
        tf.train.Checkpoint(model=model).restore(saved).assert_existing_objects_matched()
    with pytest.raises(AssertionError, match="Nothing except the root"):
        tf.train.Checkpoint(net=model).restore(saved).expect_partial().assert_nontrivial_match()
    with pytest.raises(AssertionError, match="No checkpoint"):
        tf.train.Checkpoint(model=model).restore(None).assert_consumed()
    with pytest.raises(tf.errors.NotFoundError):
        tf.train.Checkpoint(model=model).restore(saved + "0")


def test_unused_values_are_reported_unless_expected(saved, caplog):
    tf.train.Checkpoint().restore(saved).expect_partial()
    gc.collect()
    assert saved not in caplog.text
    tf.train.Checkpoint().restore(saved)
    gc.collect()
    assert "model/scale" in caplog.text


def test_a_mismatch_changes_nothing(tmp_path):
    path = tf.train.Checkpoint(a=tf.Variable(1.0), b=tf.Variable([1.0])).write(tmp_path / "c")
    a = tf.Variable(5.0)
    with pytest.raises(ValueError, match=r"shape \(2,\).*'b/.* shape \(1,\)"):
        tf.train.Checkpoint(a=a, b=tf.Variable([1.0, 2.0])).read(path)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"int32.*float32"):
        tf.train.Checkpoint(a=a, b=tf.Variable([1])).read(path)
    assert a.numpy() == 5


def test_root_sharing_cycles_and_other_state(tmp_path):
    class Note(tf.train.experimental.PythonState):
        text = b""

        def serialize(self):
            return self.text

        def deserialize(self, string_value):
            self.text = string_value

    def make():
        model = tf.Module()
        model.itself, model.note = model, Note()
        model.v = model.alias = tf.Variable("a")
        model.table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, 0.0)
        model.random = tf.random.Generator.from_seed(1)
        return model, tf.train.Checkpoint(model, step=tf.Variable(0))

    first, checkpoint = make()
    first.note.text = b"kept"
    first.v.assign("b")
    first.table.insert(np.int64([3]), [1.5])
    first.random.reset_from_seed(5)
    path = checkpoint.save(tmp_path / "c")
    second, checkpoint = make()
    checkpoint.restore(path).assert_consumed()
    assert (second.note.text, second.alias.numpy(), int(checkpoint.save_counter)) == (
        b"kept",
        b"b",
        1,
    )
    assert second.table.lookup(np.int64(3)) == 1.5
    np.testing.assert_array_equal(second.random.state, first.random.state)


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(ValueError, match="`step`, which is a int"):
        tf.train.Checkpoint(step=3)
    checkpoint = tf.train.Checkpoint(items={1: tf.Variable(1)})
    with pytest.raises(ValueError, match="keys are strings"):
        checkpoint.save(tmp_path / "c")
    assert int(checkpoint.save_counter) == 0


def test_write_in_a_function(tmp_path):
    v = tf.Variable(1)
    checkpoint = tf.train.Checkpoint(v=v)

    @tf.function
    def step(prefix):
        v.assign_add(1)
        return checkpoint.write(prefix)

    path = step(tf.constant(str(tmp_path / "c")))
    v.assign(0)
    checkpoint.read(path).assert_consumed()
    assert int(v) == 2


@pytest.mark.parametrize("scheme", ["", "ram://"])
def test_manager_keeps_the_newest_across_restarts(tmp_path, scheme):
    folder = f"{scheme}{tmp_path}/run"
    for start in (0, 3):
        step = tf.Variable(0)
        manager = tf.train.CheckpointManager(tf.train.Checkpoint(step=step), folder, 2)
        assert manager.restore_or_initialize() == (f"{folder}/ckpt-3" if start else None)
        assert int(step) == start
        for _ in range(3):
            step.assign_add(1)
            manager.save()
    assert manager.checkpoints == [f"{folder}/ckpt-5", f"{folder}/ckpt-6"]
    stems = {name.partition(".")[0] for name in tf.io.gfile.listdir(folder)}
    assert stems == {"checkpoint", "ckpt-5", "ckpt-6"}
    assert tf.train.latest_checkpoint(folder) == manager.latest_checkpoint
    tf.io.gfile.rmtree(folder)


def test_manager_intervals_and_preserved_checkpoints(tmp_path, monkeypatch):
    step = tf.Variable(0)
    monkeypatch.setattr("time.time", lambda: 1e9 + int(step) * 900)
    manager = tf.train.CheckpointManager(
        tf.train.Checkpoint(step=step), tmp_path, 1, 1, step_counter=step, checkpoint_interval=2
    )
    written = []
    for _ in range(11):
        written.append(manager.save(step) is not None)
        step.assign_add(1)
    assert written == [True, False] * 5 + [True]
    assert {path.stem for path in tmp_path.glob("*.index")} == {"ckpt-4", "ckpt-8", "ckpt-10"}


def test_module_finds_its_variables_and_names_them():
    class DenseLayer(tf.Module):
        def __init__(self, name=None):
            super().__init__(name)
            with self.name_scope:
                self.w = tf.Variable(1.0, name="w")
            self.frozen = tf.Variable(0.0, False)

        @tf.Module.with_name_scope
        def grow(self):
            self.inner = {"b": DenseLayer("b"), "a": [DenseLayer("a"), self]}

    layer = DenseLayer()
    layer.grow()
    names = [variable.name for variable in layer.trainable_variables]
    assert names == ["dense_layer/w:0", "dense_layer/a/w:0", "dense_layer/b/w:0"]
    assert [module.name for module in layer.submodules] == ["a", "b"]
    assert len(layer.non_trainable_variables) == 3
    twin = copy.deepcopy(layer)
    twin.w.assign(2.0)
    assert (float(layer.w), twin.inner["a"][1]) == (1, twin)


def test_an_older_variable_is_restored_once_it_is_appended(tmp_path):
    path = tf.train.Checkpoint(items=[tf.Variable(1.0)]).write(tmp_path / "c")
    variable, checkpoint = tf.Variable(0.0), tf.train.Checkpoint(items=[])
    checkpoint.read(path)
    assert variable.numpy() == 0
    checkpoint.items.append(variable)
    assert variable.numpy() == 1


def test_a_restore_that_is_put_off_outlasts_the_files(saved):
    model = Lazy()
    tf.train.Checkpoint(model=model).restore(saved)
    tf.train.Checkpoint(other=tf.Variable(tf.zeros([50]))).write(saved)
    tf.io.gfile.rmtree(os.path.dirname(saved))
    assert model(tf.ones([2])).numpy().tolist() == [112, 113]
