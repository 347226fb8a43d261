"""Optimizers, against what scripts/export_keras_reference.py recorded of Keras's."""

import json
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
        ({"use_ema": True}, NotImplementedError),
        ({"gradient_accumulation_steps": 2}, NotImplementedError),
        ({"decay": 0.1}, NotImplementedError),
        ({"learning_rate": {"class_name": "CosineDecay", "config": {}}}, NotImplementedError),
        ({"clipnorm": 1.0, "clipvalue": 1.0}, ValueError),
        ({"momentum": 2.0}, ValueError),
        ({"momentom": 0.5}, TypeError),
    ],
)
def test_settings_are_never_ignored(config, error):
    with pytest.raises(error):
        tf.optimizers.get({"class_name": "SGD", "config": config})


def test_the_registry():
    with pytest.raises(ValueError, match=r"Unknown optimizer 'Halver'.*Adam, SGD"):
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
