"""Optimizers, schedules and initializers against Keras 3, and their configs against Keras 2 too."""

import json

import keras
import numpy as np
import pytest
import tensorflow
import tf_keras

import tfcore

START = np.random.default_rng(0).normal(size=(5, 3)), np.array([0.5, -2.0, 0.0])
OWN = {
    "SGD": [{}, {"momentum": 0.9}, {"momentum": 0.8, "nesterov": True}],
    "Adam": [{}, {"beta_1": 0.8, "beta_2": 0.5, "epsilon": 0.01, "amsgrad": True}],
    "AdamW": [{}, {"weight_decay": 0.3}],
    "RMSprop": [
        {},
        {"rho": 0.7, "epsilon": 0.1},
        {"centered": True, "epsilon": 0.1},
        {"momentum": 0.5},
        {"momentum": 0.5, "centered": True, "epsilon": 0.1},
    ],
    "Adagrad": [{}, {"initial_accumulator_value": 0.0, "epsilon": 0.1}],
    "Adadelta": [{}, {"rho": 0.5, "epsilon": 0.1}],
    "Adamax": [{}, {"beta_1": 0.5, "beta_2": 0.8, "epsilon": 0.1}],
    "Nadam": [{}, {"beta_1": 0.5, "beta_2": 0.8, "epsilon": 0.1}],
    "Ftrl": [
        {},
        {"learning_rate_power": -0.3, "l1_regularization_strength": 0.5, "beta": 0.2},
        {"l2_regularization_strength": 0.5, "l2_shrinkage_regularization_strength": 0.1},
    ],
    "Lion": [{}, {"beta_1": 0.5, "beta_2": 0.7}],
}
SHARED = [
    {"clipnorm": 1.0},
    {"global_clipnorm": 1.0, "weight_decay": 0.1},
    {"clipvalue": 0.5},
    {"use_ema": True, "ema_momentum": 0.7, "ema_overwrite_frequency": 6},
    {"gradient_accumulation_steps": 3},
    {"gradient_accumulation_steps": 2, "use_ema": True, "clipnorm": 1.0},
]
SETTINGS = [(name, own) for name in OWN for own in OWN[name]]
SETTINGS += [("Adam", shared) for shared in SHARED] + [("Nadam", SHARED[-1])]
SCHEDULES = [
    ("ExponentialDecay", (0.1, 4, 0.5)),
    ("ExponentialDecay", (0.1, 4, 0.5, True)),
    ("InverseTimeDecay", (0.1, 3, 0.5, True)),
    ("PiecewiseConstantDecay", ([3, 7], [0.1, 0.05, 0.01])),
    ("PolynomialDecay", (0.1, 6, 0.01, 2.0)),
    ("PolynomialDecay", (0.1, 6, 0.01, 0.5, True)),
    ("CosineDecay", (0.1, 12, 0.1)),
    ("CosineDecay", (0.0, 8, 0.1, "warm", 0.2, 5)),
    ("CosineDecayRestarts", (0.1, 3, 2.0, 0.5, 0.1)),
    ("CosineDecayRestarts", (0.1, 4, 1.0)),
]


def train(tf, optimizer, sparse=False, traced=False):
    """The weights and the state after 20 steps. The rows of a sparse gradient may repeat."""
    table, bias = weights = [tf.Variable(start, dtype=tf.float32) for start in START]

    def step(rows, target):
        errors = tf.gather(table, rows) + bias - target
        slices = tf.IndexedSlices(errors, rows, tf.shape(table))
        gradients = [slices if sparse else tf.convert_to_tensor(slices), tf.reduce_sum(errors, 0)]
        optimizer.apply_gradients(zip(gradients, weights, strict=True))

    step, rng = tf.function(step) if traced else step, np.random.default_rng(1)
    for _ in range(20):
        step(
            tf.constant(rng.integers(5, size=4), tf.int32),
            tf.constant(rng.normal(size=(4, 3)), tf.float32),
        )
    return [variable.numpy() for variable in weights + optimizer.variables]


