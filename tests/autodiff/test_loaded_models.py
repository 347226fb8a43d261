"""Fine-tuning models that TensorFlow saved."""

import json
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf

FIXTURES = Path(__file__).parents[1] / "fixtures"


def load(name):
    """The model's float variables, and a loss on its stored inputs."""
    folder = FIXTURES / name
    case = json.loads((folder / "case.json").read_text())
    model = tf.saved_model.load(folder / case["model"], case["tags"])
    signature = model.signatures[case["signature"]]
    inputs = {key: tf.constant(value) for key, value in np.load(folder / "inputs.npz").items()}

    def loss():
        outputs = [y for y in signature(**inputs).values() if y.dtype.is_floating]
        return tf.add_n([tf.reduce_sum(tf.sin(y + 0.3)) for y in outputs])

    return model, [v for v in model.variables if v.trainable and v.dtype.is_floating], loss


@pytest.mark.parametrize("name", ["keras_cnn", "keras2_optimizer", "keras3_optimizer", "tf1_model"])
def test_a_small_step_changes_the_loss_as_the_gradient_says(name, run):
    _model, variables, loss = load(name)

    def gradients():
        with tf.GradientTape() as tape:
            value = loss()
        found = tape.gradient(value, variables, unconnected_gradients="zero")
        return [tf.convert_to_tensor(g) for g in found]

    found = run(gradients)
    slope = float(tf.linalg.global_norm(found))
    assert slope > 0.01
    losses, step = [], 2e-3
    for move in (step, -2 * step):
        for variable, gradient in zip(variables, found, strict=True):
            variable.assign_add(gradient * (move / slope))
        losses.append(float(loss()))
    assert (losses[0] - losses[1]) / (2 * step) == pytest.approx(slope, rel=0.02)
