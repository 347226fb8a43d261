"""What is not a model, what is damaged, and what needs ops that tfcore lacks."""

import gzip
import random
import re
import shutil

import pytest

import tfcore as tf
from tests.formats.support import FIXTURES, arrays, copy_model, editing, model_path
from tfcore._model_file import read_graph

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1000\n"


@pytest.mark.parametrize(
    ("name", "contents", "advice"),
    [
        ("model.pb", LFS_POINTER, "git lfs pull"),
        ("model.hdf5", b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        ("model.KERAS", b"PK\3\4\0\0", "model.export"),
        ("model.tflite", b"\x1c\0\0\0TFL3", "TensorFlow Lite"),
        ("model.onnx", b"\x08\x07\x12\x07pytorch", "ONNX"),
        ("model.zip", b"PK\3\4\0\0", "Unpack"),
        ("model.tar.gz", gzip.compress(b"model", mtime=0), "Unpack"),
        ("model.tar", bytes(257) + b"ustar\0", "Unpack"),
        ("model.pb", b"<!DOCTYPE html>", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mixups_are_named(name, contents, advice, tmp_path):
    (tmp_path / name).write_bytes(contents)
    for path in (tmp_path / name, tmp_path):
        with pytest.raises(OSError, match=advice):
            tf.saved_model.load(path)
    for read in (read_graph, tf.train.load_checkpoint):
        with pytest.raises(tf.errors.DataLossError, match=advice):
            read(tmp_path / name)


@pytest.mark.parametrize(
    "file",
    ["saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"],
)
def test_lfs_pointer_inside_a_model(file, tmp_path):
    folder = copy_model("tf2_module", tmp_path)
    (folder / file).write_bytes(LFS_POINTER)
    with pytest.raises((OSError, tf.errors.DataLossError), match=f"{file} is a Git LFS pointer"):
        tf.saved_model.load(folder)


def test_paths_near_a_model(tmp_path):
    for version in ("9", "10", "notes"):
        shutil.copytree(model_path("tf2_control_flow"), tmp_path / version)
    assert tf.saved_model.contains_saved_model(tmp_path / "9")
    assert not tf.saved_model.contains_saved_model(tmp_path)
    for path, message in {
        tmp_path: re.escape(f"Use {tmp_path / '10'}"),
        tmp_path / "11": "does not exist",
        tmp_path / "9" / "saved_model.pb": "Use the folder",
        tmp_path / "9" / "variables": "holds a checkpoint",
        FIXTURES / "tf1_control_flow": "has no saved_model.pb",
        FIXTURES / "tf1_control_flow" / "graph.pb": "import_graph_def",
    }.items():
        with pytest.raises(OSError, match=message):
            tf.saved_model.load(path)


@pytest.mark.parametrize("name", ["tf1_model", "tf2_module"])
def test_missing_or_wrong_checkpoint(name, tmp_path):
    folder = copy_model(name, tmp_path)
    shutil.rmtree(folder / "variables")
    with pytest.raises(tf.errors.NotFoundError, match=r"variables\.index"):
        tf.saved_model.load(folder, "serve")
    shutil.copytree(model_path("keras_cnn") / "variables", folder / "variables")
    with pytest.raises(tf.errors.OpError, match=r"no tensor named|no value for the variable"):
        tf.saved_model.load(folder, "serve")


def test_variable_of_another_shape(tmp_path):
    folder = copy_model("tf2_module", tmp_path)
    with editing(folder) as meta:
        (node,) = (n for n in meta.object_graph_def.nodes if n.variable.name == "weights")
        node.variable.shape.dim[0].size = 4
    with pytest.raises(
        tf.errors.DataLossError, match=r"float32 \(3, 2\) for the variable 'weights'"
    ):
        tf.saved_model.load(folder)


@pytest.mark.parametrize("filename", ["../../words.txt", "a/../../b", "/words.txt", ".."])
def test_assets_stay_inside(filename, tmp_path):
    folder = copy_model("tf2_tables", tmp_path)
    with editing(folder) as meta:
        meta.asset_file_def[0].filename = filename
    with pytest.raises(OSError, match="outside the model's folder"):
        tf.saved_model.load(folder)


@pytest.mark.parametrize("name", ["tf1_text_model", "tf2_tables"])
def test_cut_short(name, tmp_path):
    (file,) = copy_model(name, tmp_path).glob("saved_model.pb*")
    whole = file.read_bytes()
    for size in (0, 1, 100, len(whole) // 2, len(whole) - 2):
        file.write_bytes(whole[:size])
        with pytest.raises(OSError, match=re.escape(f"{file} is damaged")):
            tf.saved_model.load(file.parent)


@pytest.mark.parametrize("name", ["tf1_model", "tf2_tables", "legacy_optimizer"])
def test_flipped_bytes_give_errors_of_the_documented_kinds(name, tmp_path):
    file = copy_model(name, tmp_path) / "saved_model.pb"
    whole, inputs, rng = file.read_bytes(), arrays(name, "inputs.npz"), random.Random(0)
    refused = 0
    for _ in range(100):
        damaged = bytearray(whole)
        for _ in range(8):
            damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        file.write_bytes(damaged)
        try:
            model = tf.saved_model.load(file.parent, "serve")
        except (OSError, RuntimeError, tf.errors.OpError):
            refused += 1
            continue
        try:
            model.signatures["serving_default"](**inputs)
        except (KeyError, TypeError, tf.errors.OpError):  # a name may have changed
            refused += 1
    assert refused > 20


def with_unknown_ops(name, tmp_path, *ops):
    folder = copy_model(name, tmp_path)
    with editing(folder) as meta:
        bodies = [function.node_def for function in meta.graph_def.library.function]
        for node in (node for body in [meta.graph_def.node, *bodies] for node in body):
            if node.op in ops:
                node.op = f"Unknown{node.op}"
    return folder


@pytest.mark.parametrize("name", ["tf1_model", "tf2_tables"])
def test_missing_op_in_initialisation_lists_all(name, tmp_path):
    folder = with_unknown_ops(name, tmp_path, "InitializeTableFromTextFileV2", "LookupTableFindV2")
    with pytest.raises(tf.errors.NotFoundError, match=r"(?s)UnknownInitializeTable.*UnknownLookup"):
        tf.saved_model.load(folder, "serve")


def test_missing_ops_in_every_signature(tmp_path):
    folder = with_unknown_ops("tf2_module", tmp_path, "AssignAddVariableOp", "MatMul", "Sub")
    with pytest.raises(
        tf.errors.NotFoundError, match=r"(?s)UnknownAssign.*UnknownMatMul.*UnknownSub"
    ):
        tf.saved_model.load(folder)


@pytest.mark.parametrize(
    ("name", "op", "working"),
    [("tf1_model", "AddV2", "set_gain"), ("tf2_module", "MatMul", "count_up")],
)
def test_missing_op_in_one_signature_fails_its_call(name, op, working, tmp_path):
    model = tf.saved_model.load(with_unknown_ops(name, tmp_path, op, "SaveV2"), "serve")
    assert len(model.signatures[working](1)) == 1
    with pytest.raises(tf.errors.NotFoundError, match=f"Unknown{op}"):
        model.signatures["serving_default"](**arrays(name, "inputs.npz"))
