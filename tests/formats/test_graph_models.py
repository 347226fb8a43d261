"""SavedModels of TensorFlow 1, MetaGraphs and frozen graphs."""

import numpy as np
import pytest

import tfcore as tf
from tests.formats.support import (
    FIXTURES,
    arrays,
    assert_same,
    copy_model,
    editing,
    load,
    model_path,
)
from tfcore import _core
from tfcore._model_file import StoredModel, read_graph
from tfcore._protos import message_class

v1 = tf.compat.v1


def score(model):
    return model.signatures["serving_default"](words=["green"], bonus=1)["score"].numpy().tolist()


@pytest.fixture
def session():
    with tf.Graph().as_default(), v1.Session() as session:
        yield session


def test_variables_are_the_sessions():
    model = load("tf1_model")
    scores, gain = model.variables
    assert (scores.name, gain.name) == ("scores:0", "gain:0")
    assert [variable.name for variable in model.trainable_variables] == ["scores:0"]
    assert score(model) == [6]
    assert model.signatures["set_gain"](4) == {"gain": None}
    assert (float(gain), score(model)) == (4, [11])
    scores.assign([0, 10, 0])
    assert score(model) == [41]


def test_signature_describes_itself():
    serve = load("tf1_model").signatures["serving_default"]
    assert serve.structured_input_signature[1]["words"] == tf.TensorSpec([None], tf.string, "words")
    assert [tensor.name for tensor in serve.inputs + serve.outputs] == [
        "bonus:0",
        "words:0",
        "score:0",
    ]
    assert serve.output_dtypes == {"score": tf.float32}


def test_prune():
    model = load("tf1_model")
    ids = model.graph.get_tensor_by_name("ids:0")
    pruned = model.prune([ids, "bonus:0"], {"value": ["score:0"], "effect": "scores"})
    result = pruned(np.int64([2]), 0.5)
    assert result["effect"] is None
    assert_same(result["value"][0], np.float32([7.5]))
    assert_same(model.prune("words:0", ids)(["blue"]), np.int64([2]))


def test_tags():
    assert len(load("tf1_model", {"gpu", "train"}).signatures) == 0
    with pytest.raises(ValueError, match="several MetaGraphs"):
        load("tf1_model", None)
    with pytest.raises(RuntimeError, match=r"\['train'\]. It has: \['serve'\], \['train', 'gpu'\]"):
        load("tf1_model", ["train"])
    with pytest.raises(ValueError, match="no MetaGraph with the tags"):
        load("tf2_module", "train")


@pytest.mark.parametrize("init_key", ["legacy_init_op", "saved_model_main_op", "signature"])
@pytest.mark.parametrize("assets_in_collection", [False, True])
def test_each_way_to_declare_init_op_and_assets(init_key, assets_in_collection, tmp_path):
    folder = copy_model("tf1_model", tmp_path)
    with editing(folder) as meta:
        (init_op,) = meta.collection_def.pop("saved_model_main_op").node_list.value
        if init_key == "signature":
            key = "__saved_model_init_op"
            meta.signature_def[key].outputs[key].name = init_op
        else:
            meta.collection_def[init_key].node_list.value.append(init_op)
        (asset,) = meta.collection_def["saved_model_assets"].any_list.value
        if not assets_in_collection:
            meta.asset_file_def.append(message_class("AssetFileDef").FromString(asset.value))
            del meta.collection_def["saved_model_assets"]
    model = tf.saved_model.load(folder, "serve")
    assert sorted(model.signatures) == ["serving_default", "set_gain"]
    assert score(model) == [6]


def test_sparse_inputs_and_outputs(tmp_path):
    folder = copy_model("tf1_model", tmp_path)
    with editing(folder) as meta:
        signature = meta.signature_def["sparse"]
        for sparse in (signature.inputs["x"].coo_sparse, signature.outputs["y"].coo_sparse):
            sparse.indices_tensor_name = sparse.dense_shape_tensor_name = "ids:0"
        signature.inputs["x"].coo_sparse.values_tensor_name = "bonus:0"
        signature.outputs["y"].coo_sparse.values_tensor_name = "score:0"
    sparse = tf.saved_model.load(folder, "serve").signatures["sparse"]
    result = sparse(x_indices=[1], x_values=1, x_dense_shape=[1])["y"]
    assert_same(result.values, np.float32([6]))


