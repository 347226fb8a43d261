"""The text format, the message classes and the plain decoder, against the protobuf package."""

import pickle

import numpy as np
import pytest
from google.protobuf import text_format
from hypothesis import given, settings, strategies as st

import tfcore as tf
from tests.formats.support import FIXTURES, assert_same, model_path
from tfcore import _core, _protos
from tfcore._protos import message_class


def parse(name, text):
    return message_class(name).FromString(_core.text_to_wire(name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("GraphDef", ""),
        ("GraphDef", "node <name: 'a' \"b\"; input: ['x', 'y'], input: []> # note\nnode: [{}, {}]"),
        ("NodeDef", r'attr { key: "s" value { s: "\a\b\f\n\r\t\v\\\'\"\0\12\377\x7\xfF" } }'),
        ("NodeDef", r'name: "é \u00e9 \u20ac \U0001F600"'),
        ("AttrValue", "list { i: [0, -1, 0x1F, 017, 9223372036854775807, -9223372036854775808] }"),
        ("AttrValue", "list { f: [1, -.5, 5., 1e-3, 1E+3, 2.5f, inf, -Infinity, 1e-45, 1e39] }"),
        ("AttrValue", "list { b: [true, True, t, 1, false, False, f, 0] type: [DT_HALF, 3] }"),
        ("TensorProto", "double_val: [0.1, 4.9e-324] uint64_val: 18446744073709551615"),
        ("StructuredValue", "list_value { values { int64_value: -3 } values { none_value {} } }"),
        ("BundleEntryProto", "crc32c: 4294967295"),
        ("ConfigProto", "graph_options { optimizer_options { opt_level: L0 } }"),
        ("GraphDebugInfo", "name_to_trace_id { key: 'a' value: 18446744073709551615 }"),
    ],
)
def test_text_parses_as_protobuf_does(name, text):
    assert parse(name, text) == text_format.Parse(text, message_class(name)())


@pytest.mark.parametrize("fixture", ["tf1_model", "tf2_module", "keras2_optimizer"])
def test_real_models_survive_text(fixture):
    data = (model_path(fixture) / "saved_model.pb").read_bytes()
    message = message_class("SavedModel").FromString(data)
    assert parse("SavedModel", text_format.MessageToString(message)) == message


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(allow_nan=False)), st.lists(st.binary()))
def test_numbers_and_bytes_survive_text(numbers, strings):
    message = message_class("TensorProto")(double_val=numbers, string_val=strings)
    assert parse("TensorProto", text_format.MessageToString(message)) == message


