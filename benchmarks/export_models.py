"""Exports Keras models with seeded weights: `python export_models.py FOLDER NAME...`."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers

IMAGE_SHAPE = (224, 224, 3)


def application(name: str, rng: np.random.Generator) -> tuple[Any, Any]:
    model = getattr(keras.applications, name)(
        weights=None, input_tensor=keras.Input(IMAGE_SHAPE, name="x"), classifier_activation=None
    )
    # Untrained activations vanish with depth, and any two runtimes would agree on the zeros. One
    # training step without momentum fits the normalisation to real activations.
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    scale = 255 if name.startswith("EfficientNet") else 1
    images = scale * rng.uniform(-1, 1, (3, *IMAGE_SHAPE)).astype(np.float32)
    model(images[1:], training=True)
    return model, images[:1]


def bert(rng: np.random.Generator) -> tuple[Any, Any]:
    """Twelve layers of width 768 on 128 tokens, of which 0 is padding."""
    tokens = keras.Input((128,), dtype="int32", name="x")
    mask = keras.ops.expand_dims(keras.ops.not_equal(tokens, 0), 1)
    x = layers.LayerNormalization()(layers.Embedding(30522, 768)(tokens))
    for _ in range(12):
        attended = layers.MultiHeadAttention(12, 64)(x, x, attention_mask=mask)
        x = layers.LayerNormalization()(x + attended)
        x = layers.LayerNormalization()(x + layers.Dense(768)(layers.Dense(3072, "gelu")(x)))
    ids = rng.integers(1, 30522, (1, 128), np.int32)
    ids[:, 100:] = 0
    return keras.Model(tokens, x), ids


def lstm(rng: np.random.Generator) -> tuple[Any, Any]:
    x = keras.Input((None, 8), name="x")
    y = layers.Dense(4)(layers.LSTM(16)(layers.LSTM(24, return_sequences=True)(x)))
    return keras.Model(x, y), rng.standard_normal((3, 12, 8), np.float32)


def convert(saved_model: Path, output: Path, name: str) -> None:
    paths = [f"--saved-model={saved_model}", f"--output={output}"]
    # tf2onnx also writes a model whose ops ONNX lacks, such as the Erfc of Keras's GELU.
    check = "import onnx, sys; onnx.checker.check_model(sys.argv[1])"
    for arguments in (["-m", "tf2onnx.convert", "--opset=17", *paths], ["-c", check, str(output)]):
        result = subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
        if result.returncode != 0:
            print(f"tf2onnx cannot convert {name}", file=sys.stderr)
            output.unlink(missing_ok=True)
            return


def export(name: str, folder: Path) -> None:
    """Writes `saved_model`, `input.npy` and, if tf2onnx can, `model.onnx` to the folder."""
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    build = {"BERT": bert, "LSTM": lstm}.get(name)
    model, x = build(rng) if build else application(name, rng)

    # An interrupted export must not pass for a cached one.
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    model.export(str(partial / "saved_model"), verbose=False)
    np.save(partial / "input.npy", x)
    if importlib.util.find_spec("tf2onnx"):
        convert(partial / "saved_model", partial / "model.onnx", name)
    partial.rename(folder)


if __name__ == "__main__":
    for model_name in sys.argv[2:]:
        export(model_name, Path(sys.argv[1], model_name))
