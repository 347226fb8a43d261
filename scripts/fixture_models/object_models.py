"""TensorFlow 2 SavedModels made from plain modules."""

from __future__ import annotations

import collections
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from .answers import record_signature

Extremes = collections.namedtuple("Extremes", ["low", "high"])


def _add_structured_functions(root: Any) -> None:
    vector = tf.TensorSpec([None], tf.float32)

    def scale(x: Any, factor: Any = 2.0, *, negate: bool = False) -> Any:
        return -x * factor if negate else x * factor

    root.scale = tf.function(scale)
    root.scale.get_concrete_function(vector)
    root.scale.get_concrete_function(vector, negate=True)
    root.scale.get_concrete_function(vector, tf.TensorSpec([], tf.float32))
    root.scale.get_concrete_function(tf.TensorSpec([None], tf.int32), 3)

    def nested(parts: Any, *rest: Any, **named: Any) -> Any:
        total = parts["a"] + 10 * parts["b"][0] + 100 * parts["b"][1] + 1000 * rest[0]
        extremes = Extremes(tf.reduce_min(total), tf.reduce_max(total))
        return {"total": total, "more": (extremes, None, [named["z"] - named["y"]])}

    root.nested = tf.function(nested)
    root.nested.get_concrete_function(
        {"b": [vector, vector], "a": vector}, vector, z=vector, y=vector
    )

    root.sparsify = tf.function(lambda x: tf.sparse.from_dense(x), input_signature=[vector])
    root.sparse_values = tf.function(
        lambda x: x.values * 2, input_signature=[tf.SparseTensorSpec([None], tf.float32)]
    )
    root.split = tf.function(
        lambda x: tf.RaggedTensor.from_row_splits(x, [0, 1, 3], validate=False),
        input_signature=[vector],
    )
    root.bump = tf.function(lambda variable: variable.assign_add(1.0))
    root.bump.get_concrete_function(tf.Variable(0.0))
    root.subtract = tf.function(lambda a, b: a - b).get_concrete_function(vector, vector)


def tf2_module(folder: Path) -> None:
    """Variables, containers, constants, state, and functions with every kind of argument."""
    root = tf.Module()
    root.weights = tf.Variable([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], name="weights")
    root.count = tf.Variable(5, dtype=tf.int64, trainable=False, name="count")
    root.layers = [tf.Module(), tf.Module()]
    root.layers[1].bias = tf.Variable([0.5, -0.5], name="bias")
    root.by_name = {"title": tf.Variable("tfcore", trainable=False), "same": root.weights}
    root.pair = (root.count, root.layers[1].bias)
    offset = tf.constant([100.0, 200.0])

    def predict(x: Any) -> Any:
        return tf.matmul(x, root.weights) + root.layers[1].bias + offset

    def count_up(step: Any) -> Any:
        return {"count": root.count.assign_add(step)}

    root.__call__ = tf.function(predict, input_signature=[tf.TensorSpec([None, 3], tf.float32)])
    root.count_up = tf.function(count_up, input_signature=[tf.TensorSpec([], tf.int64)])
    _add_structured_functions(root)
    signatures = {
        "serving_default": root.__call__,
        "count_up": root.count_up,
        "subtract": root.subtract,
    }
    tf.saved_model.save(root, str(folder / "saved_model"), signatures)
    record_signature(folder, {"x": np.arange(6, dtype=np.float32).reshape(2, 3)})


def tf2_tables(folder: Path) -> None:
    """A table filled from an asset, one from constants, and a mutable one with saved contents."""
    Path("words.txt").write_text("red\ngreen\nblue\n", encoding="utf-8")
    root = tf.Module()
    root.file = tf.saved_model.Asset("words.txt")
    line = tf.lookup.TextFileIndex
    from_file = tf.lookup.TextFileInitializer(
        "words.txt", tf.string, line.WHOLE_LINE, tf.int64, line.LINE_NUMBER
    )
    root.ids = tf.lookup.StaticHashTable(from_file, -1)
    from_constants = tf.lookup.KeyValueTensorInitializer(["red", "blue"], [700.0, 450.0])
    root.lengths = tf.lookup.StaticHashTable(from_constants, 0.0)
    root.votes = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    root.votes.insert(["green", "pink"], tf.constant([7, 9], tf.int64))
    words = tf.TensorSpec([None], tf.string)

    def look_up(words: Any) -> Any:
        return {name: getattr(root, name).lookup(words) for name in ("ids", "lengths", "votes")}

    def vote(words: Any) -> None:
        root.votes.insert(words, root.votes.lookup(words) + 1)

    root.look_up = tf.function(look_up, input_signature=[words])
    root.vote = tf.function(vote, input_signature=[words])
    root.read = tf.function(lambda: tf.io.read_file(root.file), input_signature=[])
    tf.saved_model.save(root, str(folder / "saved_model"), root.look_up)
    record_signature(folder, {"words": np.array([b"blue", b"pink", b"green", b"red"])})


def tf2_control_flow(folder: Path) -> None:
    """If inside While, with a tensor list: the Collatz sequence."""

    def collatz(start: Any) -> Any:
        def step(n: Any, path: Any) -> Any:
            following = tf.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1)
            return following, path.write(path.size(), following)

        empty = tf.TensorArray(tf.int32, size=0, dynamic_size=True, element_shape=[])
        _, path = tf.while_loop(lambda n, _: n > 1, step, (start, empty))
        return {"path": path.stack()}

    root = tf.Module()
    root.collatz = tf.function(collatz, input_signature=[tf.TensorSpec([], tf.int32)])
    tf.saved_model.save(root, str(folder / "saved_model"), root.collatz)
    record_signature(folder, {"start": np.int32(11)})
