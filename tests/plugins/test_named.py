"""Libraries that a program loads by name, and the functions that their ops get."""

import shutil

import pytest

import tfcore as tf
from tests.plugins.support import EXAMPLES, compile_library, kernel_plugin
from tfcore._plugins._wrappers import function_name

CHECKS = """
import inspect, pytest

library = tf.load_op_library("libs/shrink.so")
assert tf.load_op_library("libs/../libs/shrink.so") is library
assert str(inspect.signature(library.soft_shrink)) == "(x, threshold=0.5, name=None)"
assert library.soft_shrink([2.0], 1.5).numpy() == [0.5]
assert library.soft_shrink(threshold=None, x=[2.0]).numpy() == [1.5]
assert library.SoftShrink(x=[2.0]).numpy() == [1.5]
for arguments, keywords in [((), {}), ((1.0,), {"x": 1.0}), ((1.0, 1.0, "n", 4), {})]:
    with pytest.raises(TypeError):
        library.soft_shrink(*arguments, **keywords)
assert hasattr(tf.load_op_library("site-packages/tfcore-plugins/found.so"), "found")

assert tf.load_library("libs") is None
assert hasattr(tf.raw_ops, "Other")
with pytest.raises(tf.errors.AlreadyExistsError, match="clashes with .*libs/shrink.so"):
    tf.load_op_library("twin.so")
with pytest.raises(tf.errors.InternalError, match="crashed"):
    tf.load_library("crash.so")
with pytest.raises(tf.errors.NotFoundError, match="does not define TF_InitPlugin"):
    tf.experimental.register_filesystem_plugin("libs/other.so")
print(*(record.status for record in tf.plugins.status()))
"""


def test_loading_by_name(site, write_plugin):
    source = EXAMPLES / "example_kernel" / "example_kernel.c"
    shutil.copy(compile_library(source, site.root / "libs" / "shrink.so"), site.root / "twin.so")
    compile_library(kernel_plugin("Crash", "abort();"), site.root / "crash.so")
    write_plugin(site.root / "libs" / "other.so", "Other")
    write_plugin(site.folder / "found.so", "Found")
    result = site.run(CHECKS)
    assert result.stdout == "loaded loaded loaded failed failed\n"
    assert result.stderr.split() == ["started", "Found", "started", "Other"]


def test_a_missing_library_raises_what_tensorflow_raises(tmp_path):
    with pytest.raises(tf.errors.NotFoundError, match="does not exist"):
        tf.load_op_library(tmp_path / "missing.so")
    for load in (tf.load_library, tf.experimental.register_filesystem_plugin):
        with pytest.raises(FileNotFoundError):
            load(tmp_path / "missing.so")


def test_function_names():
    names = {"ZeroOut": "zero_out", "Conv2DFast": "conv2d_fast", "IO>ReadURL": "io_read_url"}
    names |= {"LSTMCell": "lstm_cell", "Filter": "filter", "Pass": "pass_", "Int8Op": "int8_op"}
    assert {op: function_name(op) for op in names} == names
