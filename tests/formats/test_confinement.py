"""A loaded model reads its own folder, and touches other files only if fed or allowed."""

import os
import re
import shutil
from pathlib import Path

import pytest

import tfcore as tf
from tests.formats.support import FIXTURES, arrays, copy_model, editing, model_path, save
from tfcore._cli import main

PATH = tf.TensorSpec([], tf.string)
refused = pytest.raises(tf.errors.PermissionDeniedError, match="TFCORE_ALLOWED_PATHS")


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "words").write_text("secret")
    save(folder / "weights", w=7.0)
    return folder


def export(tmp_path, body, **defaults):
    """A model whose function `f` takes one string."""

    def f(text=defaults.get("text", "")):  # noqa: B008
        result = body(text)
        return result if isinstance(result, tf.Tensor) else tf.constant(0)

    model = tf.Module()
    model.f = tf.function(f, input_signature=[PATH], autograph=False)
    tf.saved_model.save(model, tmp_path / "model", signatures=model.f)
    return tmp_path / "model"


def first(dataset):
    return dataset.take(1).get_single_element()


def fill_table(path):
    table = tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64)
    tf.raw_ops.InitializeTableFromTextFileV2(
        table_handle=table, filename=path, key_index=-2, value_index=-1
    )


def slices(names):
    return {"tensor_names": names, "shape_and_slices": [""]}


ops = tf.raw_ops
USES = {
    "ReadFile": ("words", tf.io.read_file),
    "WriteFile": ("new", lambda p: tf.io.write_file(p, "x")),
    "MatchingFiles": ("words", lambda p: ops.MatchingFiles(pattern=p)),
    "RestoreV2": (
        "weights",
        lambda p: ops.RestoreV2(prefix=p, **slices(["w"]), dtypes=["float32"]),
    ),
    "SaveV2": ("new", lambda p: ops.SaveV2(prefix=p, **slices(["w"]), tensors=[1.0])),
    "Save": ("new", lambda p: ops.Save(filename=p, tensor_names=["w"], data=[1.0])),
    "MergeV2Checkpoints": (
        "weights",
        lambda p: ops.MergeV2Checkpoints(checkpoint_prefixes=[p], destination_prefix=p + "-2"),
    ),
    "table": ("words", fill_table),
    "lines": ("words", lambda p: first(tf.data.TextLineDataset(p))),
    "records": ("words", lambda p: first(tf.data.FixedLengthRecordDataset(p, 2))),
    "cache": ("new", lambda p: first(tf.data.Dataset.range(2).cache(p))),
    "map": ("words", lambda p: first(tf.data.Dataset.from_tensors(p).map(tf.io.read_file))),
    "threads": (
        "words",
        lambda p: first(tf.data.Dataset.from_tensors(p).map(tf.io.read_file, 2).prefetch(1)),
    ),
}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("use", USES)
def test_a_path_of_its_own_is_refused_and_a_fed_one_is_used(use, tmp_path, outside):
    name, action = USES[use]
    path, before = str(outside / name), contents(outside)
    model = tf.saved_model.load(export(tmp_path, lambda _: action(tf.constant(path))))
    with refused:
        model.f("other")
    assert contents(outside) == before
    model.f(path)


def test_printing_to_a_file(tmp_path, outside):
    stream = f"file://{outside}/log"
    model = tf.saved_model.load(export(tmp_path, lambda x: tf.print(x, output_stream=stream)))
    with refused:
        model.f("text")
    assert not (outside / "log").exists()


def in_session(folder, **options):
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta = tf.compat.v1.saved_model.load(session, ["serve"], folder, **options)
        signature = meta.signature_def["serving_default"]
        return session.run(signature.outputs["output_0"].name, {signature.inputs["text"].name: ""})


def test_the_rule_follows_the_model(tmp_path, outside):
    folder = export(tmp_path, lambda _: tf.io.read_file(str(outside / "words")))
    model = tf.saved_model.load(folder)
    with refused:
        model.signatures["serving_default"](text=tf.constant(""))
    with refused:
        tf.function(lambda: model.f(""))()
    with refused:
        first(tf.data.Dataset.from_tensors("").map(model.f))
    with refused, tf.GradientTape():
        model.f("")
    with refused, tf.autodiff.ForwardAccumulator(tf.constant(1.0), tf.constant(1.0)):
        model.f("")
    with refused:
        in_session(folder)
    tf.saved_model.save(model, tmp_path / "again")
    assert b"confinement" not in (tmp_path / "again" / "saved_model.pb").read_bytes()
    with refused:
        tf.saved_model.load(tmp_path / "again").f("")


def test_paths_are_fed_through_the_callers_own_code(tmp_path, outside):
    model = tf.saved_model.load(export(tmp_path, tf.io.read_file))
    path = tf.constant(str(outside / "words"))
    assert tf.function(model.f)(path).numpy() == b"secret"
    files = tf.data.Dataset.list_files(f"{outside}/wo*")
    assert first(files.map(model.f, 2)).numpy() == b"secret"


def test_allowing(tmp_path, outside, monkeypatch):
    folder = export(tmp_path, lambda _: tf.io.read_file(str(outside / "words")))
    for allowed in ([outside], outside / "words", "/"):
        options = tf.saved_model.LoadOptions(allowed_paths=allowed)
        assert tf.saved_model.load(folder, options=options).f("").numpy() == b"secret"
    assert in_session(folder, allowed_paths=[outside]) == b"secret"
    with refused:
        in_session(folder, allowed_paths=[tmp_path / "out", outside / "word"])
    monkeypatch.setenv("TFCORE_ALLOWED_PATHS", f"ram://a/b::{outside}")
    assert in_session(folder) == b"secret"


