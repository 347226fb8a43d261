"""What the `cuda` profile adds to a build: the wheel of the plugin in plugins/cuda."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cuda_toolkit import CUBLAS, CUDNN, NCCL, Library, Toolkit
from .profiles import split_names
from .project import ROOT, BuildError, pyproject
from .provision import is_complete
from .toolchains import CondaToolchain, Toolchain

_SOURCE = ROOT / "plugins" / "cuda"
_LICENCE_FILES = (ROOT / "LICENSE", _SOURCE / "NOTICE")


def parse_architectures(text: str) -> list[int]:
    """Read a list such as "8.6,90,sm_120"."""
    found = set()
    for name in split_names([text.replace(";", ",")]) or [text]:
        if not (parts := re.fullmatch(r"(?:sm_|compute_)?(\d{1,2})\.?(\d)", name)):
            raise BuildError(f"`{name}` is no CUDA architecture. Write them as in 80,90 or 8.6.")
        found.add(int(parts[1] + parts[2]))
    return sorted(found)


@dataclass(frozen=True)
class CudaRecipe:
    toolchain: Toolchain
    toolkit: Toolkit
    architectures: Sequence[int]

    @classmethod
    def make(cls, toolchain: Toolchain, toolkit: str | None, archs: str | None) -> CudaRecipe:
        """What is not given comes from the environment, or else from pyproject.toml."""
        default = pyproject()["tool"]["tfcore"]["cuda-archs"]
        return cls(
            toolchain,
            Toolkit.find(toolkit or os.environ.get("TFCORE_CUDA_TOOLKIT")),
            parse_architectures(archs or os.environ.get("TFCORE_CUDA_ARCHS") or default),
        )

    @property
    def libraries(self) -> list[Library]:
        return [CUBLAS, CUDNN, *([] if "nonccl" in self.toolchain.plan.names else [NCCL])]

    @property
    def fetched_libraries(self) -> list[Library]:
        is_system = self.toolchain.plan.toolchain == "system"
        return self.toolkit.lacking(self.libraries, system_headers=is_system)

    @property
    def project_dir(self) -> Path:
        return ROOT / "build" / f"cuda-{self.toolchain.plan.toolchain}"

    def describe(self) -> list[tuple[str, str]]:
        """Rows for --dry-run."""
        machine_code = ", ".join(map(str, self.architectures))
        rows = [("cuda", self.toolkit.description)]
        rows.append(("cuda", f"architectures {machine_code}, and PTX for later ones"))
        for library in self.fetched_libraries:
            state = "cached" if is_complete(library.fetched_headers) else "fetches"
            rows.append((state, f"the headers in {library.package}"))
        return rows

    def require_supported(self) -> None:
        if isinstance(self.toolchain, CondaToolchain) and self.toolchain.is_foreign:
            machine = self.toolchain.machine
            raise BuildError(f"`cuda` cannot be cross-compiled. Build it on an {machine} machine.")

    def prepare(self, python: Path) -> None:
        """Fetch what is lacking with that interpreter's pip, and write the wheel's project."""
        self.toolkit.prepare(python)
        known = self.toolkit.architectures()
        if unknown := [number for number in self.architectures if number not in known]:
            raise BuildError(
                f"{self.toolkit.nvcc} cannot compile for architecture {unknown[0]}. "
                f"It knows {', '.join(map(str, known))}."
            )
        for library in self.fetched_libraries:
            library.fetch_headers(python)
        self.project_dir.mkdir(parents=True, exist_ok=True)
        (self.project_dir / "pyproject.toml").write_text(self.project_file(), encoding="utf-8")
        for file in _LICENCE_FILES:
            shutil.copy(file, self.project_dir)

    def project_file(self) -> str:
        """It is generated because `nonccl` changes the requirements.

        tfcore is not among those: it is not on PyPI, where pip would look for it.
        """
        project = {
            "name": "tfcore-cuda",
            "description": "tfcore's backend for NVIDIA GPUs",
            "version": pyproject()["project"]["version"],
            "license": "Apache-2.0 AND LicenseRef-NVIDIA-Proprietary",
            "license-files": [file.name for file in _LICENCE_FILES],
            "dependencies": [library.requirement for library in self.libraries],
        }
        lines = [f"{key} = {json.dumps(value)}" for key, value in project.items()]
        return "\n".join(["[project]", *lines, "[tool.scikit-build]", "wheel.packages = []", ""])

    def settings(self) -> dict[str, str]:
        includes = [self.toolkit.root / "include"]
        includes += [library.fetched_headers for library in self.fetched_libraries]
        portable = {k: v for k, v in self.toolchain.defines().items() if "CMAKE_CXX" in k}
        # CXX may also name a launcher and flags.
        *_, compiler = (word for word in self.toolchain.compiler() if not word.startswith("-"))
        defines = {
            "CMAKE_CXX_COMPILER": compiler,
            "TFCORE_NVCC": str(self.toolkit.nvcc),
            "TFCORE_CUDART": str(self.toolkit.cudart),
            "TFCORE_CUDA_INCLUDES": ";".join(map(str, includes)),
            "TFCORE_CUDA_ARCHS": ";".join(map(str, self.architectures)),
            "TFCORE_NCCL": "ON" if NCCL in self.libraries else "OFF",
            "TFCORE_STATIC_CXX_RUNTIME": "ON" if portable else "OFF",
            **portable,
        }
        settings = {
            "build-dir": str(self.project_dir / "objects"),
            "cmake.source-dir": str(_SOURCE),
            "wheel.py-api": "py3",
            "wheel.reproducible": "true",
            "build.verbose": str("verbose_logs" in self.toolchain.plan.names).lower(),
        }
        if platform := self.toolchain.platform_tag:
            settings["wheel.tags"] = f"py3-none-{platform}"
        return settings | {f"cmake.define.{name}": value for name, value in defines.items()}
