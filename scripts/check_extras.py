"""Usage: check_extras.py DIR

Checks tfcore on the cases below DIR that are not a single call of a model: checkpoints, and
SavedModels that need a session. Each is a folder with an about.json, whose `api` says which.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

import tfcore as tf


def check_checkpoint(folder: Path, about: dict[str, Any]) -> None:
    reader = tf.train.load_checkpoint(folder / about["prefix"])
    listed = sorted(reader.get_variable_to_shape_map())
    np.testing.assert_equal(listed, sorted(about["tensors"].values()))
    with np.load(folder / "expected.npz") as expected:
        for key, name in about["tensors"].items():
            np.testing.assert_array_equal(reader.get_tensor(name), expected[key], name, strict=True)


def check_session(folder: Path, about: dict[str, Any]) -> None:
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta = tf.compat.v1.saved_model.load(session, about["tags"], folder / "saved_model")
        for call in about["calls_in_order"]:
            signature = meta.signature_def[call["signature"]]
            feeds = {signature.inputs[key].name: value for key, value in call["inputs"].items()}
            fetches = {key: signature.outputs[key].name for key in call["outputs"]}
            for key, value in session.run(fetches, feeds).items():
                wanted = np.array(call["outputs"][key], value.dtype)
                np.testing.assert_array_equal(value, wanted, call["signature"], strict=True)


CHECKS = {
    "tf.train.load_checkpoint": check_checkpoint,
    "tf.compat.v1.saved_model.load": check_session,
}


def main(directory: Path) -> int:
    files = sorted(directory.rglob("about.json"))
    failed = 0
    for file in files:
        try:
            about = json.loads(file.read_text(encoding="utf-8"))
            CHECKS[about["api"]](file.parent, about)
        except Exception as error:
            failed += 1
            print(f"FAIL {file.parent}: {type(error).__name__}: {error}")
    print(f"{len(files) - failed} passed, {failed} failed" if files else "FAIL no about.json found")
    return int(failed > 0 or not files)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1])))
