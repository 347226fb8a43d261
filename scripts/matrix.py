"""Build every profile and target that a Linux machine can, and test what comes out."""

from __future__ import annotations

import argparse
import ctypes.util
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import shared_cases
from tfcore_build.building import build, build_sdist
from tfcore_build.commands import Command, clean_environment, run
from tfcore_build.cuda_toolkit import CUBLAS, CUDNN, NCCL
from tfcore_build.environments import Environment, add_wheel, install_wheel
from tfcore_build.project import ROOT, BuildError, dependency_group, say
from tfcore_build.provision import PIP_INSTALL, debian_program
from tfcore_build.recipe import Recipe
from tfcore_build.toolchains import CondaToolchain
from tfcore_build.verifying import sanitizer_environment

_FULL_WHEEL_BYTES = 8_000_000
_MOBILENET_WHEEL_BYTES = 2_500_000
_OLDEST_PYTHON, _NEWEST_PYTHON = "3.10", "3.14"
_OP_TESTS = ("-I", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/ops")
_SMOKE_TEST = ROOT / "scripts" / "smoke_test.py"
_USE_MISSING_OP = """
import numpy as np, tfcore as tf
assert tf.raw_ops.Identity(input=np.float32(2)).numpy() == 2
try:
    tf.raw_ops.MatrixInverse(input=np.eye(2))
except tf.errors.NotFoundError as error:
    print(error)
"""
_USE_PLUGIN = """
import tfcore as tf
assert tf.raw_ops.SoftShrink(x=[-2.0, 0.25, 3.0]).numpy().tolist() == [-1.5, 0.0, 2.5]
print("checked  the cross-built plugin loads and computes")
"""

Row = Callable[[Path], None]
ROWS: dict[str, Row] = {}


class Skipped(Exception):
    """The row cannot run on this machine."""


def row(function: Row) -> Row:
    ROWS[function.__name__] = function
    return function


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise BuildError(failure)


def show(command: Command, env: Mapping[str, str] | None = None, cwd: Path = ROOT) -> None:
    """Run a command that prints its own results."""
    environment = {**clean_environment(), **(env or {})}
    status = subprocess.run(command, cwd=cwd, env=environment, check=False).returncode
    require(status == 0, f"{' '.join(map(str, command))[:300]} failed with status {status}")


def install(recipe: Recipe, wheel: Path, scratch: Path) -> Environment:
    emulated = recipe.toolchain.emulated_python()
    extra = () if emulated else dependency_group("test")
    return install_wheel(wheel, scratch / "env", recipe.python, emulated=emulated, extra=extra)


def build_and_test(scratch: Path, *configs: str) -> Environment:
    recipe = Recipe.make(configs)
    environment = install(recipe, build(recipe, scratch)[0], scratch)
    show([environment.python, *_OP_TESTS], sanitizer_environment(recipe))
    return environment


def run_small_cases(environment: Environment) -> None:
    if shared_cases.MODELS.is_dir():
        folders = [*shared_cases.PUBLIC, *shared_cases.generated(shared_cases.SMALL)]
        show(shared_cases.runner(environment.python, folders))
    else:
        say(f"skipped  the model cases: there is no {shared_cases.MODELS}")


def require_isa(environment: Environment, isa: str, scratch: Path) -> None:
    info = run([environment.python, "-m", "tfcore", "info", "--json"], "no info", cwd=scratch)
    require(json.loads(info)["instruction_set"] == isa, f"the instruction set is not {isa}: {info}")


def require_missing_op(environment: Environment, words: str) -> None:
    said = run([environment.python, "-I", "-c", _USE_MISSING_OP], "the other ops must still work")
    require(words in said, f"a missing kernel's error should say '{words}', not: {said}")
    say(f"checked  {said.strip()}")


def pip_install(python: Path, scratch: Path, *arguments: str | Path) -> Path:
    """Install as a user would, and return the new environment's interpreter."""
    show([python, "-m", "venv", scratch / "venv"])
    interpreter = scratch / "venv" / "bin" / "python"
    show([interpreter, *PIP_INSTALL, *arguments], cwd=scratch)
    return interpreter


@row
def default(scratch: Path) -> None:
    """The op tests and model cases pass, and the wheel is within its budget."""
    run_small_cases(build_and_test(scratch))
    size = next(scratch.glob("*.whl")).stat().st_size
    require(size <= _FULL_WHEEL_BYTES, f"the wheel has {size} bytes")


@row
def dynamic_kernels(scratch: Path) -> None:
    """The op tests pass. With a library removed only its ops fail, and the error names it."""
    environment = build_and_test(scratch, "nonccl", "dynamic_kernels")
    library = environment.site_packages / "tfcore" / "lib" / "libtfcore_linalg_kernels.so"
    library.unlink()
    require_missing_op(environment, library.name)
    show([environment.python, _SMOKE_TEST])


@row
def cuda(scratch: Path) -> None:
    """cuda builds and leaves the CPU wheel alone, also with nonccl and NVIDIA's PyPI packages."""
    plain = build(Recipe.make(), scratch / "plain")[0]
    recipe = Recipe.make(["cuda"])
    wheel, _, plugin = build(recipe, scratch / "cuda")
    require(wheel.read_bytes() == plain.read_bytes(), "`cuda` changes the CPU wheel")
    build(Recipe.make(["cuda", "nonccl"], cuda_toolkit="pypi"), scratch / "nonccl")

    # Only a machine with a driver has a use for NVIDIA's libraries.
    libraries = [CUBLAS, CUDNN, NCCL] if ctypes.util.find_library("cuda") else []
    extra = [*dependency_group("test"), *(library.requirement for library in libraries)]
    environment = install_wheel(wheel, scratch / "env", recipe.python, extra=extra)
    add_wheel(environment, plugin, recipe.python)
    show([environment.python, *_OP_TESTS[:-1], "tests/cuda"], {"TFCORE_DEVICE_ROUNDS": "100"})
    run_small_cases(environment)


@row
def model_sized(scratch: Path) -> None:
    """MobileNetV2's wheel is within its budget, passes its case, and says what it left out."""
    if not shared_cases.MODELS.is_dir():
        raise Skipped(f"there is no {shared_cases.MODELS}")
    cases = shared_cases.generated(["keras3_mobilenet_v2"])
    recipe = Recipe.make(models=[cases[0] / "saved_model"])
    wheel = build(recipe, scratch)[0]
    size = wheel.stat().st_size
    require(size <= _MOBILENET_WHEEL_BYTES, f"the wheel has {size} bytes")
    environment = install(recipe, wheel, scratch)
    show(shared_cases.runner(environment.python, cases))
    require_missing_op(environment, "this build left it out")


@row
def no_avx(scratch: Path) -> None:
    """The x86-64 wheel computes correctly on an emulated CPU without AVX."""
    if platform.machine() != "x86_64":
        raise Skipped("this is not an x86-64 machine")
    qemu: Command = [debian_program("qemu-x86_64-static", "qemu-user-static"), "-cpu", "Nehalem"]
    recipe = Recipe.make()
    wheel = build(recipe, scratch)[0]
    emulated = (qemu, recipe.python.executable)
    environment = install_wheel(wheel, scratch / "env", recipe.python, emulated=emulated)
    require_isa(environment, "baseline", scratch)
    show([environment.python, _SMOKE_TEST])
    run_small_cases(environment)


@row
def aarch64(scratch: Path) -> None:
    """Under qemu the wheel loads the cross-built plugin, and passes the cases on its NEON path."""
    recipe = Recipe.make(target="linux-aarch64")
    wheel, c_library = build(recipe, scratch)
    environment = install(recipe, wheel, scratch)
    require_isa(environment, "neon", scratch)

    assert isinstance(recipe.toolchain, CondaToolchain)
    with tarfile.open(c_library) as archive:
        archive.extractall(scratch, filter="data")
    unpacked = scratch / c_library.name.removesuffix(".tar.gz")
    plugin = environment.site_packages / "tfcore-plugins" / "libexample_kernel.so"
    plugin.parent.mkdir()
    sources = sorted((ROOT / "plugins" / "example_kernel").glob("*.c"))
    flags = ["-shared", "-fPIC", f"-I{unpacked / 'include'}", f"-L{unpacked / 'lib'}", "-ltfcore"]
    show([recipe.toolchain.program("gcc"), *sources, *flags, "-o", plugin])
    show([environment.python, "-I", "-W", "error", "-c", _USE_PLUGIN])
    run_small_cases(environment)


@row
def asan(scratch: Path) -> None:
    """Tests that need no optional package pass under AddressSanitizer, and leak nothing in C."""
    recipe = Recipe.make(["asan"])
    environment = install(recipe, build(recipe, scratch)[0], scratch)
    show([environment.python, *_OP_TESTS[:-1], "tests"], sanitizer_environment(recipe))


def _portable_wheel(scratch: Path, version: str, numpy: str) -> None:
    recipe = Recipe.make(["manylinux"], python=version)
    wheel = build(recipe, scratch / "dist")[0]
    # The version keeps pip to this wheel, and --only-binary keeps it from compiling anything.
    wanted = [f"tfcore=={wheel.name.split('-')[1]}", numpy, *dependency_group("test")]
    options = ["--find-links=dist", "--only-binary=:all:"]
    python = pip_install(recipe.python.executable, scratch, *options, *wanted)
    show([python, "-c", "import numpy, sys; print(sys.version, 'with NumPy', numpy.__version__)"])
    show([python, *_OP_TESTS[:-1], "tests"])


@row
def manylinux_oldest(scratch: Path) -> None:
    """The manylinux wheel installs with no compiler, and passes on the oldest Python and NumPy."""
    _portable_wheel(scratch, _OLDEST_PYTHON, "numpy==1.26.*")


@row
def manylinux_newest(scratch: Path) -> None:
    """The same on the newest Python and NumPy."""
    _portable_wheel(scratch, _NEWEST_PYTHON, "numpy")


@row
def reproducible(scratch: Path) -> None:
    """pip builds the same bytes as the driver, from the sdist, in another folder, with no cache."""
    recipe = Recipe.make()
    wheel = build(recipe, scratch / "here")[0]
    sdist = build_sdist(recipe.python, scratch)
    python = pip_install(recipe.python.executable, scratch, "pip")
    command: Command = [python, "-m", "pip", "wheel", "--quiet", "--no-deps", "--no-cache-dir"]
    show([*command, "--wheel-dir=there", sdist], {"CCACHE_DISABLE": "1"}, cwd=scratch)
    same = (scratch / "there" / wheel.name).read_bytes() == wheel.read_bytes()
    require(same, "the two wheels differ")


@row
def tsan(scratch: Path) -> None:
    """The concurrency tests and the op tests pass, and ThreadSanitizer finds no race."""
    recipe = Recipe.make(["tsan"])
    environment = install(recipe, build(recipe, scratch)[0], scratch)
    command: Command = [environment.python, *_OP_TESTS, "tests/concurrency"]
    # NumPy's OpenBLAS is not instrumented, so the work of its threads would look like races.
    show(command, {**sanitizer_environment(recipe), "OPENBLAS_NUM_THREADS": "1"})


def _add_plain_rows(configs: Sequence[str]) -> None:
    for config in configs:

        def plain(scratch: Path, config: str = config) -> None:
            build_and_test(scratch, config)

        plain.__doc__ = f"The op tests pass on {config}."
        ROWS[config] = plain


_add_plain_rows(["native", "dbg"])


def run_row(name: str) -> str:
    say(f"\n== {name}: {ROWS[name].__doc__}")
    scratch = Path(tempfile.mkdtemp(prefix=f"tfcore-{name}-"))
    try:
        ROWS[name](scratch)
    except Skipped as reason:
        outcome = f"skipped: {reason}"
    except BuildError as error:
        say(str(error))
        return f"FAILED: its files are in {scratch}"
    else:
        outcome = "passed"
    shutil.rmtree(scratch)
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="nox -s matrix --",
        description=__doc__,
        epilog="\n".join(f"{name:<18}{function.__doc__}" for name, function in ROWS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="default: all")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        parser.error(f"no row is called {', '.join(sorted(unknown))}; see --help")
    os.environ.pop("TFCORE_CONFIG", None)

    summary = []
    for name in names:
        start = time.monotonic()
        outcome = run_row(name)
        summary.append(f"{name:<18}{time.monotonic() - start:5.0f} s  {outcome}")
    say("\n".join(["", *summary]))
    return int(any("FAILED" in line for line in summary))


if __name__ == "__main__":
    sys.exit(main())
