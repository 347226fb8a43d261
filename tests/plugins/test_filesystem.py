"""Filesystem plugins: variations on the example, made by editing its source."""

from pathlib import Path

import pytest

from tests.plugins.support import EXAMPLES

SOURCE = (EXAMPLES / "example_filesystem/example_filesystem.c").read_text()
MODEL = Path(__file__).parents[1] / "fixtures/keras_cnn/saved_model"
METADATA = "TF_SetFilesystemVersionMetadata(&scheme);"


def variant(scheme, change="", metadata=METADATA):
    return SOURCE.replace('"example"', f'"{scheme}"').replace(METADATA, metadata + change)


def test_models_and_checkpoints_live_on_a_plugin(site):
    site.build(SOURCE, "example")
    site.run(f"""
import os
gfile = tf.io.gfile
for folder, _, names in os.walk({str(MODEL)!r}):
    target = "example://host/model" + folder.removeprefix({str(MODEL)!r})
    gfile.makedirs(target)
    for name in names:
        gfile.copy(f"{{folder}}/{{name}}", f"{{target}}/{{name}}")
local, remote = tf.saved_model.load({str(MODEL)!r}), tf.saved_model.load("example:///model")
assert remote.variables
for a, b in zip(local.variables, remote.variables, strict=True):
    assert (a.numpy() == b.numpy()).all()
for value in (1, 2):
    tf.raw_ops.SaveV2(
        prefix="example:///a/ckpt", tensor_names=["x"], shape_and_slices=[""], tensors=[value]
    )
assert tf.train.load_variable("example://other/a/.././a//ckpt", "x") == 2
assert gfile.listdir("example:///a") == ["ckpt.data-00000-of-00001", "ckpt.index"]
gfile.copy("example:///a/ckpt.index", "example:///a/../a/ckpt.index", overwrite=True)
assert gfile.stat("example:///a/ckpt.index").length > 0
""")


FAULTS = {
    "abi": (variant("abi", "scheme.writable_file_ops_abi = 7;"), "ABI version 7"),
    "sizes": (variant("sizes", metadata=""), "TF_SetFilesystemVersionMetadata"),
    "init": (variant("init", "scheme.filesystem_ops->init = NULL;"), "init"),
    "table": (variant("table", "scheme.random_access_file_ops = NULL;"), "RandomAccessFileOps"),
    "file": (variant("file"), "has a filesystem already"),
}


def test_faulty_tables_are_turned_down(site):
    for name, (source, _) in FAULTS.items():
        site.build(source, name)
    result = site.run("print(tf.io.gfile.get_registered_schemes())")
    assert result.stdout == "['', 'file', 'ram']\n"
    for name, (_, cause) in FAULTS.items():
        assert cause in result.stderr.partition(f"{name}.so")[2].partition("tfcore:")[0]


@pytest.mark.parametrize("size", ["offsetof(TF_FilesystemOps, get_children)", "4096"])
def test_tables_of_other_sizes_are_accepted(site, size):
    change = f"scheme.filesystem_ops_size = {size}; scheme.filesystem_ops_api = 3;"
    site.build(variant("other", change), "other")
    result = site.run("""
tf.io.write_file("other:///f", "x")
assert tf.io.read_file("other:///f").numpy() == b"x"
try:
    print(tf.io.gfile.listdir("other:///"))
except tf.errors.OpError as error:
    print(error)
""")
    assert ("['f']" if size == "4096" else "has no get_children") in result.stdout
