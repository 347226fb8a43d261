"""Recording inputs and TensorFlow's answers beside a model."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf


def save_arrays(path: Path, values: Mapping[str, Any]) -> None:
    """Write an .npz file that needs no pickle: strings become fixed-width bytes."""
    arrays: dict[str, Any] = {name: np.asarray(value) for name, value in values.items()}
    np.savez(path, **{k: v.astype(bytes) if v.dtype.kind in "OU" else v for k, v in arrays.items()})


def write_case(
    folder: Path, inputs: Mapping[str, Any], outputs: Mapping[str, Any], **about: Any
) -> None:
    """Write case.json, inputs.npz and expected.npz. Array names are the model's, less any ":0"."""
    save_arrays(folder / "inputs.npz", {k.removesuffix(":0"): v for k, v in inputs.items()})
    save_arrays(folder / "expected.npz", {k.removesuffix(":0"): v for k, v in outputs.items()})
    case = {
        **about,
        "feeds": {name.removesuffix(":0"): name for name in inputs},
        "fetches": {name.removesuffix(":0"): name for name in outputs},
        "rtol": 1e-4,
        "atol": 1e-5,
    }
    (folder / "case.json").write_text(json.dumps(case, indent=1) + "\n", encoding="utf-8")


def record_signature(folder: Path, inputs: Mapping[str, Any], version: int = 2) -> None:
    """Load folder/saved_model afresh, and record what its default signature answers."""
    loaded = tf.saved_model.load(str(folder / "saved_model"), ["serve"])
    outputs = loaded.signatures["serving_default"](**{k: tf.constant(v) for k, v in inputs.items()})
    write_case(
        folder,
        inputs,
        {name: value.numpy() for name, value in outputs.items()},
        format=f"saved_model_v{version}",
        model="saved_model",
        tags=["serve"],
        signature="serving_default",
    )
