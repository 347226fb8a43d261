"""Finding the fixtures, and making edited copies of them."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import tfcore as tf
from tfcore._protos import message_class

FIXTURES = Path(__file__).parents[1] / "fixtures"


def model_path(name):
    return FIXTURES / name / "saved_model"


def load(name, tags="serve"):
    return tf.saved_model.load(model_path(name), tags)


def copy_model(name, folder):
    return Path(shutil.copytree(model_path(name), folder / "model"))


def arrays(name, file="expected.npz"):
    with np.load(FIXTURES / name / file) as archive:
        return {k: v.astype(object) if v.dtype.kind == "S" else v for k, v in archive.items()}


@contextmanager
def editing(model):
    """Gives the first MetaGraph of a SavedModel, and writes it back."""
    file = model / "saved_model.pb"
    message = message_class("SavedModel").FromString(file.read_bytes())
    yield message.meta_graphs[0]
    file.write_bytes(message.SerializeToString())


def save(prefix, specs=None, **values):
    tensors = [tf.constant(value) for value in values.values()]
    specs = specs or [""] * len(values)
    tf.raw_ops.SaveV2(
        prefix=str(prefix), tensor_names=list(values), shape_and_slices=specs, tensors=tensors
    )


def assert_same(actual, expected):
    np.testing.assert_array_equal(
        np.asarray(actual, object if isinstance(actual, bytes) else None), expected, strict=True
    )
