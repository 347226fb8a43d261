import json
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf
from tests.processes import preloading, run_arguments, run_python

HERE = Path(__file__).parent
FIXTURES = HERE.parent / "fixtures"


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the faults are made with LD_PRELOAD")
    folder = tmp_path_factory.mktemp("broken")
    library, preload = preloading(HERE / "faults.c", folder)
    arguments = "-W", "ignore::DeprecationWarning", HERE / "broken_saves.py", library, folder
    return json.loads(run_arguments(*arguments, LD_PRELOAD=preload, PYTHONDONTWRITEBYTECODE="1"))


def test_a_kill_at_any_step_leaves_the_old_or_the_new(findings):
    for name, versions in findings["killed"].items():
        assert versions == sorted(versions) and set(versions) == {0, 1}, name
    assert sum(map(len, findings["killed"].values())) >= 200


def test_a_disk_that_fills_at_any_step_leaves_the_old_or_the_new(findings):
    for name, versions in findings["filled"].items():
        assert versions == sorted(versions) and versions.count(0) >= 4, name


def test_files_are_synced_before_they_are_named_and_folders_after(findings):
    assert list(findings["unsynced"].values()) == [[]] * 6


def test_the_kernel_refusing_to_grow_a_file_loses_nothing(tmp_path):
    output = run_python(f"""
        import os, resource, tfcore as tf
        os.chdir({str(tmp_path)!r})
        model = tf.Module()
        model.weights = tf.Variable(tf.zeros([100_000]))
        manager = tf.train.CheckpointManager(tf.train.Checkpoint(model), "run", 1)
        saves = manager.save, lambda: tf.saved_model.save(model, "model")
        for save in saves:
            save()
        model.weights.assign_add(tf.ones([100_000]))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        for save in saves:
            try:
                save()
            except tf.errors.ResourceExhaustedError:
                print("full")
        manager.restore_or_initialize()
        print(float(model.weights[-1]), float(tf.saved_model.load("model").weights[-1]))
    """)
    assert output == "full\nfull\n0.0 0.0\n"
    assert not list(tmp_path.rglob(".tfcore*"))


class Versioned(tf.Module):
    def __init__(self, version):
        self.weights = tf.Variable(np.full(1000 + version, version, np.float32))
        self.parts = tf.function(lambda: (self.weights[-1], float(version)), input_signature=[])


def version_of(loaded):
    (version,) = set(map(float, loaded.parts()))
    return version


@pytest.mark.parametrize("kind", ["checkpoint", "model"])
def test_readers_and_savers_of_one_path_never_see_a_mixture(tmp_path, kind):
    models, path, done = [Versioned(0), Versioned(1)], tmp_path / "one", threading.Event()

    def save(model):
        if kind == "model":
            return tf.saved_model.save(model, path)
        return tf.train.Checkpoint(model).write(path)

    def read():
        if kind == "model":
            return version_of(tf.saved_model.load(path))
        values = tf.train.load_variable(path, "weights/.ATTRIBUTES/VARIABLE_VALUE")
        assert (values == len(values) - 1000).all()

    def keep_reading():
        while not done.is_set():
            read()

    save(models[0])
    with ThreadPoolExecutor(3) as pool:
        reader = pool.submit(keep_reading)
        try:
            list(pool.map(lambda model: [save(model) for _ in range(8)], models))
        finally:
            done.set()
        reader.result()
    read()


def test_an_open_checkpoint_outlasts_overwriting_and_pruning(tmp_path):
    variable = tf.Variable(1.0)
    checkpoint = tf.train.Checkpoint(v=variable)
    reader = tf.train.load_checkpoint(checkpoint.write(tmp_path / "a"))
    variable.assign(2.0)
    checkpoint.write(tmp_path / "a")
    shutil.rmtree(tmp_path)
    assert reader.get_tensor("v/.ATTRIBUTES/VARIABLE_VALUE") == 1


@pytest.mark.parametrize("name", ["tf1_model", "tf1_text_model", "tf2_tables", "keras_cnn"])
def test_a_loaded_model_outlasts_its_files(tmp_path, name):
    folder = shutil.copytree(FIXTURES / name / "saved_model", tmp_path / "model")
    (folder / "README").write_text("the user's own")
    identity = folder.stat().st_ino
    loaded = tf.saved_model.load(folder, "serve")
    run_python(f"""
        import tfcore as tf
        tf.saved_model.save(tf.train.Checkpoint(other=tf.Variable(7)), {str(folder)!r})
    """)
    assert int(tf.saved_model.load(folder).other) == 7
    assert sorted(os.listdir(folder)) == ["README", "assets", "saved_model.pb", "variables"]
    assert folder.stat().st_ino == identity
    for path in folder.rglob("*"):
        if path.is_file():
            path.write_bytes(b"")

    intact = tf.saved_model.load(FIXTURES / name / "saved_model", "serve")
    inputs = dict(np.load(FIXTURES / name / "inputs.npz"))
    calls = [model.signatures["serving_default"] for model in (loaded, intact)]
    np.testing.assert_equal(
        *({key: value.numpy() for key, value in call(**inputs).items()} for call in calls)
    )


