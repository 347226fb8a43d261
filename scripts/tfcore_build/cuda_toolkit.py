"""NVIDIA's compiler and headers: from an installed toolkit, or else from PyPI."""

from __future__ import annotations

import os
import platform
import re
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import Command, run
from .project import BuildError
from .provision import PIP_INSTALL, cached_folder, fill_once

MAJOR = 13
PYPI = "pypi"
# The first release of this major version, whose PTX every driver for it can compile.
_COMPILER = [
    f"nvidia-{name}=={MAJOR}.0.*"
    for name in ("cuda-nvcc", "nvvm", "cuda-crt", "cuda-runtime", "cuda-cccl")
]


@dataclass(frozen=True)
class Library:
    """One that the plugin opens at run time, so that the build needs only its headers."""

    header: str
    package: str
    built_with: str
    runs_with: str

    @property
    def requirement(self) -> str:
        return self.package + self.runs_with

    @property
    def fetched_headers(self) -> Path:
        return cached_folder(f"{self.package}-headers", self.built_with)

    def fetch_headers(self, python: Path) -> None:
        wanted, folder = self.package + self.built_with, self.fetched_headers

        def fill() -> None:
            folder.mkdir()
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                command: Command = [python, "-m", "pip", "download", "--quiet", "--no-deps"]
                run([*command, "--only-binary=:all:", "--dest", scratch, wanted], _cannot(wanted))
                with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                    for name in wheel.namelist():
                        if header := re.search(r"/include/(\w+\.h)$", name):
                            (folder / header[1]).write_bytes(wheel.read(name))

        fill_once(folder, f"the headers in {wanted} from PyPI", fill)


CUBLAS = Library("cublas_v2.h", "nvidia-cublas", "==13.1.*", ">=13,<14")
CUDNN = Library("cudnn.h", "nvidia-cudnn-cu13", "==9.*", ">=9.12,<10")
NCCL = Library("nccl.h", "nvidia-nccl-cu13", "==2.*", ">=2.27,<3")


def _cannot(what: str) -> str:
    return f"cannot fetch {what} from PyPI. Check pip's network settings, or install CUDA {MAJOR}."


@dataclass(frozen=True)
class Toolkit:
    """Only `prepare` fetches anything."""

    root: Path
    is_installed: bool

    @classmethod
    def find(cls, choice: str | None) -> Toolkit:
        """`choice` is a folder, "pypi", or None for an installed toolkit if there is one."""
        if choice and choice != PYPI:
            named = cls(Path(choice).absolute(), is_installed=True)
            if fault := named._fault():
                raise BuildError(f"{choice} is no CUDA {MAJOR} toolkit: {fault}.")
            return named
        for root in [] if choice else _usual_places():
            if not (installed := cls(root, is_installed=True))._fault():
                return installed
        packages = cached_folder("cuda", (_COMPILER, platform.machine()))
        return cls(packages / "nvidia" / f"cu{MAJOR}", is_installed=False)

    @property
    def description(self) -> str:
        return f"the toolkit in {self.root}" if self.is_installed else "NVIDIA's packages on PyPI"

    @property
    def nvcc(self) -> Path:
        return self.root / "bin" / "nvcc"

    @property
    def cudart(self) -> Path:
        places = [self.root / folder / "libcudart_static.a" for folder in ("lib64", "lib")]
        return next(filter(Path.exists, places), places[-1])

    def lacking(self, libraries: Sequence[Library], *, system_headers: bool) -> list[Library]:
        """Those whose headers must be fetched. The system's serve only the system's compiler."""
        folders = [self.root / "include"] if self.is_installed else []
        if self.is_installed and system_headers:
            folders += [Path("/usr/include"), Path(f"/usr/include/{platform.machine()}-linux-gnu")]
        return [item for item in libraries if not any((f / item.header).exists() for f in folders)]

    def prepare(self, python: Path) -> None:
        if not self.is_installed:
            packages, what = self.root.parents[1], " ".join(_COMPILER)
            command: Command = [python, *PIP_INSTALL, "--no-deps", "--only-binary=:all:"]
            command = [*command, "--target", packages, *_COMPILER]
            fill_once(packages, f"{what} from PyPI", lambda: run(command, _cannot(what)))

    def architectures(self) -> list[int]:
        said = run([self.nvcc, "--list-gpu-arch"], f"cannot run {self.nvcc}.")
        return sorted(map(int, re.findall(r"compute_(\d+)\b", said)))

    def _fault(self) -> str | None:
        header = self.root / "include" / "cuda_runtime_api.h"
        for file in (self.nvcc, header):
            if not file.exists():
                return f"it has no {file.relative_to(self.root)}"
        text = header.read_text(encoding="utf-8", errors="replace")
        version = re.search(r"#define CUDART_VERSION\s+(\d+)\d{3}\b", text)
        if not version or int(version[1]) != MAJOR:
            return f"its version is {version[1] if version else 'unknown'}"
        return None if self.cudart.exists() else f"it has no {self.cudart.name}"


def _usual_places() -> list[Path]:
    places = [Path(value) for name in ("CUDA_HOME", "CUDA_PATH") if (value := os.environ.get(name))]
    if nvcc := shutil.which("nvcc"):
        places.append(Path(nvcc).resolve().parents[1])
    return [place.absolute() for place in (*places, Path("/usr/local/cuda"))]
