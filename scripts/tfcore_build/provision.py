"""Fetching tools from PyPI, conda-forge and Debian into the cache, once."""

from __future__ import annotations

import hashlib
import platform
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import Command, run
from .project import BuildError, cache_dir, say

GLIBC = "2.28"
PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--retries=2")


def cached_folder(name: str, identity: object) -> Path:
    """Return a folder of the cache whose name changes with `identity`."""
    return cache_dir() / f"{name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:8]}"


def is_complete(folder: Path) -> bool:
    return (folder / ".complete").exists()


def fill_once(folder: Path, what: str, fill: Callable[[], object]) -> Path:
    """Call `fill` to create the folder, unless that has been done. Other builds wait for it."""
    if is_complete(folder):
        return folder
    import fcntl  # Not on Windows, where profiles still resolve.

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = (folder.parent / f"{folder.name}.lock").open("w")
    except OSError as error:
        raise BuildError(
            f"cannot write to {folder.parent}: {error.strerror}. "
            "Set TFCORE_BUILD_CACHE to another folder."
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_complete(folder):
            say(f"fetching {what}")
            shutil.rmtree(folder, ignore_errors=True)  # An interrupted attempt.
            fill()
            (folder / ".complete").touch()
    return folder


def python_tools(name: str, python: Path, requirements: Sequence[str]) -> Path:
    """Return the interpreter of a virtual environment that holds the requirements."""
    folder = cached_folder(name, (str(python.resolve()), requirements))
    interpreter = folder / "bin" / "python"

    def fill() -> None:
        run(
            [python, "-m", "venv", folder],
            f"{python} cannot make a virtual environment. On Debian, install python3-venv.",
        )
        run(
            [interpreter, *PIP_INSTALL, "--no-compile", *requirements],
            f"cannot fetch {', '.join(requirements)} from PyPI. Check pip's network settings.",
        )

    fill_once(folder, f"{name} from PyPI", fill)
    return interpreter


def conda_platform(machine: str | None = None) -> str:
    machine = machine or platform.machine()
    system = "osx" if sys.platform == "darwin" else "linux"
    return f"{system}-{'64' if machine == 'x86_64' else machine}"


@dataclass(frozen=True)
class CondaPackages:
    """Packages of conda-forge, installed together. `subdir` is the platform that they run on."""

    name: str
    specs: tuple[str, ...]
    subdir: str

    @property
    def prefix(self) -> Path:
        return cached_folder(self.name, (self.specs, self.subdir))

    def fetch(self) -> Path:
        return fill_once(self.prefix, f"{' '.join(self.specs)} from conda-forge", self._install)

    def _install(self) -> None:
        # micromamba knows the user's mirrors and proxies. Without it, PyPI has a conda client.
        command: Command
        if micromamba := shutil.which("micromamba"):
            command = [micromamba, "create", "--yes", "--quiet", "--no-pyc", "--override-channels"]
            command = [*command, "--channel=conda-forge", f"--platform={self.subdir}"]
            command = [*command, "--prefix", self.prefix]
        else:
            python = python_tools("conda-client", Path(sys.executable), ["py-rattler>=0.30"])
            script = Path(__file__).with_name("conda_install.py")
            command = [python, "-I", script, self.subdir, self.prefix]
        run(
            [*command, *self.specs],
            f"cannot fetch {' '.join(self.specs)} for {self.subdir} from conda-forge. Check the "
            "network. Behind a mirror, install micromamba and name the mirror in ~/.condarc.",
            env={"CONDA_OVERRIDE_GLIBC": GLIBC} if self.subdir != conda_platform() else {},
        )


def conda_program(name: str, *specs: str) -> Path:
    """Return a program from PATH, or else from conda-forge."""
    if found := shutil.which(name):
        return Path(found)
    return CondaPackages(name, specs or (name,), conda_platform()).fetch() / "bin" / name


def debian_program(name: str, package: str) -> Path:
    """Return a static program from PATH, or else from its package, unpacked without root."""
    if found := shutil.which(name):
        return Path(found)
    folder = cached_folder(package, platform.machine())
    failure = f"cannot fetch {name}. Install {package}, or on Debian run `apt-get update`."

    def fill() -> None:
        folder.mkdir()
        run(["apt-get", "download", package], failure, cwd=folder)
        for archive in folder.glob("*.deb"):
            run(["dpkg-deb", "--extract", archive, folder], failure)
            archive.unlink()

    return fill_once(folder, f"{package} from Debian", fill) / "usr" / "bin" / name
