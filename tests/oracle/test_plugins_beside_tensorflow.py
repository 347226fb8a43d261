"""Plugins that are built against TensorFlow's headers, and TensorFlow in the same process."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import tfcore
from tests.plugins.support import EXAMPLES, Site, compile_library

TENSORFLOW = Path(importlib.util.find_spec("tensorflow").origin).parent
LINK = ["-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"]
LINK += [f"-L{TENSORFLOW}", f"-Wl,-rpath,{TENSORFLOW}"]
PROBE = Path(__file__).parents[1] / "plugins" / "probe_kernels.c"

USE_BOTH = """
def shrink(tf, op):
    def apply(x):
        return tf.compat.v1.get_default_graph().create_op(op, [x], [x.dtype]).outputs[0]
    return tf.function(apply, autograph=False)(tf.constant([-2.0, 3.0])).numpy().tolist()

for op in ("Linked", "Unlinked"):
    assert shrink(tfcore, op) == shrink(tensorflow, op) == [-1.5, 2.5]
assert shrink(tfcore, "Ours") == [-1.5, 2.5]

from tensorflow.python.framework import op_def_registry
assert op_def_registry.get("Ours") is None
"""


@pytest.mark.parametrize("headers", ["tfcore", "tensorflow"])
def test_the_shared_plugins_print_what_tensorflow_prints(tmp_path, shared, headers):
    cases, site = shared / "abi", Site(tmp_path)
    include, link = tfcore.sysconfig.get_include(), tfcore.sysconfig.get_link_flags()
    if headers == "tensorflow":
        include, link = TENSORFLOW / "include", LINK
    found = site.folder.with_name("tensorflow-plugins")
    found.mkdir()
    for source, target, *flags in [
        ("plugin_kernel.c", found / "plugin_kernel.so"),
        ("plugin_optimizer.c", found / "plugin_optimizer.so"),
        ("plugin_kernel.c", tmp_path / "plugin_kernel_onload.so", "-DREGISTER_ON_LOAD"),
        ("plugin_fs.c", tmp_path / "plugin_fs.so"),
    ]:
        command = ["cc", "-shared", "-fPIC", "-isystem", include, cases / source, "-o", target]
        subprocess.run([*command, *flags, *link], check=True)
    site.paths = []
    result = site.python(cases / "use_plugins.py", "tfcore", tmp_path, cwd=site.folder)
    assert (result.stdout, result.stderr) == ((cases / "use_plugins.expected").read_text(), "")


def test_the_probe_kernels_built_against_tensorflows_headers(tmp_path):
    site = Site(tmp_path)
    command = ["c++", "-std=c++17", "-shared", "-fPIC", "-isystem", TENSORFLOW / "include"]
    command += ["-Wno-narrowing", "-x", "c++", PROBE, "-o", site.folder / "probe.so"]
    subprocess.run([*command, *LINK], check=True)
    site.pytest(PROBE.with_suffix(".py"))


@pytest.mark.skipif(sys.platform != "linux", reason="private copies are made on Linux only")
@pytest.mark.parametrize("order", ["tfcore, tensorflow", "tensorflow, tfcore"])
def test_both_runtimes_get_the_plugins_in_tensorflows_folder(tmp_path, order):
    site = Site(tmp_path)
    source = (EXAMPLES / "example_kernel" / "example_kernel.c").read_text()
    both = site.folder.with_name("tensorflow-plugins")
    compile_library(source.replace("SoftShrink", "Linked"), both / "a.so", *LINK, link=False)
    compile_library(source.replace("SoftShrink", "Unlinked"), both / "b.so", link=False)
    site.build(source.replace("SoftShrink", "Ours"), "ours")
    site.python("-c", f"import {order}\n{USE_BOTH}", TFCORE_STRICT_PLUGINS=1)
