"""Initializers, against what scripts/export_keras_reference.py recorded of Keras's."""

import json
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf

KERAS = json.loads((Path(__file__).parents[1] / "fixtures" / "keras_reference.json").read_text())


@pytest.mark.parametrize("case", KERAS["initializers"], ids=lambda c: c["config"]["class_name"])
def test_values_match_keras_before_and_after_a_round_trip(case):
    initializer = tf.initializers.get(case["config"])
    config = json.loads(json.dumps(tf.initializers.serialize(initializer)))
    assert config["class_name"] == case["config"]["class_name"]
    for each in (initializer, tf.initializers.deserialize(config)):
        values = each(np.shape(case["values"]))
        assert values.dtype is tf.float32
        np.testing.assert_allclose(values, case["values"], rtol=1e-5, atol=1e-6)


def test_keras_2_configs():
    initializer = tf.initializers.get(KERAS["keras2_initializer"])
    assert (type(initializer), initializer.seed) == (tf.initializers.HeNormal, 7)
    early = {"class_name": "Ones", "config": {"dtype": "float32"}}
    assert tf.initializers.get(early)([2], tf.int8).numpy().tolist() == [1, 1]


@pytest.mark.parametrize(
    ("initializer", "variance"),
    [
        (tf.initializers.GlorotUniform(0), 2 / (9 * 40 + 9 * 60)),
        (tf.initializers.HeNormal(0), 2 / (9 * 40)),
        (tf.initializers.HeUniform(0, input_axes=[0, 3], output_axes=[1]), 2 / (3 * 60)),
    ],
)
def test_variance_counts_the_window_of_a_convolution(initializer, variance):
    assert initializer((3, 3, 40, 60), "float64").numpy().var() == pytest.approx(variance, rel=0.04)


def test_without_a_seed_each_instance_has_its_own_values():
    first, second = tf.initializers.get("he_normal"), tf.initializers.get(tf.initializers.HeNormal)
    assert (
        first([8]).numpy().tolist() == first([8]).numpy().tolist() != second([8]).numpy().tolist()
    )
    assert first.get_config()["seed"] is None


def test_refusals():
    with pytest.raises(ValueError, match=r"Unknown initializer 'he'.*HeNormal"):
        tf.initializers.get("he")
    with pytest.raises(ValueError, match="name or config"):
        tf.initializers.get(3)
    with pytest.raises(ValueError, match="fan_in"):
        tf.initializers.VarianceScaling(mode="in")
    with pytest.raises(ValueError, match="int32"):
        tf.initializers.RandomNormal()([2], tf.int32)


def test_stft_filters_compute_a_windowed_spectrum():
    signal, window = np.random.default_rng(0).normal(size=6), np.hanning(6)
    real, imag = (
        signal @ tf.initializers.STFT(side)((6, 1, 5), "float64")[:, 0].numpy()
        for side in ("real", "imag")
    )
    np.testing.assert_allclose(
        real + 1j * imag, np.fft.rfft(signal * window / np.linalg.norm(window), 8)
    )


def test_orthogonal_filters():
    columns = tf.initializers.Orthogonal(2.0, seed=1)((2, 3, 4)).numpy().reshape(6, 4)
    np.testing.assert_allclose(columns.T @ columns, 4 * np.eye(4), atol=1e-5)