@pytest.mark.parametrize("name", ["tf1_model", "tf2_tables", "tf2_module"])
@pytest.mark.parametrize("loader", ["python", "scoped", "native"])
def test_load_into_a_session(name, loader, session):
    scope = "copy/" if loader == "scoped" else ""
    meta = v1.saved_model.loader.load(
        session, [v1.saved_model.tag_constants.SERVING], model_path(name), scope[:-1]
    )
    if loader == "native":
        session = v1.Session._wrap(_core.load_session(bytes(model_path(name)), ["serve"]))
    signature = meta.signature_def[tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY]
    feeds = {scope + signature.inputs[k].name: v for k, v in arrays(name, "inputs.npz").items()}
    for key, value in arrays(name).items():
        assert_same(session.run(scope + signature.outputs[key].name, feeds), value)


def test_native_loader_lists_the_tags():
    with pytest.raises(tf.errors.NotFoundError, match=r"It has: \[serve\], \[train, gpu\]"):
        _core.load_session(bytes(model_path("tf1_model")), ["gpu"])


@pytest.mark.parametrize("name", ["checkpoint_partitioned", "checkpoint_v1"])
def test_import_meta_graph_and_restore(name, session):
    saver = v1.train.import_meta_graph(FIXTURES / name / "model-7.meta", import_scope="old")
    saver.restore(session, tf.train.latest_checkpoint(FIXTURES / name))
    expected = arrays(name)
    assert_same(session.run("old/whole_table:0"), expected.pop("table"))
    variables = {variable.name: variable for variable in v1.global_variables()}
    for key, value in expected.items():
        assert_same(session.run(variables[f"old/{key}:0"]), value)
    with pytest.raises(ValueError, match="no checkpoint"):
        saver.restore(session, FIXTURES / name / "other")


def test_imported_variables_initialise_and_assign(session):
    v1.train.import_meta_graph(FIXTURES / "checkpoint_partitioned" / "model-7.meta")
    bias = v1.trainable_variables()[0]
    session.run(bias.initializer)
    assert_same(session.run(bias.assign_add([1, 1])), np.float32([2, 3]))
    assert_same(session.run(bias * 2), np.float32([4, 6]))


def test_saver_for_new_variables(session):
    prefix = FIXTURES / "checkpoint_partitioned" / "model-7"
    bias = tf.Variable([0.0, 0.0], name="bias")
    v1.train.Saver().restore(session, prefix)
    assert_same(session.run(bias), np.float32([1, 2]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="shape"):
        v1.train.Saver({"table": bias}).restore(session, prefix)


def test_meta_graph_message_without_variables(session):
    meta = v1.MetaGraphDef()
    meta.graph_def.ParseFromString((FIXTURES / "tf1_control_flow" / "graph.pb").read_bytes())
    meta.collection_def["results"].node_list.value.append("sums:0")
    assert v1.train.import_meta_graph(meta, input_map={"x:0": tf.constant([1.0, 2.0])}) is None
    assert_same(session.run(v1.get_collection("results")[0]), np.float32([1, 3]))


@pytest.mark.parametrize("file", ["graph.pb", "graph.pbtxt"])
def test_frozen_graph_in_either_form_under_any_name(file, tmp_path):
    (tmp_path / "frozen").write_bytes((FIXTURES / "tf1_control_flow" / file).read_bytes())
    session = v1.Session(graph=read_graph(tmp_path / "frozen"))
    sums = session.run("sums:0", {"x:0": arrays("tf1_control_flow", "inputs.npz")["x"]})
    assert_same(sums, arrays("tf1_control_flow")["sums"])


@pytest.mark.parametrize("name", ["tf1_model", "tf2_tables"])
def test_stored_model_reads_no_weights_and_needs_no_save_ops(name, tmp_path):
    folder = copy_model(name, tmp_path)
    (folder / "variables" / "variables.data-00000-of-00001").unlink()
    model = StoredModel(folder, "serve")
    assert model.signatures["serving_default"].inputs["words"].dtype == tf.string
    ops = set(model.requirements().ops())
    assert {"InitializeTableFromTextFileV2", "LookupTableFindV2"} <= ops
    assert not ops & {"SaveV2", "MergeV2Checkpoints"}
