"""The expected values are TensorFlow 2.21's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tfcore
from tfcore import raw_ops as ops

SEED = [3, -7]
# Elements 0, 1, 5 and 100000: the last is drawn by another thread, if there is one.
SAMPLES = {
    ("RandomUniform", "float32"): [0.80837381, 0.91723919, 0.57481897, 0.15816462],
    ("RandomUniform", "float64"): [0.46699072, 0.48887170, 0.76690245, 0.19925864],
    ("RandomUniform", "float16"): [0.19824219, 0.0234375, 0.91699219, 0.68457031],
    ("RandomUniform", "bfloat16"): [0.5859375, 0.1875, 0.3359375, 0.4765625],
    ("RandomNormal", "float32"): [-0.32410297, 0.56605536, -0.26563495, 1.02334654],
    ("RandomNormal", "float64"): [0.08621632, -1.23103961, 0.13182218, -0.07593477],
    ("RandomNormal", "float16"): [-0.32421875, 0.56591797, -0.265625, 1.0234375],
    ("TruncatedNormal", "float32"): [-0.32410297, 0.56605536, -0.54701793, -1.68637633],
    ("TruncatedNormal", "float64"): [0.08621632, -1.23103961, 1.26401237, -0.70520676],
    ("TruncatedNormal", "bfloat16"): [-0.32421875, 0.56640625, -0.546875, -1.6875],
}


def keyed():
    key, counter = ops.StatelessRandomGetKeyCounter(seed=SEED)
    return {"key": key, "counter": counter, "alg": ops.StatelessRandomGetAlg()}


@pytest.mark.parametrize(("name", "dtype"), SAMPLES)
def test_stateless_samples(name, dtype):
    for version, stream in (("", {"seed": SEED}), ("V2", keyed())):
        result = getattr(ops, f"Stateless{name}{version}")(shape=[100001], dtype=dtype, **stream)
        samples = result.numpy()[[0, 1, 5, -1]].astype(float)
        assert_allclose(samples, SAMPLES[name, dtype], rtol=3e-7)


def test_key_and_counter():
    parts = [part.numpy().tolist() for part in ops.StatelessRandomGetKeyCounterAlg(seed=SEED)]
    assert parts == [[15178996493839630709], [0, 1204863691393570240], 1]


@pytest.mark.parametrize(
    ("dtype", "expected"), [(np.int32, [-27, -18, -43, 49, 3]), (np.int64, [45, -39, -45, 21, 21])]
)
def test_integers_in_a_range(dtype, expected):
    bounds = {"shape": [5], "minval": dtype(-50), "maxval": dtype(50)}
    assert ops.StatelessRandomUniformInt(seed=SEED, **bounds).numpy().tolist() == expected
    assert ops.StatelessRandomUniformIntV2(**keyed(), **bounds).numpy().tolist() == expected


def test_bits_shuffles_and_classes():
    bits = ops.StatelessRandomUniformFullInt(shape=[2], seed=SEED)
    assert bits.numpy().tolist() == [4860905828878088395, 2336520187666748011]
    order = ops.StatelessShuffle(value=np.arange(8), **keyed())
    assert order.numpy().tolist() == [3, 7, 0, 1, 5, 6, 2, 4]
    classes = ops.StatelessMultinomial(logits=[[0.0, 1, 2]], num_samples=8, seed=SEED)
    assert classes.numpy().tolist() == [[2, 2, 2, 2, 2, 2, 1, 1]]


def two_runs(**seeds):
    with tfcore.Graph().as_default(), tfcore.compat.v1.Session() as session:
        node = ops.RandomUniform(shape=[2], dtype=tfcore.float32, **seeds)
        return [session.run(node).tolist() for _ in range(2)]


def test_a_seeded_node_advances_its_stream():
    expected = [[0.40639675, 0.85759962], [0.60386539, 0.52610815]]
    assert_allclose(two_runs(seed=1, seed2=2), expected, rtol=1e-7)


def test_unseeded_nodes_differ():
    assert two_runs() != two_runs()


def test_multinomial_follows_the_weights():
    logits = [[np.log(0.2), -np.inf, np.log(0.8)]]
    classes = ops.Multinomial(logits=logits, num_samples=20000, seed=1).numpy()
    assert_allclose(np.bincount(classes[0]) / 20000, [0.2, 0, 0.8], rtol=0.05)


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("RandomUniformInt", {"shape": [1], "minval": 2, "maxval": 2}, "less than"),
        ("StatelessRandomUniform", {"shape": [1], "seed": [1]}, "seed"),
        ("StatelessRandomNormal", {"shape": [-1], "seed": SEED}, "shape"),
        ("StatelessShuffle", {"value": [1], "key": [1], "counter": [1], "alg": 1}, "counter"),
        ("StatelessShuffle", {"value": [1], "key": [1], "counter": [1, 2], "alg": 2}, "alg"),
        ("Multinomial", {"logits": np.zeros((1, 0)), "num_samples": 1}, "class"),
    ],
)
def test_bad_arguments(op, arguments, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        getattr(ops, op)(**arguments)
