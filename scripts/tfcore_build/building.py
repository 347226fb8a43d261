"""One build, from a recipe to checked files."""

from __future__ import annotations

import gzip
import io
import platform
import shutil
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .commands import run
from .compiling import build_tools, compile_cuda_wheel, compile_wheel, log_file
from .project import ROOT, BuildError, pyproject, say
from .pythons import Python
from .recipe import Recipe
from .verifying import sanitizer_environment, verify, verify_cuda

_BUILD_SDIST = """
import sys
from scikit_build_core.build import build_sdist
print(build_sdist(sys.argv[1]))
"""


def build(recipe: Recipe, out: Path) -> list[Path]:
    """Write the wheel if the target has one, the C library, and under `cuda` the backend's wheel.

    Returns them in that order. Only checked files reach `out`.
    """
    start = time.monotonic()
    plan = recipe.plan
    target = f" for {plan.target.name}" if plan.target else ""
    say(f"building{target} with {', '.join(plan.names)}")
    recipe.prepare()
    preload = sanitizer_environment(recipe)
    _make_folder(out)
    tools = build_tools(recipe.python)
    if recipe.cuda:
        recipe.cuda.prepare(tools)

    written = []
    with tempfile.TemporaryDirectory(prefix="tfcore-build-") as scratch:
        wheel = compile_wheel(recipe, Path(scratch))
        with _keeping_rejected(wheel, recipe.build_dir):
            environment = verify(recipe, wheel, Path(scratch))
        if plan.gives_wheel:
            written.append(Path(shutil.copy(wheel, out)))
        system = plan.target.name if plan.target else f"{sys.platform}-{platform.machine()}"
        name = f"libtfcore-{pyproject()['project']['version']}-{system}"
        written.append(write_c_library(wheel, out / f"{name}.tar.gz"))
        if recipe.cuda and environment:
            say(f"building the CUDA backend with {recipe.cuda.toolkit.description}")
            plugin = compile_cuda_wheel(recipe, recipe.cuda, Path(scratch) / "cuda")
            with _keeping_rejected(plugin, recipe.cuda.project_dir):
                verify_cuda(recipe, plugin, environment, Path(scratch))
            written.append(Path(shutil.copy(plugin, out)))

    for path in written:
        say(f"wrote    {path} ({path.stat().st_size / 1e6:.2f} MB)")
    if preload:
        say("run with " + " ".join(f"{name}='{value}'" for name, value in preload.items()))
    say(f"done in {time.monotonic() - start:.0f} s; the full log is in {log_file(recipe)}")
    return written


@contextmanager
def _keeping_rejected(wheel: Path, folder: Path) -> Iterator[None]:
    try:
        yield
    except BuildError as error:
        raise BuildError(f"{error}\nThe rejected wheel is {shutil.copy(wheel, folder)}") from None


def build_sdist(python: Python, out: Path) -> Path:
    _make_folder(out)
    command = [build_tools(python), "-I", "-c", _BUILD_SDIST, out.absolute()]
    said = run([str(part) for part in command], "cannot build the sdist.", cwd=ROOT)
    path = out / said.splitlines()[-1]
    say(f"wrote    {path} ({path.stat().st_size / 1e6:.2f} MB)")
    return path


def write_c_library(wheel: Path, archive: Path) -> Path:
    """Pack the wheel's lib/ and include/ with the licence, the same bytes each time."""
    with zipfile.ZipFile(wheel) as source:
        files = {
            name.removeprefix("tfcore/"): source.read(name)
            for name in source.namelist()
            if name.startswith(("tfcore/lib/", "tfcore/include/")) and not name.endswith("/")
        }
    files |= {name: (ROOT / name).read_bytes() for name in pyproject()["project"]["license-files"]}
    with (
        gzip.GzipFile(archive, "wb", mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as tar,
    ):
        for name, data in sorted(files.items()):
            member = tarfile.TarInfo(f"{archive.name.removesuffix('.tar.gz')}/{name}")
            member.size = len(data)
            member.mode = 0o755 if name.startswith("lib/lib") else 0o644
            tar.addfile(member, io.BytesIO(data))
    return archive


def _make_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BuildError(f"cannot make the folder {out}: {error.strerror}.") from None
