"""Optimizers, against what scripts/export_keras_reference.py recorded of Keras's."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf

KERAS = json.loads((Path(__file__).parents[1] / "fixtures" / "keras_reference.json").read_text())


@pytest.mark.parametrize("case", KERAS["optimizers"] + KERAS["keras2_optimizers"])
def test_twenty_steps_match_keras(case):
    optimizer = tf.optimizers.deserialize(case["config"])
    weights = [tf.Variable(values) for values in KERAS["start"]]
    for step in range(KERAS["steps"]):
        optimizer.apply_gradients((w + float(np.sin(step)), w) for w in weights)
    assert int(optimizer.iterations) == 20
    for weight, expected in zip(weights, case["weights"], strict=True):
        np.testing.assert_allclose(weight.numpy(), expected, rtol=1e-5, atol=2e-6)


@pytest.mark.parametrize("case", KERAS["optimizers"])
def test_what_we_write_is_part_of_what_keras_wrote(case):
    written = json.loads(json.dumps(tf.optimizers.serialize(tf.optimizers.get(case["config"]))))
    assert written.pop("config").items() <= case["config"]["config"].items()
    assert written.items() <= case["config"].items()


def test_state_moves_to_another_optimizer():
    first, second = tf.optimizers.Adam(0.1, amsgrad=True), tf.optimizers.Adam(amsgrad=True)
    a = tf.Variable([1.0, 2.0], dtype=tf.float64)
    first.apply([[0.5, -1.0]], [a])
    b = tf.Variable(a)
    second.build([b])
    second.set_weights([variable.numpy() for variable in first.variables])
    for optimizer in (first, second):
        optimizer.apply([[2.0, 2.0]])
    assert a.numpy().tolist() == b.numpy().tolist()


def test_learning_rate_constraints_and_exempt_variables():
    optimizer = tf.optimizers.SGD(1.0, weight_decay=0.5)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    optimizer.learning_rate = 0.5
    variables = [
        tf.Variable(4.0),
        tf.Variable(4.0, name="bias"),
        tf.Variable(0.0, constraint=tf.nn.relu),
    ]
    optimizer.apply([2.0] * 3, variables)
    assert list(map(float, variables)) == [2.0, 3.0, 0.0]
    tf.optimizers.SGD(lambda: 0.25).apply([4.0], variables[:1])
    assert float(variables[0]) == 1


def test_a_refused_update_changes_nothing():
    optimizer, a, b = tf.optimizers.get("adam"), tf.Variable(1.0), tf.Variable(1.0, name="b")
    optimizer.build([a])
    for gradients, message in (
        ([1.0, 1.0], "built without variable 'b:0'"),
        ([1.0, [1.0]], "shape"),
        ([None, None], "No gradients"),
    ):
        with pytest.raises(ValueError, match=message):
            optimizer.apply(gradients, [a, b])
    assert (float(a), int(optimizer.iterations)) == (1, 0)
    with pytest.warns(UserWarning, match="b:0"):
        optimizer.apply([1.0, None], [a, b])


@pytest.mark.parametrize(
    ("config", "error"),
    [
        ({"use_ema": True, "ema_momentum": 2.0}, ValueError),
        ({"gradient_accumulation_steps": 1}, ValueError),
        ({"learning_rate": {"class_name": "CosineDecay", "config": {}}}, TypeError),
        ({"clipnorm": 1.0, "clipvalue": 1.0}, ValueError),
        ({"momentum": 2.0}, ValueError),
        ({"momentom": 0.5}, TypeError),
    ],
)
def test_settings_are_never_ignored(config, error):
    with pytest.raises(error):
        tf.optimizers.get({"class_name": "SGD", "config": config})


def test_the_registry():
    with pytest.raises(ValueError, match=r"Unknown optimizer 'Halver'.*Adam, .*SGD"):
        tf.optimizers.get("Halver")

    @tf.optimizers.register
    class Halver(tf.optimizers.Optimizer):
        def update_step(self, gradient, variable, learning_rate):
            variable.assign(variable * learning_rate)

    variable = tf.Variable(8.0)
    tf.optimizers.deserialize(tf.optimizers.serialize(Halver(0.5))).apply([0.0], [variable])
    assert float(variable) == 4
    with pytest.raises(ValueError, match="taken"):
        tf.optimizers.register(Halver, "adam")
    with pytest.raises(TypeError, match="subclass"):
        tf.optimizers.register(dict)


BUILT_IN = [
    "SGD",
    "Adam",
    "AdamW",
    "RMSprop",
    "Adagrad",
    "Adadelta",
    "Adamax",
    "Nadam",
    "Ftrl",
    "Lion",
]


def three_steps(name, make_gradient, wrap=lambda step: step, dtype=tf.float32):
    optimizer = getattr(tf.keras.optimizers, name)(0.125)
    variable = tf.Variable([[1, 2], [3, 4], [5, 6]], dtype=dtype)

    def step(rows):
        optimizer.apply([make_gradient(tf.gather(variable, rows) - 3.5, rows)], [variable])

    step = wrap(step)
    for rows in ([0, 1], [2, 1], [0, 2]):
        step(tf.constant(rows))
    return tf.cast(variable, tf.float32).numpy()


def dense(values, rows):
    return tf.scatter_nd(rows[:, None], values, [3, 2])


@pytest.mark.parametrize("name", BUILT_IN)
def test_fused_sparse_traced_and_double_precision_updates_agree(name):
    expected = three_steps(name, dense)
    np.testing.assert_allclose(three_steps(name, tf.IndexedSlices), expected, rtol=1e-5)
    np.testing.assert_allclose(three_steps(name, dense, tf.function), expected, rtol=1e-5)
    np.testing.assert_allclose(three_steps(name, dense, dtype=tf.float64), expected, rtol=1e-5)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_traced_update_has_only_ops_that_tensorflow_has(name):
    optimizer, variable = tf.optimizers.get(name), tf.Variable([1.0])
    step = tf.function(lambda: optimizer.apply([[1.0]], [variable])).get_concrete_function()
    assert not [op.type for op in step.graph.get_operations() if op.type.startswith("_")]


def test_the_environment_picks_the_config_that_is_written(monkeypatch):
    schedule = tf.optimizers.schedules.CosineDecay(0.1, 10)
    assert "loss_scale_factor" in tf.optimizers.Nadam(schedule).get_config()
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", "1")
    config = tf.optimizers.Nadam(schedule).get_config()
    assert "loss_scale_factor" not in config
    assert (config["name"], config["is_legacy_optimizer"]) == ("Nadam", False)
    assert float(tf.optimizers.Nadam.from_config(config).learning_rate) == pytest.approx(0.1)


def test_the_decay_of_a_legacy_config_becomes_a_schedule():
    optimizer = tf.optimizers.get({"class_name": "SGD", "config": {"lr": 1.0, "decay": 0.5}})
    variable = tf.Variable(0.0)
    for _ in range(3):
        optimizer.apply([1.0], [variable])
    assert float(variable) == pytest.approx(-(1 + 1 / 1.5 + 1 / 2))


def test_a_schedule_of_ones_own():
    class Halving(tf.optimizers.schedules.LearningRateSchedule):
        def __call__(self, step):
            return 0.5 ** tf.cast(step, tf.float32)

        def get_config(self):
            return {}

    config = tf.optimizers.serialize(tf.optimizers.SGD(Halving()))
    with pytest.raises(ValueError, match=r"Unknown schedule 'Halving'.*CosineDecay"):
        tf.optimizers.deserialize(config)
    optimizer, variable = tf.optimizers.deserialize(config, {"Halving": Halving}), tf.Variable(0.0)
    for _ in range(2):
        optimizer.minimize(lambda: variable * 4, [variable])
    assert float(variable) == -6
    with pytest.raises(TypeError, match="schedule"):
        optimizer.learning_rate = 0.1


def test_keras_names_are_aliases():
    from tfcore.keras.initializers import he_normal
    from tfcore.keras.optimizers.schedules import CosineDecay

    assert tf.keras.optimizers is tf.optimizers
    assert (he_normal, CosineDecay) == (
        tf.initializers.HeNormal,
        tf.optimizers.schedules.CosineDecay,
    )
    with pytest.raises(AttributeError, match=r"tf\.keras\.layers is not in it"):
        _ = tf.keras.layers


def test_a_copy_goes_on_as_the_original_does():
    optimizer, variable = tf.optimizers.Adam(0.1), tf.Variable(1.0)
    optimizer.apply([2.0], [variable])
    pairs = (optimizer, variable), pickle.loads(pickle.dumps((optimizer, variable)))
    for each, own in pairs:
        each.apply([-3.0], [own])
    assert float(pairs[1][1]) == float(variable)
