"""The Python that a wheel is built for."""

from __future__ import annotations

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .commands import run
from .project import BuildError
from .provision import CondaPackages, conda_platform

_OLDEST = (3, 10)
_DESCRIBE = """
import sys, sysconfig
print(getattr(sys, "_base_executable", sys.executable), *sys.version_info[:2], sep="\\n")
print(sysconfig.get_path("include"))
"""


@dataclass(frozen=True)
class Python:
    executable: Path
    version: str  # as in "3.11"
    include_dir: Path

    @property
    def tag(self) -> str:
        return "cp" + self.version.replace(".", "")


def find_python(request: str | None = None) -> Python:
    """Return this interpreter, the one at a path, or one of a version, fetched if need be."""
    if request is None or not re.fullmatch(r"\d+\.\d+", request):
        return _describe(request or sys.executable)
    _require_supported(request)
    try:
        return _describe(f"python{request}")
    except BuildError:
        prefix = conda_python(request, conda_platform()).fetch()
        return _describe(str(prefix / "bin" / f"python{request}"))


def conda_python(version: str, subdir: str) -> CondaPackages:
    # Where a version has a free-threaded build too, the ABI tells them apart.
    abi = f"python_abi={version}=*_cp{version.replace('.', '')}"
    return CondaPackages(f"python-{subdir}", (f"python={version}", abi, "libstdcxx"), subdir)


def _describe(name: str) -> Python:
    command = [shutil.which(name) or name, "-c", _DESCRIBE]
    executable, major, minor, include = run(command, f"cannot run {name}.").splitlines()
    _require_supported(f"{major}.{minor}")
    return Python(Path(executable), f"{major}.{minor}", Path(include))


def _require_supported(version: str) -> None:
    if tuple(map(int, version.split("."))) < _OLDEST:
        raise BuildError(f"tfcore needs Python {_OLDEST[0]}.{_OLDEST[1]} or later, not {version}.")