@pytest.mark.parametrize("folder", ["ram://replaced", "memory://replaced"])
def test_a_remote_model_is_replaced(folder):
    pytest.importorskip("fsspec")
    for version in (0, 1):
        tf.saved_model.save(Versioned(version), folder)
        assert version_of(tf.saved_model.load(folder)) == version
    assert tf.io.gfile.listdir(folder) == ["assets", "saved_model.pb", "variables"]
    tf.io.gfile.rmtree(folder)


def test_pruning_knows_one_checkpoint_under_two_spellings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("link").symlink_to("run")
    tf.train.CheckpointManager(tf.train.Checkpoint(v=tf.Variable(0)), "run", 1).save()
    state = Path("run/checkpoint")
    for value, spelling in enumerate([tmp_path / "run", "./run/../run", "link"], 1):
        # As TensorFlow may write it.
        state.write_text(state.read_text().replace('"ckpt-1"', f'"{tmp_path}/run/ckpt-1"'))
        tf.train.CheckpointManager(tf.train.Checkpoint(v=tf.Variable(value)), spelling, 1).save()
        assert tf.train.load_variable("run", "v/.ATTRIBUTES/VARIABLE_VALUE") == value


def test_pruning_a_copy_spares_the_original(tmp_path):
    checkpoint = tf.train.Checkpoint(v=tf.Variable(0))
    first = tf.train.CheckpointManager(checkpoint, tmp_path / "run", 1).save()
    state = shutil.copytree(tmp_path / "run", tmp_path / "copy") / "checkpoint"
    state.write_text(state.read_text().replace('"ckpt-1"', f'"{first}"'))
    tf.train.CheckpointManager(checkpoint, tmp_path / "copy", 1).save()
    assert tf.train.latest_checkpoint(tmp_path / "run") == first


def test_a_manager_resumes_from_a_subfolder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkpoint = tf.train.Checkpoint(v=tf.Variable(0))
    for _ in range(2):
        path = tf.train.CheckpointManager(checkpoint, "run", 1, checkpoint_name="sub/a").save()
    assert tf.train.latest_checkpoint("run") == path
    assert sorted(os.listdir("run/sub")) == ["a-2.data-00000-of-00001", "a-2.index"]


def test_only_drafts_that_are_surely_abandoned_are_removed(tmp_path):
    recent, old = tmp_path / ".tfcore-0-1-2-3.tmp", tmp_path / ".tfcore-0-1-2-4.tmp"
    for draft in (recent, old):
        draft.write_text("from another machine")
    os.utime(old, (1e9, 1e9))
    tf.train.Checkpoint(v=tf.Variable(0)).write(tmp_path / "a")
    assert (recent.exists(), old.exists()) == (True, False)


ODD_NAMES = [
    "run[1]",
    "a*b?",
    "back\\slash",
    "50%s {x} 'q\"",
    "new\nline",
    "naïve 日本",
    "a:b#c",
    "~",
]


@pytest.mark.parametrize("name", [*ODD_NAMES, "latin\udce9"])
def test_paths_are_literal(tmp_path, monkeypatch, name):
    if sys.platform != "linux" and name not in ODD_NAMES:
        pytest.skip("names must be Unicode")
    monkeypatch.chdir(tmp_path)
    folder, stem = Path(name), name if name in ODD_NAMES else "plain"
    model = Versioned(3)
    checkpoint = tf.train.Checkpoint(model=model)
    for _ in range(2):
        latest = tf.train.CheckpointManager(checkpoint, folder, 1, checkpoint_name=stem).save()
    assert tf.train.latest_checkpoint(folder) == latest == f"{name}/{stem}-2"
    assert len(os.listdir(folder)) == 3
    checkpoint.restore(Path(latest)).assert_consumed()

    (folder / stem).write_text("one\ntwo\n")
    model.words = tf.saved_model.Asset(folder / stem)
    for _ in range(2):
        tf.saved_model.save(model, folder / "model")
    loaded = tf.saved_model.load(folder / "model")
    assert version_of(loaded) == 3
    assert tf.io.read_file(loaded.words.asset_path).numpy() == b"one\ntwo\n"

    lines = tf.data.TextLineDataset(folder / stem).cache(folder / "cache")
    lines.save(folder / "lines")
    with tf.io.TFRecordWriter(folder / "records") as writer:
        for line in tf.data.Dataset.load(folder / "lines"):
            writer.write(line.numpy())
    for dataset in (lines, tf.data.TFRecordDataset([folder / "records"])):
        assert list(dataset.as_numpy_iterator()) == [b"one", b"two"]

    old = shutil.copytree(FIXTURES / "checkpoint_v1", folder / "v1")
    assert tf.train.list_variables(old) == tf.train.list_variables(FIXTURES / "checkpoint_v1")


def test_a_prefix_is_no_pattern(tmp_path):
    tf.train.Checkpoint(v=tf.Variable(0)).write(tmp_path / "a1")
    for name in ("a[1]", "a?", "a*"):
        with pytest.raises(tf.errors.NotFoundError):
            tf.train.load_checkpoint(tmp_path / name)
