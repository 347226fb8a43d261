"""The models in ONNX Runtime, as tf2onnx converts them."""

import os
from pathlib import Path

import numpy as np
import onnxruntime
from tasks import Call

VERSION = onnxruntime.__version__


def model(folder: Path) -> Call | None:
    if not (folder / "model.onnx").exists():
        return None
    options = onnxruntime.SessionOptions()
    # By default it counts the machine's cores, whatever the process may use.
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(str(folder / "model.onnx"), options)
    feeds = {session.get_inputs()[0].name: np.load(folder / "input.npy")}
    return lambda: session.run(None, feeds)[0]
