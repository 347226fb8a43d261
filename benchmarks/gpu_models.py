"""The models of gpu.py. Each is written once for tfcore, and once as PyTorch's users would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

HEADS = 4
Weights = Sequence[Any]


@dataclass(frozen=True)
class Model:
    """The two functions take their framework's module, the weights and a batch, and give logits."""

    weights: list[NDArray[np.float32]]
    inputs: NDArray[Any]
    labels: NDArray[np.int64]
    in_tfcore: Callable[[Any, Weights, Any], Any]
    in_torch: Callable[[Any, Weights, Any], Any]


def _weights(rng: np.random.Generator, *shapes: tuple[int, ...]) -> list[NDArray[np.float32]]:
    scales = [np.prod(shape[:-1]) ** -0.5 if len(shape) > 1 else 0.1 for shape in shapes]
    return [
        np.asarray(rng.normal(0, s, d), np.float32) for s, d in zip(scales, shapes, strict=True)
    ]


def mlp(batch: int = 256, width: int = 1024) -> Model:
    def in_tfcore(tf: Any, w: Weights, x: Any) -> Any:
        for i in (0, 2):
            x = tf.nn.relu(tf.nn.bias_add(x @ w[i], w[i + 1]))
        return tf.nn.bias_add(x @ w[4], w[5])

    def in_torch(torch: Any, w: Weights, x: Any) -> Any:
        for i in (0, 2):
            x = torch.addmm(w[i + 1], x, w[i]).relu()
        return torch.addmm(w[5], x, w[4])

    rng = np.random.default_rng(0)
    square, row = (width, width), (width,)
    weights = _weights(rng, square, row, square, row, (width, 10), (10,))
    inputs = rng.standard_normal((batch, width), np.float32)
    return Model(weights, inputs, rng.integers(10, size=batch), in_tfcore, in_torch)


def cnn(batch: int = 128, side: int = 32, channels: int = 64) -> Model:
    def in_tfcore(tf: Any, w: Weights, x: Any) -> Any:
        for i in (0, 2):
            x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, w[i], 1, "SAME"), w[i + 1]))
            x = tf.nn.max_pool2d(x, 2, 2, "VALID")
        return tf.reduce_mean(x, [1, 2]) @ w[4]

    def in_torch(torch: Any, w: Weights, x: Any) -> Any:
        functional = torch.nn.functional
        x = x.permute(0, 3, 1, 2)
        for i in (0, 2):
            x = functional.conv2d(x, w[i].permute(3, 2, 0, 1), w[i + 1], padding=1).relu()
            x = functional.max_pool2d(x, 2)
        return x.mean((2, 3)) @ w[4]

    rng = np.random.default_rng(1)
    c = channels
    weights = _weights(rng, (3, 3, 3, c), (c,), (3, 3, c, 2 * c), (2 * c,), (2 * c, 10))
    inputs = rng.standard_normal((batch, side, side, 3), np.float32)
    return Model(weights, inputs, rng.integers(10, size=batch), in_tfcore, in_torch)


def transformer(batch: int = 32, length: int = 128, width: int = 256, words: int = 1000) -> Model:
    """One causal block that predicts a word at each position."""
    heads = [batch, length, 3, HEADS, width // HEADS]

    def in_tfcore(tf: Any, w: Weights, tokens: Any) -> Any:
        def normalize(x: Any) -> Any:
            mean, variance = tf.nn.moments(x, [-1], keepdims=True)
            return (x - mean) * tf.math.rsqrt(variance + 1e-5)

        x = tf.gather(w[0], tokens)
        q, k, v = tf.unstack(tf.reshape(normalize(x) @ w[1], heads), axis=2)
        scores = tf.einsum("bqhd,bkhd->bhqk", q, k) * heads[-1] ** -0.5
        is_past = tf.linalg.band_part(tf.ones([length, length], tf.bool), -1, 0)
        mixed = tf.einsum("bhqk,bkhd->bqhd", tf.nn.softmax(tf.where(is_past, scores, -1e9)), v)
        x += tf.reshape(mixed, x.shape) @ w[2]
        x += tf.nn.gelu(normalize(x) @ w[3]) @ w[4]
        return tf.reshape(normalize(x), [-1, width]) @ w[5]

    def in_torch(torch: Any, w: Weights, tokens: Any) -> Any:
        functional = torch.nn.functional
        x = functional.embedding(tokens, w[0])
        q, k, v = (functional.layer_norm(x, [width]) @ w[1]).reshape(heads).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + mixed.transpose(1, 2).reshape(x.shape) @ w[2]
        x = x + functional.gelu(functional.layer_norm(x, [width]) @ w[3]) @ w[4]
        return functional.layer_norm(x, [width]).reshape(-1, width) @ w[5]

    rng = np.random.default_rng(2)
    d = width
    weights = _weights(rng, (words, d), (d, 3 * d), (d, d), (d, 4 * d), (4 * d, d), (d, words))
    tokens, labels = rng.integers(words, size=(2, batch, length))
    return Model(weights, tokens, labels.ravel(), in_tfcore, in_torch)