def test_expanded_any():
    known = "[type.googleapis.com/tensorflow.AssetFileDef] { filename: 'a' }"
    unknown = "[type.googleapis.com/other.Thing] { a: -1 b { c: ['x', 'y'] } }"
    text = f"\ufeffany_list {{ value {{ {known} }} value {{ {unknown} }} }}"
    first, second = parse("CollectionDef", text).any_list.value
    assert message_class("AssetFileDef").FromString(first.value).filename == "a"
    assert second.type_url.endswith("other.Thing")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node {\n  nmae: 'a' }", "line 2, column 3: NodeDef has no field 'nmae'"),
        ("node { name: 'a'", "line 1, column 17: expected a field or '}', but the text ends"),
        ("node { name: 'a\n' }", "line 1, column 14: this string is not closed"),
        ("node { name: 'a\\", "not closed"),
        (r"node { name: '\q' }", "unknown escape"),
        (r"node { name: '\u12' }", "malformed escape"),
        ("node { name 'a' }", "expected ':'"),
        ("node { name: ['a'] }", "expected a quoted string"),
        ("version: 2147483648", "expected an integer from -2147483648 to 2147483647"),
        ("version: 1.5", "found '1.5'"),
        ("node { attr { value { f: 1e } } }", "expected a number"),
        ("node { attr { value { type: DT_NO } } }", "expected a value of DataType, found 'DT_NO'"),
        ("}", "expected a field, found '}'"),
        ("node { experimental_type { " + "args { " * 10000, "nest more than 100 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_text_errors_give_the_place(text, message):
    with pytest.raises(tf.errors.DataLossError) as caught:
        parse("GraphDef", text)
    assert message in caught.value.message


def assert_decodes_alike(plain, message):
    if isinstance(plain, bytes) and not isinstance(message, bytes):
        assert type(message).FromString(plain) == message
    elif not hasattr(message, "DESCRIPTOR"):
        assert plain == message
    else:
        for field in message.DESCRIPTOR.fields:
            ours, theirs = getattr(plain, field.name), getattr(message, field.name)
            if field.has_presence and not message.HasField(field.name):
                assert ours is None
            elif hasattr(theirs, "append") or hasattr(theirs, "keys"):
                assert len(ours) == len(theirs)
                for key in theirs if hasattr(theirs, "keys") else range(len(theirs)):
                    assert_decodes_alike(ours[key], theirs[key])
            else:
                assert_decodes_alike(ours, theirs)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("SavedModel", model_path("tf2_tables") / "saved_model.pb"),
        ("SavedModel", model_path("tf1_model") / "saved_model.pb"),
        ("GraphDef", FIXTURES / "tf1_control_flow" / "graph.pb"),
    ],
)
def test_plain_decoder_agrees_with_protobuf(name, path):
    data = path.read_bytes()
    assert_decodes_alike(_protos.decode(name, data), message_class(name).FromString(data))


def test_deep_binary_nesting_is_refused():
    message = inner = message_class("FullTypeDef")()
    for _ in range(101):
        inner = inner.args.add()
    with pytest.raises(tf.errors.DataLossError, match="nest more than 100"):
        _protos.decode("FullTypeDef", message.SerializeToString())


def test_example_messages():
    feature = tf.train.Feature(int64_list=tf.train.Int64List(value=[1, 300]))
    example = tf.train.Example(features=tf.train.Features(feature={"a": feature}))
    assert example.SerializeToString() == b"\n\x0e\n\x0c\n\x01a\x12\x07\x1a\x05\n\x03\x01\xac\x02"
    assert pickle.loads(pickle.dumps(example)) == example
    assert tf.compat.v1.train.Example is tf.train.Example
    assert list(tf.compat.v1.AttrValue.ListValue(i=[1]).i) == [1]


def decode_tensor(text):
    return _core.decode_tensor(_core.text_to_wire("TensorProto", text)).numpy()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("dtype: DT_FLOAT", np.float32([0, 0, 0])),
        ("dtype: DT_FLOAT float_val: [1, 2]", np.float32([1, 2, 2])),
        ("dtype: DT_INT8 int_val: [-1, 2, 3, 4]", np.int8([-1, 2, 3])),
        ("dtype: DT_HALF half_val: 15360", np.float16([1, 1, 1])),
        ("dtype: DT_COMPLEX64 scomplex_val: [1, 2]", np.complex64([1 + 2j] * 3)),
        ("dtype: DT_STRING string_val: ['a', 'b']", np.array([b"a", b"b", b"b"], object)),
        (r"dtype: DT_STRING tensor_content: '\1\0\2abc'", np.array([b"a", b"", b"bc"], object)),
        (r"dtype: DT_BOOL tensor_content: '\0\1\7'", np.array([False, True, True])),
    ],
)
def test_stored_tensors(fields, expected):
    assert_same(decode_tensor(fields + " tensor_shape { dim { size: 3 } }"), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("float_val: 1", "no dtype"),
        ("dtype: DT_FLOAT tensor_content: 'abc'", "has 3 bytes"),
        ("dtype: DT_FLOAT tensor_shape { dim { size: -1 } }", "incomplete shape"),
        ("dtype: DT_FLOAT tensor_shape { dim { size: 1000000000000 } }", "more than 4 GiB"),
    ],
)
def test_senseless_tensors_are_refused(text, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        decode_tensor(text)
