"""Exports Keras applications with seeded weights: `python export_models.py FOLDER NAME...`."""

import shutil
import sys
from pathlib import Path

import keras
import numpy as np

IMAGE_SHAPE = (224, 224, 3)


def export(name: str, folder: Path) -> None:
    """Writes `folder/saved_model` and an image for it, `folder/input.npy`."""
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    model = getattr(keras.applications, name)(
        weights=None, input_tensor=keras.Input(IMAGE_SHAPE, name="x"), classifier_activation=None
    )
    # Untrained activations vanish with depth, and any two runtimes would agree on the zeros. One
    # training step without momentum fits the normalisation to real activations.
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    images = rng.uniform(-1, 1, (3, *IMAGE_SHAPE)).astype(np.float32)
    model(images[1:], training=True)

    # An interrupted export must not pass for a cached one.
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    model.export(str(partial / "saved_model"), verbose=False)
    np.save(partial / "input.npy", images[:1])
    partial.rename(folder)


if __name__ == "__main__":
    for model_name in sys.argv[2:]:
        export(model_name, Path(sys.argv[1], model_name))
