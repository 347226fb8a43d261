"""The example model: a classifier of 8x8 handwritten digits."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split


def digits(folder: Path) -> None:
    """Write saved_model/, and one held-out image of each digit, from 0 to 9, in images.csv."""
    images, labels = load_digits(return_X_y=True)
    train_x, test_x, train_y, test_y = train_test_split(
        images.astype(np.float32), labels, test_size=0.2, random_state=0, stratify=labels
    )
    keras.utils.set_random_seed(0)
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((64,)),
            layers.Rescaling(1 / 16),
            layers.Reshape((8, 8, 1)),
            layers.Conv2D(16, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(10, activation="softmax"),
        ]
    )
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
    model.fit(train_x, train_y, batch_size=64, epochs=20, verbose=0)

    def classify(pixels: Any) -> dict[str, Any]:
        probabilities = model(pixels)
        return {"digit": tf.argmax(probabilities, 1), "confidence": tf.reduce_max(probabilities, 1)}

    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("serve", classify, [tf.TensorSpec([None, 64], tf.float32, "pixels")])
    archive.write_out(str(folder / "saved_model"), verbose=False)

    right = np.sum(classify(test_x)["digit"].numpy() == test_y)
    print(f"digits: {right} of {len(test_y)} held-out images are classified correctly")
    samples = np.stack([test_x[test_y == digit][0] for digit in range(10)])
    np.savetxt(folder / "images.csv", samples, fmt="%d", delimiter=",")
