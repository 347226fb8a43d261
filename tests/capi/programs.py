"""Compiling and running C programs against the installed library."""

import os
import subprocess
from pathlib import Path

import tfcore as tf

HERE = Path(__file__).parent
#: Programs must carry the sanitizers of the library that they link.
IS_SANITIZED = b"__asan_init" in next(Path(tf.sysconfig.get_lib()).glob("libtfcore.*")).read_bytes()
SANITIZERS = ["-fsanitize=address", "-g"] if IS_SANITIZED else []


def environment(**extra):
    """The variables for a child. Python is run without the leak check, and C programs with it."""
    variables = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    variables["ASAN_OPTIONS"] = "detect_leaks=1:allocator_may_return_null=1"
    variables["TFCORE_FIXTURES"] = str(HERE.parent / "fixtures")
    if IS_SANITIZED:
        variables["TFCORE_SANITIZED"] = "1"
    return {**variables, **extra}


def call(*command, cwd=None, **variables):
    """Run a command that must succeed, and return its output."""
    result = subprocess.run(
        command, cwd=cwd, env=environment(**variables), capture_output=True, timeout=300
    )
    output = result.stdout.decode(errors="replace")
    assert result.returncode == 0, output[-2000:] + result.stderr.decode(errors="replace")[-6000:]
    return output


def build(source, folder, *flags):
    """Compile one C file against tfcore, and return the program."""
    program = Path(folder) / Path(source).stem
    call(
        "cc",
        *("-std=c11", "-D_DEFAULT_SOURCE", "-Wall", "-Wextra", "-Werror", "-pthread", *SANITIZERS),
        *tf.sysconfig.get_compile_flags(),
        source,
        *tf.sysconfig.get_link_flags(),
        *(f"-Wl,-rpath,{tf.sysconfig.get_lib()}", "-lm", "-o", program, *flags),
    )
    return program
