"""Running scikit-build-core, with a progress line or with all of its output."""

from __future__ import annotations

import functools
import json
import re
import subprocess
import sys
from pathlib import Path

from .commands import clean_environment, run
from .cuda import CudaRecipe
from .project import ROOT, BuildError, dependency_group, pyproject, say
from .provision import python_tools
from .pythons import Python
from .recipe import Recipe

_BUILD_WHEEL = """
import json, sys
from scikit_build_core.build import build_wheel
build_wheel(sys.argv[1], json.loads(sys.argv[2]))
"""
_OLDEST_CMAKE = (3, 24)
_STEP = re.compile(r"\[(\d+)/(\d+)\] ")
_TROUBLE = re.compile(r"^FAILED: |^CMake Error|\berror\b:|undefined reference")


def build_tools(python: Python) -> Path:
    """Return an interpreter that has the build's requirements and the checks'."""
    requirements = [*pyproject()["build-system"]["requires"], *dependency_group("build")]
    if _has_cmake():
        # pip would use it too. CMake's versions order flags differently, which ccache minds.
        requirements = [name for name in requirements if not name.startswith("cmake")]
    return python_tools(f"tools-{python.tag}", python.executable, requirements)


@functools.cache
def _has_cmake() -> bool:
    try:
        version = re.findall(r"\d+", run(["cmake", "--version"], "there is no CMake."))
    except BuildError:
        return False
    return tuple(map(int, version[:2])) >= _OLDEST_CMAKE


def log_file(recipe: Recipe) -> Path:
    return recipe.build_dir / "build.log"


def compile_wheel(recipe: Recipe, folder: Path) -> Path:
    """Build the wheel into an empty folder."""
    recipe.build_dir.mkdir(parents=True, exist_ok=True)
    return _run_backend(recipe, ROOT, recipe.settings(), log_file(recipe), folder)


def compile_cuda_wheel(recipe: Recipe, cuda: CudaRecipe, folder: Path) -> Path:
    project = cuda.project_dir
    return _run_backend(recipe, project, cuda.settings(), project / "build.log", folder)


def _run_backend(
    recipe: Recipe, project: Path, settings: dict[str, str], log_path: Path, folder: Path
) -> Path:
    tools = build_tools(recipe.python)
    verbose = "verbose_logs" in recipe.plan.names
    progress = _Progress()
    with (
        log_path.open("w", encoding="utf-8", buffering=1) as log,
        subprocess.Popen(
            [tools, "-I", "-u", "-c", _BUILD_WHEEL, folder, json.dumps(settings)],
            cwd=project,
            env=clean_environment() | {"NINJA_STATUS": "[%f/%t] "},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process,
    ):
        for line in process.stdout or ():
            log.write(line)
            if verbose:
                say(line.rstrip("\n"))
            elif step := _STEP.match(line):
                progress.show(int(step[1]), int(step[2]))
    progress.close()
    if process.returncode != 0:
        excerpt = first_errors(log_path.read_text(encoding="utf-8"))
        raise BuildError(f"the build failed. The full log is in {log_path}\n{excerpt}")
    return next(folder.glob("*.whl"))


def first_errors(log: str) -> str:
    """Return the part of a log that starts at its first error, or else its end."""
    lines = log.splitlines()
    start = next((i for i, line in enumerate(lines) if _TROUBLE.search(line)), len(lines) - 25)
    return "\n".join(f"  {line[:240]}" for line in lines[max(start, 0) :][:25])


class _Progress:
    """One line that a terminal redraws. A file gets a line for each quarter."""

    def __init__(self) -> None:
        self._redraws = sys.stdout.isatty()
        self._quarter = 0
        self._drawn = False

    def show(self, done: int, total: int) -> None:
        line = f"compiling {done}/{total}"
        if self._redraws:
            print(f"\r{line}\x1b[K", end="", flush=True)
            self._drawn = True
        elif (quarter := 4 * done // total) != self._quarter:
            self._quarter = quarter
            if quarter:
                say(line)

    def close(self) -> None:
        if self._drawn:
            print(flush=True)
