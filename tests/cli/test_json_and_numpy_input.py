"""Inputs from JSON and from NumPy's files."""

import io

import numpy as np
import pytest

import tfcore as tf

PAIRS = (tf.float32, [None, 2])
TEXT = (tf.string, [None])


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.json", "[[1.5, 2], [3, 4]]"),
        ("in.JSON", '\ufeff{"x": [[1.5, 2],\r\n [3, 4]]}\r\n'),
        ("in.json", '{"instances": [{"x": [1.5, 2]}, {"X": [3, 4]}]}'),
        ("in.json", '[["1,5", "2"], [3, 4.0]]'.encode("utf-16")),
        ("in.jsonl", "[1.5, 2]\n\n[3, 4]\n"),
        ("in.npy", npy(np.array([[1.5, 2], [3, 4]], ">f8", order="F"))),
        ("in.npz", npz(arr_0=[[1.5, 2], [3, 4]])),
        ("in.NPZ", npz(other=[0], x=[[1.5, 2], [3, 4]])),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_same_array(echo, name, content):
    assert echo(name, content, x=PAIRS).json() == {"x_out": [[1.5, 2], [3, 4]]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.json", '{"n": [1, 2], "s": ["é", {"b64": "/w=="}]}'),
        ("in.json", '[{"n": 1, "s": "é", "id": 0}, {"s": {"b64": "/w=="}, "n": 2}]'),
        ("in.npz", npz(n=[[1.0], [2.0]], s=[b"\xc3\xa9", b"\xff"])),
    ],
    ids=["columns", "records", "npz"],
)
def test_several_inputs_in_one_file(echo, name, content):
    outcome = echo(name, content, n=(tf.int64, [None, 1]), s=TEXT)
    assert outcome.json() == {"n_out": [[1], [2]], "s_out": ["é", {"b64": "/w=="}]}


@pytest.mark.parametrize(
    ("name", "content", "spec", "message"),
    [
        ("in.json", "[[1, 2],]", PAIRS, "line 1, column"),
        ("in.json", "[[1, 2], [3]]", PAIRS, "item [1] is not as long"),
        ("in.json", "[[1, null]]", PAIRS, "item [0][1]: the value is missing"),
        ("in.json", "[[1, true]]", PAIRS, "is not a number"),
        ("in.json", "[1, 2]", PAIRS, "Add a first axis"),
        ("in.json", '{"y": [[1, 2]]}', PAIRS, "the keys 'y', but none for input 'x'"),
        ("in.json", '{"x": [[1, 2]], "x": [[3, 4]]}', PAIRS, "twice"),
        ("in.json", '[{"x": [1, 2]}, {}]', PAIRS, "record 2 lacks 'x'"),
        ("in.json", "[7]", TEXT, "7 is not a string"),
        ("in.json", "[" * 100_000, PAIRS, "in.json"),
        ("in.npy", npy(np.zeros((2, 3))), PAIRS, "shape [2, 3], but input 'x' is float32 [?, 2]"),
        ("in.npy", npy([["1", "2"]]), PAIRS, "holds string values"),
        ("in.npy", npy([[1j, 2]]), PAIRS, "holds complex128 values"),
        ("in.npy", npy([1]), TEXT, "holds int64 values"),
        ("in.npy", npy([1.5]), (tf.int32, [None]), "cannot hold 1.5"),
        ("in.npy", npy([-1]), (tf.uint64, [None]), "cannot hold -1"),
        ("in.npy", npy(np.array(["a"], object)), TEXT, "Python objects"),
        ("in.npy", npy(np.zeros((9, 2)))[:-5], PAIRS, "damaged"),
        ("in.npz", npz(x=np.zeros((9, 2)))[:-30], PAIRS, "damaged"),
        ("in.npz", npz(a=[1], b=[2]), PAIRS, "the arrays 'a', 'b', but none for input 'x'"),
        ("in.npy", "1,2\n", PAIRS, "not a NumPy file"),
        ("in.xlsx", "1,2\n", PAIRS, "must end in"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals(echo, name, content, spec, message):
    assert message in echo(name, content, x=spec).refusal()
