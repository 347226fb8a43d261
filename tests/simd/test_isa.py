"""The choice of instruction set, and the vector kernels on each one that this machine has."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from tfcore import _core

OPS_TESTS = Path(__file__).parent.parent / "ops"
# Worst first.
NAMES = {"x86_64": ["baseline", "avx2", "avx512"], "aarch64": ["baseline", "neon"]}.get(
    platform.machine(), ["baseline"]
)
# The rest of the suite covers the active one.
LESSER = NAMES[: NAMES.index(_core.isa_name())]
VECTORISED = {
    "products": ["matmul_matmul", "conv_conv", "common_fused_epilogue"],
    "elementwise": ["math_accuracy", "math_arithmetic", "math_broadcast", "activation"],
    "reductions": ["reduce_axes", "reduce_segments"],
    "pooling": ["nn_window"],
    "updates": ["training_apply"],
}


def python(isa, *arguments):
    environment = {**os.environ, "TFCORE_ISA": isa}
    result = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def choose(isa):
    result = python(isa, "-c", "from tfcore import _core; print(_core.isa_name())")
    return result.stdout.strip(), result.stderr


@pytest.mark.parametrize("isa", NAMES)
def test_the_variable_caps_the_choice(isa):
    best, _ = choose("")
    assert choose(isa) == (min(isa, best, key=NAMES.index), "")


def test_a_bad_value_is_ignored_with_a_warning():
    chosen, warning = choose("mmx")
    assert chosen == choose("")[0]
    assert "TFCORE_ISA=mmx" in warning
    assert "baseline" in warning


@pytest.mark.parametrize("isa", LESSER)
@pytest.mark.parametrize("area", VECTORISED)
def test_lesser_instruction_sets(isa, area):
    files = [f"test_{name}.py" for name in VECTORISED[area]]
    python(isa, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *(OPS_TESTS / f for f in files))