def test_a_model_cannot_allow_itself(tmp_path, outside):
    folder = export(tmp_path, lambda _: tf.io.read_file(str(outside / "words")))
    with editing(folder) as meta:
        for function in meta.graph_def.library.function:
            for node in function.node_def:
                node.attr["tfcore_confinement"].list.s[:] = [b"/", b"/"]
    with refused:
        tf.saved_model.load(folder).f("")


def test_its_defaults_and_constants_are_not_fed(tmp_path, outside):
    path = str(outside / "words")
    with refused:
        tf.saved_model.load(export(tmp_path, tf.io.read_file, text=path)).f()
    captured = tf.constant([path] * 1000)
    with refused:
        tf.saved_model.load(export(tmp_path, lambda _: tf.io.read_file(captured[0]))).f("")


def test_its_own_folder_is_for_reading(tmp_path, outside, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A path that is computed from its reverse has not been fed.
    backwards = lambda text: tf.strings.reduce_join(tf.strings.split(text, "|")[::-1])  # noqa: E731
    folder = export(
        tmp_path, lambda text: tf.strings.reduce_join(ops.MatchingFiles(pattern=backwards(text)))
    )
    model = tf.saved_model.load("./model")
    assert model.f(f"/saved*|{folder}").numpy() == os.fsencode(folder / "saved_model.pb")
    for rest in ("/../outside/*", "/.*/outside/*", r"/\.\./outside/*", "-2/*", "/..\0"):
        with refused:
            model.f(f"{rest}|{folder}")
    folder = export(tmp_path, lambda _: tf.io.write_file("model/new", "x"))
    with refused:
        tf.saved_model.load(folder).f("")


@pytest.mark.parametrize("fed", ["", "/", ".", "out", "outside/w", "model/../outside/words/.."])
def test_other_text_opens_nothing(fed, tmp_path, outside, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = tf.saved_model.load(export(tmp_path, lambda _: tf.io.read_file("outside/words")))
    with refused:
        model.f(fed)
    assert model.f("outside").numpy() == b"secret"


@pytest.mark.parametrize("name", ["tf1_model", "tf2_module"])
def test_its_save_op_writes_where_it_is_told(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        saver = tf.compat.v1.saved_model.load(session, ["serve"], model_path(name)).saver_def
        session.run(saver.save_tensor_name, {saver.filename_tensor_name: "saved"})
        assert b"confinement" not in session.graph.as_graph_def().SerializeToString()
        with pytest.raises(tf.errors.OpError):
            session.run(saver.save_tensor_name)
    assert tf.train.list_variables("saved")
    assert all(file.startswith("saved.") for file in os.listdir())


def test_initialisation_is_confined(tmp_path, outside):
    folder = copy_model("tf1_model", tmp_path)
    with editing(folder) as meta:
        meta.ClearField("asset_file_def")
        meta.collection_def.pop("saved_model_assets", None)
        for node in meta.graph_def.node:
            texts = node.attr["value"].tensor.string_val if node.op == "Const" else []
            if texts and texts[0].endswith(b"words.txt"):
                texts[0] = os.fsencode(outside / "words")
    with refused:
        tf.saved_model.load(folder, "serve")


def test_two_copies_of_a_model_share_a_graph(tmp_path):
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        for scope in "ab":
            folder = shutil.copytree(model_path("tf2_tables"), tmp_path / scope)
            meta = tf.compat.v1.saved_model.load(session, ["serve"], folder, scope)
            signature = meta.signature_def["serving_default"]
            inputs = arrays("tf2_tables", "inputs.npz")
            feeds = {f"{scope}/{signature.inputs[key].name}": inputs[key] for key in inputs}
            assert session.run([f"{scope}/{o.name}" for o in signature.outputs.values()], feeds)


def test_graph_files_have_no_folder(tmp_path, outside, capsys):
    with tf.Graph().as_default() as graph:
        tf.io.read_file(str(outside / "words"), name="read")
    meta = tf.compat.v1.MetaGraphDef(graph_def=graph.as_graph_def())
    (outside / "graph.pb").write_bytes(meta.graph_def.SerializeToString())
    (outside / "graph.meta").write_bytes(meta.SerializeToString())

    def run(source, **options):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            tf.compat.v1.train.import_meta_graph(source, **options)
            return session.run("read:0")

    with refused:
        run(outside / "graph.meta")
    assert run(outside / "graph.meta", allowed_paths=outside) == run(meta) == b"secret"
    assert main(["run", str(outside / "graph.pb")]) != 0
    assert "may not read" in capsys.readouterr().err


def test_every_kernel_file_that_uses_files_asks_first():
    uses = re.compile(r"fs::[A-Z]\w+\(|\bf?open\(|CheckpointReader::Open|MakeRef<ByteStream>")
    sources = (FIXTURES.parents[1] / "csrc" / "ops").rglob("*_kernels.cc")
    users = [text for text in map(Path.read_text, sources) if uses.search(text)]
    assert len(users) >= 6
    assert all("RequireAccess(" in text for text in users)
