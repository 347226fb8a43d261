"""TensorFlow 1 SavedModels and frozen graphs."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import tensorflow as tf

from .answers import record_signature, write_case

v1 = tf.compat.v1


def _export_scorer(folder: Path, *, as_text: bool) -> None:
    """Both kinds of variable, and a table that the main op fills from an asset."""
    Path("words.txt").write_text("red\ngreen\nblue\n", encoding="utf-8")
    with tf.Graph().as_default(), v1.Session() as session:
        file = tf.constant("words.txt", name="words_file")
        v1.add_to_collection(v1.GraphKeys.ASSET_FILEPATHS, file)
        table = tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64, shared_name="ids")
        fill = tf.raw_ops.InitializeTableFromTextFileV2(
            table_handle=table, filename=file, key_index=-2, value_index=-1
        )
        scores = v1.Variable([1.5, 2.5, 3.5], name="scores", use_resource=False)
        gain = v1.Variable(2.0, name="gain", use_resource=True, trainable=False)
        words = v1.placeholder(tf.string, [None], name="words")
        bonus = v1.placeholder(tf.float32, [], name="bonus")
        ids = tf.raw_ops.LookupTableFindV2(
            table_handle=table, keys=words, default_value=np.int64(0), name="ids"
        )
        score = tf.add(tf.gather(scores, ids) * gain, bonus, name="score")
        session.run(v1.global_variables_initializer())

        predict = v1.saved_model.predict_signature_def
        signatures = {
            "serving_default": predict({"words": words, "bonus": bonus}, {"score": score}),
            "set_gain": predict({"gain": bonus}, {"gain": gain.assign(bonus)}),
        }
        builder = v1.saved_model.Builder(str(folder / "saved_model"))
        assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, assets, main_op=fill)
        if not as_text:
            builder.add_meta_graph(["train", "gpu"], {}, assets)
        builder.save(as_text)
    inputs = {"words": np.array([b"blue", b"red", b"green"]), "bonus": np.float32(0.25)}
    record_signature(folder, inputs, version=1)


def tf1_model(folder: Path) -> None:
    """Two MetaGraphs in a binary file."""
    _export_scorer(folder, as_text=False)


def tf1_text_model(folder: Path) -> None:
    """One MetaGraph in saved_model.pbtxt."""
    _export_scorer(folder, as_text=True)


def tf1_control_flow(folder: Path) -> None:
    """A frozen graph with Switch, Merge, frames and a TensorArray, in binary and as text."""
    v1.disable_control_flow_v2()
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, [None], name="x")
        sums = tf.scan(
            lambda total, item: tf.cond(item > 0, lambda: total + item, lambda: total), x
        )
        inputs = {"x:0": np.array([1, -2, 3, -4, 5], np.float32)}
        outputs = {"sums:0": session.run(tf.identity(sums, name="sums"), inputs)}
    v1.enable_control_flow_v2()
    tf.io.write_graph(graph, str(folder), "graph.pb", as_text=False)
    tf.io.write_graph(graph, str(folder), "graph.pbtxt", as_text=True)
    write_case(folder, inputs, outputs, format="graphdef", model="graph.pb")
