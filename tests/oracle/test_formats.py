"""With TensorFlow in the same process: the schema table, and its reading what tfcore writes."""

import importlib

import numpy as np
import pytest
import tensorflow
from google.protobuf import descriptor_pb2, descriptor_pool

import tfcore as tf
from tests.formats.support import arrays, assert_same, save
from tfcore import _core, _protos


def all_types(scope, messages, enums):
    for item in (*messages, *enums):
        yield f"{scope}.{item.name}"
    for item in messages:
        yield from all_types(f"{scope}.{item.name}", item.nested_type, item.enum_type)


def describe(pool, name):
    try:
        return {value.name: value.number for value in pool.FindEnumTypeByName(name).values}
    except KeyError:
        message = pool.FindMessageTypeByName(name)
    return message.GetOptions().map_entry, {
        field.name: (
            field.number,
            field.type,
            field.is_repeated,
            getattr(field.message_type or field.enum_type, "full_name", None),
            getattr(field.containing_oneof, "name", None),
        )
        for field in message.fields
    }


def test_schema_table_equals_tensorflows():
    importlib.import_module("tensorflow.core.framework.api_def_pb2")
    importlib.import_module("tensorflow.core.protobuf.tensor_bundle_pb2")
    importlib.import_module("tensorflow.core.util.saved_tensor_slice_pb2")
    files = map(descriptor_pb2.FileDescriptorProto.FromString, _core.file_descriptors())
    names = [
        n for file in files for n in all_types(file.package, file.message_type, file.enum_type)
    ]
    assert len(names) > 150
    for name in names:
        if not name.startswith(("tensorflow.KerasMetadata", "tensorflow.Timeline")):
            assert describe(_protos._pool(), name) == describe(descriptor_pool.Default(), name), (
                name
            )


def test_tensorflow_reads_our_bundle(tmp_path):
    values = arrays("checkpoint_dtypes")
    # Enough for the index to have several blocks.
    values |= {f"{'long name ' * 30}{i}": np.array(i) for i in range(1000)}
    for _ in range(2):
        save(tmp_path / "model", **values)
    reader = tensorflow.train.load_checkpoint(str(tmp_path / "model"))
    assert reader.get_variable_to_shape_map().keys() == values.keys()
    for name, value in values.items():
        assert_same(reader.get_tensor(name), value)


@pytest.mark.parametrize("cut", [1, 63, 64, 8191, 8192, 1 << 20])
def test_tensorflow_reads_our_merged_slices(cut, tmp_path):
    whole = np.arange(2 * (cut + 5), dtype=np.int32).reshape(-1, 2)
    save(tmp_path / "a", [f"{cut + 5} 2 0,{cut}:-"], x=whole[:cut])
    save(tmp_path / "b", [f"{cut + 5} 2 {cut},5:0,2", "3 -"], x=whole[cut:], y=[1, 2, 3])
    prefixes = [str(tmp_path / "a"), str(tmp_path / "b")]
    tf.raw_ops.MergeV2Checkpoints(
        checkpoint_prefixes=prefixes, destination_prefix=str(tmp_path / "all")
    )
    assert_same(tensorflow.train.load_variable(str(tmp_path / "all"), "x"), whole)
    assert_same(tensorflow.train.load_variable(str(tmp_path / "all"), "y"), np.int32([1, 2, 3]))


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "int32", "int64", "float16", "float64", "string"]
)
def test_tensorflow_reads_our_v1_checkpoint(dtype, tmp_path):
    value, path = arrays("checkpoint_dtypes")[dtype], str(tmp_path / "model")
    tf.raw_ops.Save(filename=path, tensor_names=["b", "a"], data=[tf.constant(value)] * 2)
    assert_same(tensorflow.raw_ops.Restore(file_pattern=path, tensor_name="a", dt=dtype), value)


def test_signature_keys_that_are_not_identifiers(tmp_path):
    specs = [tensorflow.TensorSpec([], name=name) for name in ("z-0", "Input.1", "a/b")]
    root = tensorflow.Module()
    root.f = tensorflow.function(
        lambda x, y, z: {"o:0": x + 10 * y + 100 * z}, input_signature=specs
    )
    tensorflow.saved_model.save(root, str(tmp_path), root.f)
    theirs, ours = (
        m.saved_model.load(str(tmp_path)).signatures["serving_default"] for m in (tensorflow, tf)
    )
    keys = sorted(theirs.structured_input_signature[1])
    assert sorted(ours.structured_input_signature[1]) == keys
    for names in (keys, theirs._arg_keywords):
        inputs = {key: np.float32(i) for i, key in enumerate(names)}
        wanted = theirs(**{key: tensorflow.constant(value) for key, value in inputs.items()})
        assert {k: float(v) for k, v in ours(**inputs).items()} == {
            k: float(v) for k, v in wanted.items()
        }


def test_other_resources(tmp_path):
    lookup = tensorflow.lookup
    root = tensorflow.Module()
    root.dense = lookup.experimental.DenseHashTable("int64", "float32", -1.0, -1, -2)
    root.dense.insert(tensorflow.constant([3, 4], "int64"), [0.5, 0.25])
    words = lookup.KeyValueTensorInitializer(["a", "b"], np.int64([3, 4]))
    root.words = lookup.StaticVocabularyTable(words, 5)
    spec = tensorflow.TensorSpec([None], "string")
    root.f = tensorflow.function(
        lambda x: root.dense.lookup(root.words.lookup(x)), input_signature=[spec]
    )
    tensorflow.saved_model.save(root, str(tmp_path))
    assert_same(tf.saved_model.load(tmp_path).f(["b", "x", "a"]), root.f(["b", "x", "a"]).numpy())


def test_tf1_model_saved_again_by_tf2(tmp_path):
    with tensorflow.Graph().as_default(), tensorflow.compat.v1.Session() as session:
        words = tensorflow.compat.v1.placeholder("string", [None], "words")
        entries = tensorflow.lookup.KeyValueTensorInitializer(["a", "b"], [1.0, 2.0])
        found = tensorflow.lookup.StaticHashTable(entries, 0.0).lookup(words)
        score = tensorflow.multiply(found, tensorflow.Variable(3.0), "score")
        session.run(tensorflow.compat.v1.global_variables_initializer())
        fill = tensorflow.compat.v1.tables_initializer()
        tensorflow.compat.v1.saved_model.simple_save(
            session, str(tmp_path / "v1"), {"x": words}, {"y": score}, fill
        )
    old = tensorflow.saved_model.load(str(tmp_path / "v1"))
    old.pruned = old.prune("words:0", "score:0")
    tensorflow.saved_model.save(old, str(tmp_path / "v2"), old.signatures)
    model = tf.saved_model.load(tmp_path / "v2")
    assert_same(model.signatures["serving_default"](x=["b", "c"])["y"], np.float32([6, 0]))
    assert_same(model.pruned(["a"]), np.float32([3]))
