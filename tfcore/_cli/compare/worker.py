"""Evaluates tensors of a model with TensorFlow or tfcore, whichever module it is handed.

For TensorFlow this file runs as a script, perhaps in a Python that has no tfcore and another NumPy.
So it imports nothing of ours, and arrays travel as plain bytes.
"""

from __future__ import annotations

import importlib
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

EXIT_NO_TENSORFLOW = 3


def pack(value: Any) -> tuple[str, tuple[int, ...], Any]:
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    if array.dtype.kind in "OSU":
        return "object", array.shape, array.ravel().tolist()
    plain = array.dtype[0] if array.dtype.names else array.dtype  # a quantized type has one field
    return plain.name, array.shape, array.astype(array.dtype.newbyteorder("=")).tobytes()


def unpack(packed: tuple[str, tuple[int, ...], Any]) -> np.ndarray[Any, Any]:
    name, shape, data = packed
    if name == "object":
        return np.array(data, object).reshape(shape)
    if name not in np.sctypeDict:
        importlib.import_module("ml_dtypes")  # adds its dtypes to NumPy's
    return np.frombuffer(data, name).reshape(shape)


def evaluate(tf: Any, job: dict[str, Any]) -> list[Any]:
    """The job has "model" (a SavedModel or a binary GraphDef), "tags", "feeds" and "fetches"."""
    model = Path(job["model"])
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        if model.is_dir():
            tf.compat.v1.saved_model.load(session, job["tags"], str(model), clear_devices=True)
        else:
            graph_def = tf.compat.v1.GraphDef.FromString(model.read_bytes())
            for node in graph_def.node:
                node.device = ""
            tf.import_graph_def(graph_def, name="")
        feeds = {name: unpack(packed) for name, packed in job["feeds"].items()}
        return list(session.run(job["fetches"], feeds))


def main(job_file: str, result_file: str) -> int:
    """Writes a series of pickles: TensorFlow's version, an error or None, and each value."""
    try:
        tf = importlib.import_module("tensorflow")
    except ImportError as error:
        print(error, file=sys.stderr)
        return EXIT_NO_TENSORFLOW
    values, failure = [], None
    try:
        values = evaluate(tf, pickle.loads(Path(job_file).read_bytes()))
    except Exception as error:
        failure = getattr(error, "message", None) or str(error)
    with open(result_file, "wb") as results:
        pickle.dump((tf.__version__, failure), results, protocol=4)
        for value in values:
            pickle.dump(pack(value), results, protocol=4)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
