"""SavedModels from Keras 3 and Keras 2, with and without optimizer state."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras

from .answers import record_signature, save_arrays

FEATURES = np.array([[1, 2, 3], [-1, 0, 2]], np.float32)
TARGETS = np.array([[1, 0], [0, 1]], np.float32)


def keras_cnn(folder: Path) -> None:
    """Convolutions with batch normalisation whose statistics are not the initial ones."""
    keras.utils.set_random_seed(1)
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((12, 12, 3), name="image"),
            layers.Conv2D(8, 3, padding="same"),
            layers.BatchNormalization(momentum=0.5),
            layers.ReLU(),
            layers.MaxPooling2D(),
            layers.DepthwiseConv2D(3, activation="relu"),
            layers.GlobalAveragePooling2D(),
            layers.Dense(4, activation="softmax"),
        ]
    )
    images = np.random.default_rng(1).normal(1, 2, (2, 12, 12, 3)).astype(np.float32)
    model(images, training=True)
    model.export(str(folder / "saved_model"), verbose=False)
    record_signature(folder, {"image": images})


def _train_step(model: Any, optimizer: Any) -> list[Any]:
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(FEATURES) - TARGETS))
    gradients: list[Any] = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
    return gradients


def _export_trained(folder: Path, library: Any, optimizer: Any) -> None:
    """Save after three steps, and record the fourth in next_step.npz."""
    library.utils.set_random_seed(2)
    model = library.Sequential([library.Input((3,), name="x"), library.layers.Dense(2)])
    model.compile(optimizer, "mse")
    for _ in range(3):
        _train_step(model, optimizer)
    if library is keras:
        root = tf.Module()
        root.optimizer = optimizer
        root.weights = [variable.value for variable in model.weights]
        spec = tf.TensorSpec([None, 3], tf.float32)
        root.serve = tf.function(lambda x: model(x), input_signature=[spec])
        tf.saved_model.save(root, str(folder / "saved_model"), root.serve)
    else:
        model.save(str(folder / "saved_model"))
    record_signature(folder, {"x": FEATURES})
    state = optimizer.variables if library is keras else optimizer.variables()
    arrays = {f"state_{index}": variable.numpy() for index, variable in enumerate(state)}
    gradients = _train_step(model, optimizer)
    for name, gradient, value in zip(("kernel", "bias"), gradients, model.weights, strict=True):
        arrays |= {f"{name}_gradient": gradient.numpy(), name: value.numpy()}
    save_arrays(folder / "next_step.npz", arrays)


def keras3_optimizer(folder: Path) -> None:
    _export_trained(folder, keras, keras.optimizers.Adam(0.05))


def keras2_optimizer(folder: Path) -> None:
    _export_trained(folder, tf_keras, tf_keras.optimizers.Adam(0.05, beta_1=0.8))


def legacy_optimizer(folder: Path) -> None:
    _export_trained(folder, tf_keras, tf_keras.optimizers.legacy.Adam(0.05, beta_1=0.8))
