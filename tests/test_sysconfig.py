import subprocess

import tfcore as tf


def test_build_info():
    info = tf.sysconfig.get_build_info()
    assert info["version"] == tf.__version__
    assert info["kernels"] in ("monolithic", "dynamic")
    assert ("dynamic_kernels" in info["configs"]) == (info["kernels"] == "dynamic")
    assert info["selected_ops"] is None


def test_the_flags_build_a_c_program(tmp_path):
    source = tmp_path / "main.c"
    source.write_text("""
#include "tensorflow/c/tf_status.h"
int main(void) { return TF_GetCode(TF_NewStatus()) == TF_OK ? 42 : 1; }
""")
    flags = [*tf.sysconfig.get_compile_flags(), *tf.sysconfig.get_link_flags()]
    rpath = f"-Wl,-rpath,{tf.sysconfig.get_lib()}"
    subprocess.run(["cc", source, *flags, rpath, "-o", tmp_path / "main"], check=True)
    assert subprocess.run([tmp_path / "main"]).returncode == 42