def assert_same_training(ours, theirs):
    for got, expected in zip(ours[:2], theirs[:2], strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-5, atol=2e-6)
    # In float32 the fused op's 1 - 0.999 is off by 1.3e-5, and Adam's mean square with it.
    for got, expected in zip(ours[2:], theirs[2:], strict=True):
        np.testing.assert_allclose(got, expected, rtol=3e-5, atol=1e-5)


@pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
@pytest.mark.parametrize(("name", "settings"), SETTINGS, ids=str)
def test_twenty_steps_match(name, settings, sparse):
    expected = train(tensorflow, getattr(keras.optimizers, name)(0.05, **settings), sparse)
    for traced in (False, True):
        optimizer = getattr(tfcore.optimizers, name)(0.05, **settings)
        assert_same_training(train(tfcore, optimizer, sparse, traced), expected)


@pytest.mark.parametrize(("name", "arguments"), SCHEDULES, ids=str)
def test_schedules_match(name, arguments):
    ours, theirs = (getattr(k.optimizers.schedules, name)(*arguments) for k in (tfcore, keras))
    np.testing.assert_allclose(
        [ours(i) for i in range(20)], [theirs(i) for i in range(20)], rtol=1e-5, atol=1e-8
    )
    assert tfcore.optimizers.schedules.serialize(ours) == keras.optimizers.schedules.serialize(
        theirs
    )
    assert_same_training(
        train(tfcore, tfcore.optimizers.Adam(ours), traced=True),
        train(tensorflow, keras.optimizers.Adam(theirs)),
    )


def as_json(config):
    return json.loads(json.dumps(config, default=float))


@pytest.mark.parametrize("other", [keras, tf_keras], ids=["keras 3", "keras 2"])
@pytest.mark.parametrize("name", OWN)
def test_a_config_that_is_read_is_written_back_the_same(name, other, monkeypatch):
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", str(int(other is tf_keras)))
    for rate in (0.25, other.optimizers.schedules.PolynomialDecay(0.1, 5, name="fall")):
        config = as_json(
            other.optimizers.serialize(getattr(other.optimizers, name)(rate, **OWN[name][-1]))
        )
        written = as_json(tfcore.optimizers.serialize(tfcore.optimizers.deserialize(config)))
        assert written == config


@pytest.mark.parametrize(
    "name", [name for name in OWN if hasattr(tf_keras.optimizers.legacy, name)]
)
def test_legacy_configs_are_read(name):
    config = tf_keras.optimizers.serialize(getattr(tf_keras.optimizers.legacy, name)(0.25))
    assert float(tfcore.optimizers.deserialize(config).learning_rate) == 0.25


@pytest.mark.parametrize("name", OWN)
def test_defaults_and_state_have_the_names_of_keras_3(name):
    keras.backend.clear_session()  # it numbers the variables that have no name

    def describe(tf, optimizer):
        optimizer.build([tf.Variable([1.0], name="w")])
        return optimizer.get_config() | {"name": None}, [
            variable.name.removesuffix(":0") for variable in optimizer.variables
        ]

    assert describe(tfcore, tfcore.optimizers.get(name)) == describe(
        tensorflow, keras.optimizers.get(name)
    )


# Keras's STFT needs SciPy, so tests/python compares ours with a Fourier transform.
INITIALIZERS = [
    name
    for name, value in vars(keras.initializers).items()
    if isinstance(value, type) and "stft" not in name.lower() and name != "Initializer"
]


@pytest.mark.parametrize("name", INITIALIZERS)
def test_initializers_match(name, monkeypatch):
    seed = {"seed": 3} if "seed" in getattr(keras.initializers, name)().get_config() else {}
    ours, theirs = (getattr(k.initializers, name)(**seed) for k in (tfcore, keras))
    for shape in ((3, 5), (5, 3)):
        np.testing.assert_allclose(ours(shape), theirs(shape), rtol=1e-5, atol=1e-6)
    assert tfcore.initializers.serialize(ours) == keras.initializers.serialize(theirs)
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", "1")
    older = tf_keras.initializers.deserialize(tfcore.initializers.serialize(ours))
    assert type(tfcore.initializers.get(tf_keras.initializers.serialize(older))) is type(ours)
