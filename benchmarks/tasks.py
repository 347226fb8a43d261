"""The work that is timed, its data and its targets. `on_*.py` say how each runtime does it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
# Does the work once, and returns something that NumPy can read.
Call = Callable[[], Any]

LOOP_STEPS = 2000
PIPELINE_ITEMS = 20000
LEARNING_RATE = 1e-3
# Adam's. The runtimes add it in different places, so it must be too small to matter.
EPSILON = 1e-12


@dataclass(frozen=True)
class Task:
    """`kind` names a function of the `on_*.py` files, which is given the `arguments`."""

    title: str
    kind: str
    arguments: tuple[Any, ...]
    target: float
    against_tensorflow: bool = False


TASKS = {
    "add": Task("Eager add of 8 floats", "add", (8,), 2),
    "call": Task("Call of a tiny traced function", "tiny_function", (8,), 2),
    "matmul64": Task("Matmul 64, as a function", "matmul", (64,), 1),
    "matmul256": Task("Matmul 256", "matmul", (256,), 0.95),
    "matmul1024": Task("Matmul 1024", "matmul", (1024,), 0.95),
    "conv": Task("3x3 convolution, 8x56x56x64 to 64", "convolution", ((8, 56, 56, 64), 64), 1.2),
    "gelu": Task("Tanh GELU written out, 4M values", "gelu", (4_000_000,), 0.9),
    "softmax": Task("Softmax 4096x1000", "softmax", ((4096, 1000),), 1),
    "loop": Task("2,000 loop steps on 16 floats", "loop", (16,), 25, against_tensorflow=True),
    "mlp": Task("Adam step, MLP, traced, batch 128", "train_mlp", (128, True), 1.2),
    "mlp_eager": Task("Adam step, MLP, eager, batch 32", "train_mlp", (32, False), 1.2),
    "cnn": Task("Adam step, CNN, batch 64", "train_cnn", (64,), 1.2),
    "data": Task("range(20000).map(f).batch(64)", "pipeline", (64,), 20, against_tensorflow=True),
    "MobileNetV2": Task("MobileNetV2, batch 1", "model", ("MobileNetV2",), 1),
    "EfficientNetB0": Task("EfficientNetB0, batch 1", "model", ("EfficientNetB0",), 1),
    "ResNet50": Task("ResNet50, batch 1", "model", ("ResNet50",), 1),
    "BERT": Task("BERT-base shape, 128 tokens", "model", ("BERT",), 1.4, against_tensorflow=True),
    "LSTM": Task("Small LSTM", "model", ("LSTM",), 8, against_tensorflow=True),
}


def values(*shape: int, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def weights(*shape: int, seed: int = 1) -> Floats:
    return values(*shape, seed=seed) / np.float32(np.sqrt(np.prod(shape[:-1])))


def layers(*shapes: tuple[int, ...]) -> list[Floats]:
    """The weights and bias of each."""
    pairs = ((weights(*shape, seed=i), np.zeros(shape[-1], "f")) for i, shape in enumerate(shapes))
    return [array for pair in pairs for array in pair]


def labels(batch: int) -> NDArray[np.int32]:
    return np.arange(batch, dtype=np.int32) % 10


def mlp_data(batch: int) -> tuple[list[Floats], Floats]:
    return layers((784, 512), (512, 256), (256, 10)), values(batch, 784, seed=9)


def cnn_data(batch: int) -> tuple[list[Floats], Floats]:
    """Two 3x3 convolutions, each with ReLU and 2x2 max pooling, and a dense layer."""
    parameters = layers((3, 3, 3, 32), (3, 3, 32, 64), (8 * 8 * 64, 10))
    return parameters, values(batch, 32, 32, 3, seed=9)
