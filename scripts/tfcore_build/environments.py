"""New virtual environments that hold a wheel, for this machine or under an emulator."""

from __future__ import annotations

import email
import shlex
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import Command, run
from .compiling import build_tools
from .provision import PIP_INSTALL, cached_folder, fill_once
from .pythons import Python


@dataclass(frozen=True)
class Environment:
    python: Path
    site_packages: Path


def install_wheel(
    wheel: Path,
    folder: Path,
    python: Python,
    *,
    emulated: tuple[Command, Path] | None = None,
    extra: Sequence[str] = (),
) -> Environment:
    """Make an environment with the wheel, what it says that it requires, and `extra`.

    `emulated` is a qemu command and the interpreter for it to run. Requirements are installed once
    in the cache, so that checking a wheel takes seconds and needs no network.
    """
    site = folder / "lib" / f"python{python.version}" / "site-packages"
    environment = Environment(folder / "bin" / "python", site)
    pip: Command = [build_tools(python), *PIP_INSTALL, "--only-binary=:all:"]
    platforms: list[str] = []
    if emulated:
        _make_emulated(environment, *emulated)
        platforms = [f"--platform={tag}" for tag in _compatible_platforms(wheel)]
    else:
        run([python.executable, "-m", "venv", "--without-pip", folder], "cannot make a venv.")

    requirements = [*_requirements(wheel), *extra]
    shared = cached_folder(f"site-{python.tag}", (requirements, platforms))
    what = f"{', '.join(requirements)} from PyPI"
    command: Command = [*pip, *platforms, "--target", shared, *requirements]
    fill_once(shared, what, lambda: run(command, f"cannot fetch {what}."))
    add_wheel(environment, wheel, python, platforms)
    (site / "requirements.pth").write_text(f"{shared}\n", encoding="utf-8")
    return environment


def add_wheel(
    environment: Environment, wheel: Path, python: Python, options: Sequence[str] = ()
) -> None:
    """Install the wheel without what it requires."""
    pip: Command = [build_tools(python), *PIP_INSTALL, "--only-binary=:all:", *options]
    pip = [*pip, "--no-index", "--no-deps", "--no-compile", "--target", environment.site_packages]
    run([*pip, wheel], f"pip refuses {wheel.name}.")


def _make_emulated(environment: Environment, qemu: Command, interpreter: Path) -> None:
    # Python takes the script for itself, so that its child processes are emulated too.
    script = environment.python
    script.parent.mkdir(parents=True)
    command = shlex.join(map(str, [*qemu, "-0", script, interpreter]))
    # A choice of NumPy's kernels that was made for the host does not fit the emulated CPU.
    lines = ["#!/bin/sh", "unset OPENBLAS_CORETYPE", f'exec {command} "$@"', ""]
    script.write_text("\n".join(lines), encoding="utf-8")
    script.chmod(0o755)
    settings = f"home = {interpreter.parent}\ninclude-system-site-packages = false\n"
    (script.parents[1] / "pyvenv.cfg").write_text(settings, encoding="utf-8")


def _compatible_platforms(wheel: Path) -> list[str]:
    tag = wheel.stem.rpartition("-")[2]
    machine = "x86_64" if tag.endswith("x86_64") else "aarch64"
    older = [f"manylinux_2_{minor}_{machine}" for minor in range(28, 16, -1)]
    return [tag, *older, f"manylinux2014_{machine}"]


def _requirements(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        metadata = email.message_from_bytes(archive.read(name))
    return [line for line in metadata.get_all("Requires-Dist", []) if "extra ==" not in line]
