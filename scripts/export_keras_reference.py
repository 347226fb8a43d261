"""Records what Keras's optimizers and initializers do, for the tests to compare tfcore's with.

Run it with a Python that has TensorFlow, Keras 3 and tf-keras.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras

DESTINATION = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "keras_reference.json"
STEPS = 20
START = [[[0.5, -1.25, 2.0], [1.5, 0.0, -0.75]], [0.25, -3.0]]
INITIALIZER_SHAPE = (2, 2, 3)

OPTIMIZERS: list[tuple[str, dict[str, Any]]] = [
    ("SGD", {"learning_rate": 0.05}),
    ("SGD", {"learning_rate": 0.05, "momentum": 0.9}),
    ("SGD", {"learning_rate": 0.05, "momentum": 0.8, "nesterov": True}),
    ("SGD", {"learning_rate": 0.05, "clipnorm": 1.0}),
    ("SGD", {"learning_rate": 0.05, "global_clipnorm": 1.0, "weight_decay": 0.1}),
    ("SGD", {"learning_rate": 0.05, "clipvalue": 0.5, "loss_scale_factor": 2.0}),
    ("Adam", {}),
    ("Adam", {"learning_rate": 0.1, "beta_1": 0.8, "beta_2": 0.9, "epsilon": 0.01}),
    ("Adam", {"learning_rate": 0.1, "beta_2": 0.5, "amsgrad": True}),
    ("Adam", {"learning_rate": 0.1, "weight_decay": 0.05, "clipnorm": 2.0}),
]
INITIALIZERS: list[tuple[str, dict[str, Any]]] = [
    ("Zeros", {}),
    ("Ones", {}),
    ("Constant", {"value": 2.5}),
    ("Constant", {"value": np.array([1.0, 2.0, 3.0])}),
    ("RandomUniform", {"minval": -1.0, "maxval": 3.0, "seed": 1}),
    ("RandomNormal", {"mean": 1.0, "stddev": 2.0, "seed": 2}),
    ("TruncatedNormal", {"mean": -1.0, "stddev": 0.5, "seed": 3}),
    ("VarianceScaling", {"mode": "fan_out", "distribution": "untruncated_normal", "seed": 4}),
    ("GlorotUniform", {"seed": 5}),
    ("GlorotNormal", {"seed": 6}),
    ("HeUniform", {"seed": 0}),
    ("HeNormal", {"seed": 2**31 - 1}),
]


def record_training(optimizer: Any, serialize: Any) -> dict[str, Any]:
    """The gradient at each step is `weight + sin(step)`."""
    config = serialize(optimizer)
    weights = [tf.Variable(values) for values in START]
    for step in range(STEPS):
        optimizer.apply_gradients([(w + float(np.sin(step)), w) for w in weights])
    return {"config": config, "weights": [weight.numpy().tolist() for weight in weights]}


def record_initializer(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    initializer = getattr(keras.initializers, name)(**arguments)
    values = initializer(INITIALIZER_SHAPE).numpy().tolist()
    return {"config": keras.initializers.serialize(initializer), "values": values}


def main() -> None:
    keras3 = [getattr(keras.optimizers, name)(**arguments) for name, arguments in OPTIMIZERS]
    keras2 = [tf_keras.optimizers.Adam(0.1), tf_keras.optimizers.legacy.SGD(0.05, momentum=0.5)]
    reference = {
        "keras_version": keras.__version__,
        "steps": STEPS,
        "start": START,
        "optimizers": [record_training(item, keras.optimizers.serialize) for item in keras3],
        "keras2_optimizers": [record_training(o, tf_keras.optimizers.serialize) for o in keras2],
        "initializers": [record_initializer(*entry) for entry in INITIALIZERS],
        "keras2_initializer": tf_keras.initializers.serialize(tf_keras.initializers.HeNormal(7)),
    }
    DESTINATION.write_text(json.dumps(reference, default=float) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
