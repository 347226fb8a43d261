"""The checkout, its pyproject.toml, and the cache that outlives it."""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    try:
        import tomli as tomllib
    except ImportError:
        sys.exit("tfcore: on Python 3.10 the build needs tomli. Run `pip install tomli`.")

ROOT = Path(__file__).resolve().parents[2]


class BuildError(Exception):
    """A failure whose message is all that the user needs."""


@functools.cache
def pyproject() -> dict[str, Any]:
    table: dict[str, Any] = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return table


def dependency_group(name: str) -> list[str]:
    return list(pyproject()["dependency-groups"][name])


def cache_dir() -> Path:
    """Return the folder of fetched toolchains and tools, which all checkouts share."""
    if folder := os.environ.get("TFCORE_BUILD_CACHE"):
        return Path(folder).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tfcore-build"


def say(message: str) -> None:
    print(message, flush=True)
