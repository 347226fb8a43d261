"""Usage: smoke_test.py [MODEL...]

Runs a small network from the installed tfcore, and compares its answer with NumPy's. A model-sized
build is tried on its own models instead. Prints a line for each success.
"""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import numpy as np
from google.protobuf import text_format

import tfcore as tf

_FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
_CONVOLUTION = """
attr { key: "strides" value { list { i: [1, 1, 1, 1] } } }
attr { key: "padding" value { s: "VALID" } }
"""


def _placeholder(name: str) -> str:
    dtype = 'attr { key: "dtype" value { type: DT_FLOAT } }'
    shape = 'attr { key: "shape" value { shape { unknown_rank: true } } }'
    return f'node {{ name: "{name}" op: "Placeholder" {dtype} {shape} }}'


def _node(op: str, *inputs: str, attrs: str = "") -> str:
    return f'node {{ name: "{op}" op: "{op}" input: {list(inputs)} {_FLOAT} {attrs} }}'


def _run_graph(nodes: list[str], fetch: str, **feeds: np.ndarray) -> np.ndarray:
    text = "\n".join([*map(_placeholder, feeds), *nodes])
    graph = tf.Graph()
    with graph.as_default():
        tf.import_graph_def(text_format.Parse(text, tf.compat.v1.GraphDef()), name="")
    with tf.compat.v1.Session(graph=graph) as session:
        feed_dict = {f"{name}:0": value for name, value in feeds.items()}
        return np.asarray(session.run(f"{fetch}:0", feed_dict=feed_dict))


def run_network() -> None:
    rng = np.random.default_rng(0)
    image, kernel, bias, weights = (
        rng.normal(0, 0.3, shape).astype(np.float32)
        for shape in [(2, 9, 9, 5), (3, 3, 5, 20), (20,), (20, 7)]
    )
    nodes = [
        _node("Conv2D", "image", "kernel", attrs=_CONVOLUTION),
        _node("BiasAdd", "Conv2D", "bias"),
        _node("Relu", "BiasAdd"),
        _node("BatchMatMulV2", "Relu", "weights"),
        _node("Softmax", "BatchMatMulV2"),
    ]
    actual = _run_graph(nodes, "Softmax", image=image, kernel=kernel, bias=bias, weights=weights)
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), axis=(1, 2))
    features = np.maximum(np.einsum("nhwcij,ijco->nhwo", windows, kernel) + bias, 0)
    scores = np.exp(features @ weights)
    np.testing.assert_allclose(actual, scores / scores.sum(-1, keepdims=True), rtol=1e-4)
    print("a small network gives NumPy's answer")


def try_model(model: Path) -> None:
    subprocess.run([sys.executable, "-m", "tfcore", "check", model], check=True, stdout=sys.stderr)
    value = np.arange(3, dtype=np.float32)
    np.testing.assert_equal(_run_graph([_node("Identity", "x")], "Identity", x=value), value)
    print(f"{model.name} has all of its kernels")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        try_model(Path(argument))
    if not sys.argv[1:]:
        run_network()
